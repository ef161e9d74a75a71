"""A field turns out to be the patient's and not the case's, or the reverse. Its history moves with it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _

from annotations.models import Case, Change, Patient, ProjectField
from annotations.services.records.facts import Fact
from annotations.services.records.validation import EXTRA, InvalidValues
from annotations.services.records.writing import Edit, Writer, change_each
from annotations.sheets.values import is_missing

MOST_NAMED = 10
# Each record that gets a value, with those that it comes from.
Heirs = Mapping[Any, Sequence[Any]]


def move_values(field: ProjectField) -> None:
    """To where the field now says that they are."""
    fact, name = Fact.of(field), EXTRA + field.name
    patients = Patient.objects.filter(project=field.project_id).select_for_update().order_by("pk")
    by_id = {patient.pk: patient for patient in patients}
    cases = list(Case.objects.filter(project=field.project_id).select_for_update().order_by("pk"))
    heirs = _patients(fact, by_id, cases) if fact.of_patient else _cases(fact, by_id, cases)
    _move_history(field, heirs)
    # As in an undo, nobody sets a value here, so the writer adds nothing to the history.
    unrecorded = Writer(None, undoing=True)
    change_each([Edit(heir, {name: own[0].extra[fact.name]}) for heir, own in heirs.items()], unrecorded)
    sources = dict.fromkeys(source for own in heirs.values() for source in own)
    change_each([Edit(source, {name: ""}) for source in sources], unrecorded)


def _patients(fact: Fact, patients: Mapping[int, Patient], cases: Sequence[Case]) -> Heirs:
    heirs: dict[Patient, list[Case]] = defaultdict(list)
    holders = [case for case in cases if fact.name in case.extra]
    for case in sorted(holders, key=lambda case: is_missing(case.extra[fact.name])):
        heirs[patients[case.patient_id]].append(case)
    differing = []
    for patient, own in heirs.items():
        first, *others = (case.extra[fact.name] for case in own)
        if not all(is_missing(text) or fact.is_same(first, text) for text in others):
            differing.append(f"{patient} ({'; '.join([first, *others])})")
    if differing:
        message = _(
            "The cases of some patients (n = %(count)d) differ in it: %(names)s. "
            "Correct them first, or leave it a field of the case."
        )
        raise _refusal(message, differing)
    return heirs


def _cases(fact: Fact, patients: Mapping[int, Patient], cases: Sequence[Case]) -> Heirs:
    holders = {pk: patient for pk, patient in patients.items() if fact.name in patient.extra}
    if caseless := sorted(holders.keys() - {case.patient_id for case in cases}):
        message = _("Some patients (n = %(count)d) have a value, but no case to keep it: %(names)s.")
        raise _refusal(message, [str(holders[pk]) for pk in caseless])
    return {case: [holders[case.patient_id]] for case in cases if case.patient_id in holders}


def _refusal(message: str, names: Sequence[str]) -> InvalidValues:
    said = {"count": len(names), "names": ", ".join(names[:MOST_NAMED])}
    return InvalidValues(ProjectField, {"of_patient": message % said})


def _move_history(field: ProjectField, heirs: Heirs) -> None:
    """So that an import can still be undone, and still holds back from what was corrected by hand."""
    former = "case" if field.of_patient else "patient"
    stored = Change.objects.filter(project=field.project_id, field=EXTRA + field.name).exclude(
        **{former: None}
    )
    history: dict[int, list[Change]] = defaultdict(list)
    for change in stored.order_by("pk"):
        history[getattr(change, f"{former}_id")].append(change)
    moved = [one for heir, own in heirs.items() for one in _history_of(field, heir, own, history)]
    stored.filter(**{f"{former}__in": {one.pk for own in heirs.values() for one in own}}).delete()
    Change.objects.bulk_create(moved)


def _history_of(
    field: ProjectField, heir: Any, sources: Sequence[Any], history: Mapping[int, list[Change]]
) -> Iterator[Change]:
    common = {"project_id": field.project_id, "field": EXTRA + field.name, heir._meta.model_name: heir}
    first, changes = sources[0], [change for source in sources for change in history.get(source.pk, ())]
    # A value without a change was set by the import that added its record.
    if not history.get(first.pk) and first.added_by_id not in (None, heir.added_by_id):
        yield Change(**common, old="", new=first.extra[field.name], made_by_id=first.added_by_id)
    # An import that set it on two cases set it once on their patient.
    acts = {(one.made_by_id or -one.pk): one for one in sorted(changes, key=lambda change: change.pk)}
    for one in acts.values():
        kept = {
            name: getattr(one, name) for name in ("old", "new", "made_by_id", "author_id", "at", "undone")
        }
        yield Change(**common, **kept)
