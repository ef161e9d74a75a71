"""Add and correct patients, cases and images by hand, one at a time or many at once."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Case, Change, Image, Patient, Record
from annotations.models.history import REMOVED
from annotations.services.records.validation import Values, as_typed
from annotations.services.records.writing import (
    add_record,
    change_records,
    field_names,
    remove_record,
    value_of,
)
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

MAX_BULK_ROWS = 10_000


class Clash(Refusal):
    """Someone else changed the same fields first. `theirs` holds what they saved."""

    def __init__(self, theirs: Values) -> None:
        super().__init__(_("Someone else changed this record while you were editing, so nothing was saved."))
        self.theirs = theirs


@transaction.atomic
def add_patient(*, project: Project, values: Values, actor: User | None) -> Patient:
    patient = Patient(project=project)
    add_record(patient, as_typed(Patient, values, project), actor=actor)
    audit.record("patient.added", project=project, actor=actor, target=patient)
    return patient


@transaction.atomic
def add_case(*, patient: Patient, values: Values, actor: User | None) -> Case:
    case = Case(project=patient.project, patient=patient)
    add_record(case, as_typed(Case, values, patient.project), actor=actor)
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
        change_records([current], as_typed(type(record), changes, record.project), actor=actor)
        action = f"{record._meta.model_name}.edited"
        audit.record(action, project=record.project, actor=actor, target=record, fields=field_names(changes))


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
    project, ids = records[0].project, [record.pk for record in records]
    change_records(records, as_typed(rows.model, changes, project), actor=actor)
    action = f"{rows.model._meta.model_name}.bulk_edited"
    audit.record(action, project=project, actor=actor, target=project, ids=ids, fields=field_names(changes))


@transaction.atomic
def remove_image(*, image: Image, actor: User | None) -> None:
    image.refresh_from_db(from_queryset=Image.objects.select_for_update())
    audit.record("image.removed", project=image.project, actor=actor, target=image)
    # So that the next import of its folder does not bring it back unasked.
    was = {"name": image.name, "sha256": image.sha256}
    Change.objects.create(project=image.project, case=image.case, field=REMOVED, old=was, author=actor)
    remove_record(image)
