"""Patients, cases, images and regions as tables, under the column names that an import recognises."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from annotations.geometry.repair import from_geojson
from annotations.models import Case, FieldKind, Image, Patient, Region
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS
from annotations.services.fields.defining import OUR_COLUMNS
from annotations.services.fields.proposing import holds_dates
from annotations.services.records.facts import Fact, defined_facts
from annotations.sheets.dates import mentions_date
from annotations.sheets.writer import Cell, Rows

REGION_COLUMNS = (
    *("region", "file", "patient", "case", "site", "kind", "label", "grade"),
    *("area_px", "area_mm2", "x", "y", "width", "height", "author", "version", "origin"),
)


class Extras:
    """The columns of the project's own fields and of the extra ones.

    Dates identify people, so without `dates` a column of them is left out, whatever its type is said to be.
    In another column, a cell with a date is left empty, which an import takes for no change.
    """

    def __init__(self, patients: Sequence[Patient], cases: Sequence[Case] | None, *, dates: bool) -> None:
        self.dates = dates
        defined = defined_facts(patients[0].project) if patients else []
        cells = defaultdict[str, Counter[str]](Counter)
        for extra in [one.extra for one in patients] + [one.extra for one in cases or ()]:
            for name, text in extra.items():
                cells[name][str(text)] += 1
        own = [fact for fact in defined if fact.of_patient or cases is not None]
        others = sorted({name for case in cases or () for name in case.extra} - {fact.name for fact in own})
        self.facts = [
            fact
            for fact in (*own, *(Fact(name, name, FieldKind.TEXT) for name in others))
            if dates or not (fact.kind == FieldKind.DATE or holds_dates(fact.name, cells[fact.name]))
        ]

    @property
    def header(self) -> list[str]:
        """None may repeat one of ours."""
        return [
            f"{one.name} (extra)" if one.name.casefold() in OUR_COLUMNS else one.name for one in self.facts
        ]

    def cells(self, patient: Patient, case: Case | None = None) -> Iterator[Cell]:
        for fact in self.facts:
            record = case if case and not fact.of_patient else patient
            if isinstance(value := fact.value_in(record), float):
                yield value
            else:
                text = fact.written_in(record)
                yield text if text and (self.dates or not mentions_date(text)) else None


def patient_table(patients: Iterable[Patient], *, dates: bool = False) -> Rows:
    patients = list(patients)
    extras = Extras(patients, None, dates=dates)
    rows = (
        [one.pseudonym, one.site.name, *_cells(one, PATIENT_FIELDS), *extras.cells(one)] for one in patients
    )
    return [["patient", "site", *PATIENT_FIELDS, *extras.header], *rows]


def case_table(cases: list[Case], *, dates: bool = False) -> Rows:
    extras = Extras([case.patient for case in cases], cases, dates=dates)
    return [_case_header(extras), *(_case_cells(case, extras) for case in cases)]


def image_table(images: list[Image], files: Mapping[int, str], *, dates: bool = False) -> Rows:
    """A whole sheet: with the pictures, it imports as the same patients and cases."""
    extras = Extras([one.case.patient for one in images], [one.case for one in images], dates=dates)
    rows = ([files[one.pk], *_case_cells(one.case, extras), *_cells(one, IMAGE_FIELDS)] for one in images)
    return [["file", *_case_header(extras), *IMAGE_FIELDS], *rows]


def region_row(region: Region, image: Image, file: str) -> list[Cell]:
    outline = from_geojson(region.geometry)
    left, top, right, bottom = outline.bounds
    patient, label, scale = image.case.patient, region.label, image.microns_per_pixel
    return [
        *(str(region.pk), file, patient.pseudonym, image.case.code, patient.site.name, region.kind),
        *((label.name, label.grade) if label else ("", "")),
        round(outline.area, 2),
        round(outline.area * scale**2 / 1e6, 9) if scale else None,
        *(round(value, 2) for value in (left, top, right - left, bottom - top)),
        str(region.author or ""),
        region.version,
        region.origin,
    ]


def _case_header(extras: Extras) -> list[str]:
    return ["patient", "case", "diagnosis", "site", *PATIENT_FIELDS, *CASE_FIELDS, *extras.header]


def _case_cells(case: Case, extras: Extras) -> list[Cell]:
    return [
        *(case.patient.pseudonym, case.code, case.reference, case.patient.site.name),
        *_cells(case.patient, PATIENT_FIELDS),
        *_cells(case, CASE_FIELDS),
        *extras.cells(case.patient, case),
    ]


def _cells(record: object, fields: Iterable[str]) -> list[Cell]:
    return [getattr(record, name) for name in fields]
