"""Create and correct patients, cases and images, one at a time or many at once."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from annotations import storage
from annotations.models import Case, Image, Patient, ReferenceRevision
from annotations.services.records.sightings import record_sightings
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal
from oralsite.steps import steps_for

Record = Patient | Case | Image
# By the model's attribute. A case's extra field is EXTRA + its name, and a blank value removes it.
Values = Mapping[str, Any]
EXTRA = "extra."
REFERENCE = ("reference", "reference_source")
MAX_BULK_ROWS = 10_000


class Clash(Refusal):
    """Someone else changed the same fields first. `theirs` holds what they saved."""

    def __init__(self, theirs: Values) -> None:
        super().__init__(_("Someone else changed this record while you were editing, so nothing was saved."))
        self.theirs = theirs


def value_of(record: Record, name: str) -> Any:
    if isinstance(record, Case) and name.startswith(EXTRA):
        return record.extra.get(name.removeprefix(EXTRA), "")
    return getattr(record, name)


@transaction.atomic
def add_patient(*, project: Project, values: Values, actor: User | None) -> Patient:
    with _unique_names(Patient):
        patient = Patient.objects.create(project=project, **values)
    audit.record("patient.added", project=project, actor=actor, target=patient)
    return patient


@transaction.atomic
def add_case(*, patient: Patient, values: Values, actor: User | None) -> Case:
    with _unique_names(Case):
        case = Case.objects.create(project=patient.project, patient=patient, code=values["code"])
    _write([case], values, actor)
    audit.record("case.added", project=patient.project, actor=actor, target=case)
    return case


@transaction.atomic
def edit_record(*, record: Record, seen: Values, wanted: Values, actor: User | None) -> None:
    """Save what differs from the values that the editor had `seen`. Others' edits to other fields stay."""
    current = type(record).objects.select_for_update().get(pk=record.pk)
    changes = {name: value for name, value in wanted.items() if value != seen.get(name, "")}
    theirs = {name: value_of(current, name) for name in changes}
    if clashes := {n: value for n, value in theirs.items() if value not in (seen.get(n, ""), changes[n])}:
        raise Clash(clashes)
    if changes:
        _write([current], changes, actor)
        action = f"{record._meta.model_name}.edited"
        audit.record(action, project=record.project, actor=actor, target=record, fields=_fields(changes))


@transaction.atomic
def edit_many(*, rows: QuerySet[Any], expected: int, changes: Values, actor: User | None) -> None:
    """Give all `rows` the same values, if they are still as many as the editor was told."""
    if not changes:
        raise Refusal(_("Fill in or clear at least one field."))
    if expected > MAX_BULK_ROWS:
        raise Refusal(_("Edit at most %(most)d records at once. Narrow the list.") % {"most": MAX_BULK_ROWS})
    locked = rows.model.objects.filter(pk__in=rows.values("pk")).select_for_update().order_by("pk")
    records = list(locked[: MAX_BULK_ROWS + 1])
    if not records or len(records) != expected:
        raise Refusal(_("The selection has changed, so nothing was saved. Check the number, and save again."))
    _write(records, changes, actor)
    project, ids = records[0].project, [record.pk for record in records]
    action = f"{rows.model._meta.model_name}.bulk_edited"
    audit.record(action, project=project, actor=actor, target=project, ids=ids, fields=_fields(changes))


def is_frozen(image: Image) -> bool:
    return any(step(image) for step in steps_for("frozen"))


@transaction.atomic
def remove_image(*, image: Image, actor: User | None) -> None:
    image.refresh_from_db(from_queryset=Image.objects.select_for_update())
    if is_frozen(image):
        raise Refusal(_("A model or a study rests on this image, so it stays. Exclude its case instead."))
    audit.record("image.removed", project=image.project, actor=actor, target=image)
    storage.delete_files([image])
    image.delete()


def _write(records: Sequence[Any], changes: Values, actor: User | None) -> None:
    extra = {name.removeprefix(EXTRA): value for name, value in changes.items() if name.startswith(EXTRA)}
    reference = {name: changes[name] for name in REFERENCE if name in changes}
    plain = {n: value for n, value in changes.items() if n not in REFERENCE and not n.startswith(EXTRA)}
    model = type(records[0])
    with _unique_names(model):
        model.objects.filter(pk__in=[record.pk for record in records]).update(**plain)
    if reference:
        _revise_references(records, reference, actor)
    if extra:
        for case in records:
            case.extra = {name: text for name, text in (case.extra | extra).items() if text != ""}
        Case.objects.bulk_update(records, ["extra"], batch_size=200)


def _revise_references(cases: Sequence[Case], changes: Values, actor: User | None) -> None:
    revised = [case for case in cases if any(getattr(case, name) != changes[name] for name in changes)]
    rows = Case.objects.filter(pk__in=[case.pk for case in revised])
    rows.update(**changes, reference_version=F("reference_version") + 1)
    ReferenceRevision.objects.bulk_create(
        ReferenceRevision(case_id=pk, version=version, reference=reference, source=source, author=actor)
        for pk, version, reference, source in rows.values_list("pk", "reference_version", *REFERENCE)
    )
    record_sightings(actor, Case.objects.filter(pk__in=[case.pk for case in cases]))


def _fields(changes: Values) -> list[str]:
    """Names for the audit trail. An extra field's name was typed, and could name the patient."""
    return sorted({name.partition(".")[0] for name in changes})


@contextmanager
def _unique_names(model: type[Record]) -> Iterator[None]:
    try:
        yield
    except IntegrityError as error:
        if model is Patient:
            raise Refusal(_("The site already has a patient with that pseudonym.")) from error
        if model is Case:
            raise Refusal(_("The patient already has a case with that code.")) from error
        raise
