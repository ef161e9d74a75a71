"""Patients, cases, images and regions as tables, under the column names that an import recognises."""

from collections.abc import Iterable, Mapping

from annotations.geometry.repair import from_geojson
from annotations.models import Case, Image, Patient, Region
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS
from annotations.sheets.writer import Cell, Rows

REGION_COLUMNS = (
    *("region", "file", "patient", "case", "site", "kind", "label", "grade"),
    *("area_px", "area_mm2", "x", "y", "width", "height", "author", "version", "origin"),
)


def patient_table(patients: Iterable[Patient]) -> Rows:
    rows = ([one.pseudonym, one.site.name, *_cells(one, PATIENT_FIELDS)] for one in patients)
    return [["patient", "site", *PATIENT_FIELDS], *rows]


def case_table(cases: list[Case]) -> Rows:
    extras = _extra_columns(cases)
    return [_case_header(extras), *(_case_cells(case, extras) for case in cases)]


def image_table(images: list[Image], files: Mapping[int, str]) -> Rows:
    """A whole sheet: with the pictures, it imports as the same patients and cases."""
    extras = _extra_columns(image.case for image in images)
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


def _extra_columns(cases: Iterable[Case]) -> dict[str, str]:
    """Each extra field's column, which must not repeat one of ours."""
    ours = {"file", *_case_header({}), *IMAGE_FIELDS}
    names = sorted({name for case in cases for name in case.extra})
    return {name: f"{name} (extra)" if name.casefold() in ours else name for name in names}


def _case_header(extras: Mapping[str, str]) -> list[str]:
    return ["patient", "case", "diagnosis", "site", *PATIENT_FIELDS, *CASE_FIELDS, *extras.values()]


def _case_cells(case: Case, extras: Iterable[str]) -> list[Cell]:
    return [
        *(case.patient.pseudonym, case.code, case.reference, case.patient.site.name),
        *_cells(case.patient, PATIENT_FIELDS),
        *_cells(case, CASE_FIELDS),
        *(case.extra.get(name) for name in extras),
    ]


def _cells(record: object, fields: Iterable[str]) -> list[Cell]:
    return [getattr(record, name) for name in fields]
