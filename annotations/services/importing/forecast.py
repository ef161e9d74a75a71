"""Count what a plan would add and update."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from annotations.models import Record
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import PATIENT_FIELDS
from annotations.services.importing.entry import Entry
from annotations.services.importing.known_records import Key, KnownRecords, case_key, patient_key
from annotations.services.importing.plan import ImportPlan
from annotations.services.records.writing import changes_to


@dataclass(frozen=True)
class Counts:
    added: int
    updated: int
    unchanged: int


@dataclass(frozen=True)
class Forecast:
    patients: Counts
    cases: Counts
    images: Counts
    moved: int
    assumed_patients: int
    files_without_row: int
    rows_without_image: int
    new_sites: list[str]


def forecast(plan: ImportPlan, known_records: KnownRecords) -> Forecast:
    patients: dict[Key, dict[str, Any]] = {}
    cases: dict[Key, dict[str, Any]] = {}
    entries = [entry for entry in plan.entries + plan.records if entry.row or entry.file not in plan.known]
    moved = moved_or_changed = 0
    for entry in entries:
        patients.setdefault(patient_key(entry), {}).update(entry.among(PATIENT_FIELDS))
        case = known_records.cases.get(case_key(entry))
        if entry.case:
            cases.setdefault(case_key(entry), {}).update(entry.case_values)
        if image := plan.known_by_row.get(entry.row):
            moved += image.case != case
            moved_or_changed += image.case != case or bool(changes_to(image, entry.among(IMAGE_FIELDS)))
    added = sum(entry.file not in plan.known for entry in plan.entries)
    pictured = sum(entry.row in plan.known_by_row for entry in plan.records)
    known = len(plan.entries) - added + pictured
    return Forecast(
        patients=_count(patients, known_records.patients),
        cases=_count(cases, known_records.cases),
        images=Counts(added, moved_or_changed, known - moved_or_changed),
        moved=moved,
        assumed_patients=len({patient_key(entry) for entry in entries if _is_assumed(entry, plan)}),
        files_without_row=sum(entry.row is None for entry in entries),
        rows_without_image=len({entry.row for entry in plan.records}) - pictured,
        new_sites=sorted({entry.site for entry in entries} - known_records.site_names),
    )


def _is_assumed(entry: Entry, plan: ImportPlan) -> bool:
    """Whether the patient is only named after the case, for want of a name."""
    return entry.patient == entry.case and not (entry.row and plan.names_patients)


def _count(planned: Mapping[Key, Mapping[str, Any]], present: Mapping[Key, Record]) -> Counts:
    changes = [bool(changes_to(present[key], values)) for key, values in planned.items() if key in present]
    return Counts(len(planned) - len(changes), sum(changes), len(changes) - sum(changes))
