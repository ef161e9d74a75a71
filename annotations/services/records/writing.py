"""The one writer of patients, cases and images. Sheets, forms, routes and merges all end here.

A caller works in a transaction, reads what it changes with `select_for_update`, and logs its own act.
Only a value that differs is checked, so one stored under earlier limits never blocks an edit.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F

from annotations import storage
from annotations.models import Case, Image, Patient, Record, ReferenceRevision
from annotations.services.records.frozen import require_movable, require_removable
from annotations.services.records.sightings import record_sightings
from annotations.services.records.validation import (
    EXTRA,
    NAMED_WITHIN,
    Values,
    name_taken,
    require_distinct_names,
    require_valid,
)
from oralsite.projects.models import Site, User

REFERENCE = ("reference", "reference_source")


def value_of(record: Record, name: str) -> Any:
    if isinstance(record, Case) and name.startswith(EXTRA):
        return record.extra.get(name.removeprefix(EXTRA), "")
    return getattr(record, name)


def changes_to(record: Record, values: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value_of(record, name) != value}


def field_names(changes: Values) -> list[str]:
    """For the audit trail. An extra field's name was typed, and could name the patient."""
    return sorted({name.partition(".")[0] for name in changes})


def add_record(record: Record, values: Values, *, actor: User | None) -> None:
    """Save a new record, which so far knows only what it belongs to."""
    require_valid(type(record), values, record.project)
    revised = _assign([record], values)
    if type(record) in NAMED_WITHIN:
        require_distinct_names([record])
    with _unique_names(type(record)):
        record.save()
    _keep_references([record], revised, values, actor)


def find_or_add_patient(site: Site, pseudonym: str) -> tuple[Patient, bool]:
    """For a name that is spelt as the project spells it. Says too whether the patient is new."""
    require_valid(Patient, {"pseudonym": pseudonym}, site.project)
    patients = site.project.patients.select_for_update()
    return patients.get_or_create(site=site, pseudonym=pseudonym, defaults={"project": site.project})


def find_or_add_case(patient: Patient, code: str) -> tuple[Case, bool]:
    require_valid(Case, {"code": code}, patient.project)
    cases = patient.project.cases.select_for_update()
    return cases.get_or_create(patient=patient, code=code, defaults={"project": patient.project})


@transaction.atomic
def case_named(*, site: Site, pseudonym: str, code: str) -> Case:
    """The case of that code, with its patient, created if new."""
    patient, _created = find_or_add_patient(site, pseudonym)
    return find_or_add_case(patient, code)[0]


def change_records(records: Sequence[Any], values: Values, *, actor: User | None) -> dict[str, Any]:
    """Give the same values to records of one kind, and return those that differed in any."""
    model = type(records[0])
    changes = {name: value for record in records for name, value in changes_to(record, values).items()}
    if changes:
        require_valid(model, changes, records[0].project)
    if model is Image and "case_id" in changes:
        for image in records:
            require_movable(image)
    revised = _assign(records, changes)
    if changes.keys() & NAMED_WITHIN.get(model, ()):
        require_distinct_names(records)
    _update(records, changes, revised)
    _keep_references(records, revised, values, actor)
    return changes


def remove_record(record: Record) -> None:
    """An image, or a case or patient that has been emptied. Only erasure removes more."""
    require_removable(record)
    if isinstance(record, Image):
        storage.delete_files([record])
    record.delete()


def _assign(records: Sequence[Any], values: Values) -> list[Case]:
    """Set the values in memory, and return the cases whose reference gets a new version."""
    reference = {name: values[name] for name in REFERENCE if name in values}
    revised = [record for record in records if changes_to(record, reference)]
    for case in revised:
        case.reference_version += 1
    for record in records:
        for name, value in values.items():
            if not name.startswith(EXTRA):
                setattr(record, name, value)
            elif value == "":
                record.extra.pop(name.removeprefix(EXTRA), None)
            else:
                record.extra[name.removeprefix(EXTRA)] = value
    return revised


def _update(records: Sequence[Any], changes: Values, revised: Sequence[Case]) -> None:
    model = type(records[0])
    shared = {name: value for name, value in changes.items() if not name.startswith(EXTRA)}
    own = ["extra"] * (len(shared) < len(changes)) + ["reference_version"] * bool(revised)
    with _unique_names(model):
        if len(records) == 1:
            records[0].save(update_fields=[*shared, *own])
            return
        model.objects.filter(pk__in=[record.pk for record in records]).update(**shared)
    if revised:
        Case.objects.filter(pk__in=[case.pk for case in revised]).update(
            reference_version=F("reference_version") + 1
        )
    if "extra" in own:
        Case.objects.bulk_update(records, ["extra"], batch_size=200)


def _keep_references(
    records: Sequence[Any], revised: Sequence[Case], values: Values, actor: User | None
) -> None:
    ReferenceRevision.objects.bulk_create(
        ReferenceRevision(
            case=case,
            version=case.reference_version,
            reference=case.reference,
            source=case.reference_source,
            author=actor,
        )
        for case in revised
    )
    # Whoever states a reference knows it, even if it was there already.
    if revised or "reference" in values:
        record_sightings(actor, records)


@contextmanager
def _unique_names(model: type[Record]) -> Iterator[None]:
    """Someone else may take the name between the check and the write."""
    try:
        yield
    except IntegrityError as error:
        if model in NAMED_WITHIN:
            raise name_taken(model) from error
        raise
