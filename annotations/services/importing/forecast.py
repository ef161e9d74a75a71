"""Count what a plan would add and update."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Model

from annotations.services.importing.entry import CASE_FIELDS, IMAGE_FIELDS, PATIENT_FIELDS, Entry
from annotations.services.importing.plan import ImportPlan
from annotations.services.importing.register import Key, Register, case_key, patient_key


@dataclass(frozen=True)
class Tally:
    added: int
    updated: int
    unchanged: int


@dataclass(frozen=True)
class Forecast:
    patients: Tally
    cases: Tally
    images: Tally
    moved: int
    assumed_patients: int
    files_without_row: int
    rows_without_image: int
    new_sites: list[str]


def forecast(plan: ImportPlan, register: Register) -> Forecast:
    patients: dict[Key, dict[str, Any]] = {}
    cases: dict[Key, dict[str, Any]] = {}
    entries = [entry for entry in plan.entries + plan.records if entry.row or entry.file not in plan.known]
    moved = moved_or_changed = 0
    for entry in entries:
        patients.setdefault(patient_key(entry), {}).update(entry.among(PATIENT_FIELDS))
        case = register.cases.get(case_key(entry))
        if entry.case:
            values = cases.setdefault(case_key(entry), {})
            values |= entry.among(CASE_FIELDS) | ({"reference": entry.diagnosis} if entry.diagnosis else {})
            values["extra"] = entry.extra_over(case.extra if case else {})
        if image := plan.known_by_row.get(entry.row):
            moved += image.case != case
            moved_or_changed += image.case != case or _differs(image, entry.among(IMAGE_FIELDS))
    added = sum(entry.file not in plan.known for entry in plan.entries)
    pictured = sum(entry.row in plan.known_by_row for entry in plan.records)
    known = len(plan.entries) - added + pictured
    return Forecast(
        patients=_tally(patients, register.patients),
        cases=_tally(cases, register.cases),
        images=Tally(added, moved_or_changed, known - moved_or_changed),
        moved=moved,
        assumed_patients=len({patient_key(entry) for entry in entries if _is_assumed(entry, plan)}),
        files_without_row=sum(entry.row is None for entry in entries),
        rows_without_image=len({entry.row for entry in plan.records}) - pictured,
        new_sites=sorted({entry.site for entry in entries} - register.site_names),
    )


def _is_assumed(entry: Entry, plan: ImportPlan) -> bool:
    """Whether the patient is only named after the case, for want of a name."""
    return entry.patient == entry.case and not (entry.row and plan.names_patients)


def _tally(planned: Mapping[Key, Mapping[str, Any]], present: Mapping[Key, Model]) -> Tally:
    changes = [_differs(present[key], values) for key, values in planned.items() if key in present]
    return Tally(len(planned) - len(changes), sum(changes), len(changes) - sum(changes))


def _differs(record: Model, values: Mapping[str, Any]) -> bool:
    return any(getattr(record, name) != value for name, value in values.items())
