"""Which of a sheet's columns holds which of our fields."""

from collections.abc import Mapping

from annotations.sheets.table import Sheet
from annotations.sheets.text import folded, words
from annotations.sheets.values import meaning
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# Headers without their spaces and punctuation, likeliest first.
SPELLINGS = {
    "file": "file filename imagefile image imagename path filepath photo picture slide arquivo imagem",
    "patient": "patient patientid patientcode patientno patientnumber pseudonym subject subjectid paciente",
    "case": "case caseid casecode caseno casenumber specimen specimenid accession lesionid lesion caso",
    "site": "site centre center hospital institution clinic studysite centro",
    "age": "age ageyears ageinyears patientage ageatdiagnosis idade edad",
    "sex": "sex gender sexo",
    "tobacco": "tobacco tobaccouse smoking smoker smokingstatus tabagismo",
    "alcohol": "alcohol alcoholuse alcoholconsumption drinking drinker etilismo",
    "diagnosis": "diagnosis referencediagnosis reference grade label class dx diagnostico",
    "reference_source": "referencesource sourceofthereference diagnosissource",
    "oral_site": "oralsite lesionsite anatomicalsite subsite localization localisation location localizacao",
    "size_mm": "sizemm sizeinmm lesionsizemm largersizemm diametermm",
    "size_cm": "sizecm sizeincm lesionsizecm largersizecm diametercm",
    "colour": "colour color lesioncolour lesioncolor",
    "appearance": "appearance clinicalappearance morphology",
    "exclusion_reason": "exclusionreason reasonforexclusion",
    "kind": "kind imagekind imagetype",
    "magnification": "magnification objective mag",
    "microns_per_pixel": "micronsperpixel mpp umperpixel umpx μmpx μmperpixel",
    "device": "device camera scanner cameraorscanner",
}
FIELDS = {spelling: field for field, spellings in SPELLINGS.items() for spelling in spellings.split()}


def field_named(column: str) -> str | None:
    return FIELDS.get(_key(column))


def propose_columns(sheet: Sheet, chosen: Mapping[str, str]) -> dict[str, str]:
    """Field to column: the user's choices first (blank for none), then the columns named like a field."""
    mapping = {}
    for field, column in chosen.items():
        if field not in SPELLINGS:
            raise Refusal(
                _("“%(field)s” is not a field. Fields: %(fields)s.")
                % {"field": field, "fields": ", ".join(SPELLINGS)}
            )
        if column:
            mapping[field] = _column(sheet, column)
    for spelling, field in FIELDS.items():
        for column in sheet.columns:
            if _key(column) == spelling and column not in mapping.values():
                meant = _by_content(field, sheet.cells(column))
                if meant and meant not in chosen:
                    mapping.setdefault(meant, column)
    if {"size_mm", "size_cm"} <= mapping.keys():
        raise Refusal(_("Choose the size either in mm or in cm, not both."))
    return mapping


def sizes_without_unit(sheet: Sheet, mapping: Mapping[str, str]) -> list[str]:
    """Columns that look like the lesion's size. Their unit is never guessed."""
    if mapping.keys() & {"size_mm", "size_cm"}:
        return []
    return [
        column for column in sheet.columns if {"size", "diameter", "tamanho"} & set(words(column).split())
    ]


def likely_patients(sheet: Sheet, mapping: Mapping[str, str]) -> dict[str, int]:
    """Unmapped columns that join the rows into many small groups, each with its number of groups.

    They are suggested and never assumed: a “group” may as well be an arm of a trial.
    """
    if "patient" in mapping:
        return {}
    found = {}
    for column in sheet.columns:
        cells = [folded(cell) for cell in sheet.cells(column)]
        groups = len(set(cells))
        is_filled = 2 * len(cells) > len(sheet.rows)
        if column not in mapping.values() and is_filled and groups < len(cells) <= groups**2:
            found[column] = groups
    return found


def _by_content(field: str, cells: list[str]) -> str | None:
    """To a clinician “site” is often the place in the mouth, and “kind” could be anything."""
    if field == "site" and _mostly("oral_site", cells):
        return "oral_site"
    return None if field == "kind" and not _mostly("kind", cells) else field


def _mostly(field: str, cells: list[str]) -> bool:
    distinct = set(cells)
    return 2 * sum(bool(meaning(field, cell)) for cell in distinct) > len(distinct)


def _column(sheet: Sheet, name: str) -> str:
    for spelled in (folded, _key):
        for column in sheet.columns:
            if spelled(column) == spelled(name):
                return column
    raise Refusal(
        _("The sheet has no column “%(name)s”. Its columns: %(columns)s.")
        % {"name": name, "columns": ", ".join(sheet.columns)}
    )


def _key(column: str) -> str:
    return words(column).replace(" ", "")
