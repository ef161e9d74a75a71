"""Doubts about a row that would add a record: it may be one that was erased, renamed or is here."""

from django.utils.translation import gettext as _

from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS
from annotations.services.importing.planning.diff import (
    Doubt,
    Reason,
    value_line,
)
from annotations.services.importing.planning.drafts import SITE, Draft, Drafts
from annotations.services.importing.planning.filing import MAX_CODE_LENGTH, Filer
from annotations.services.importing.planning.row_lines import added_lines
from annotations.services.importing.planning.rows import (
    Row,
)
from annotations.services.records.validation import EXTRA
from annotations.sheets.columns import field_named
from annotations.sheets.stored_names import StoredNames
from annotations.sheets.text import folded


def of_erased(row: Row, filer: Filer) -> Doubt | None:
    drafts, erased, entry = filer.drafts, filer.past.erased, row.entry
    sites = set[int | None]()
    if row.is_new_image:
        sites |= erased.sites_with(picture=filer.files[row.file])
    if drafts.find(row.path) is None:
        if entry.patient:
            # A new patient may have been given the pseudonym since.
            is_back = drafts.find(row.path[:2]) and len(row.path) == 3
            sites |= erased.sites_with(row.path[1], row.path[2] if is_back else "")
        elif not (row.made_up and row.file):
            sites |= erased.sites_with(case=row.path[2])
    site = drafts.find(row.path[:1])
    if sites & {None, site and site.pk} or (sites and not entry.site):
        return Doubt(
            Reason.ERASED, _("This patient was erased, and the row would bring them back."), added_lines(row)
        )
    return None


def of_new(row: Row, filer: Filer) -> Doubt | None:
    drafts, past, entry = filer.drafts, filer.past, row.entry
    if row.file and filer.files[row.file] in past.removed_from:
        return Doubt(
            Reason.REMOVED, _("This picture was removed by hand, and would come back."), added_lines(row)
        )
    if original := _exported_from(row, filer):
        why = _("The sheet looks like an export, and the case already has %(file)s.") % {
            "file": original.name
        }
        other = _("The same picture: only use its row")
        return Doubt(Reason.EXPORTED, why, added_lines(row), other, lambda: setattr(row, "image", original))
    if len(row.path) == 2:
        return _of_next_lesion(row, drafts)
    patient = None if drafts.find(row.path) else drafts.find(row.path[:2])
    if patient and entry.case and (case := past.cases.get((patient.pk, folded(entry.case)))):
        why = _("This is now case %(case)s of patient %(patient)s. The row would bring the old name back.")
        return Doubt(Reason.FORMER, why % {"case": case.name, "patient": case.parent.name}, added_lines(row))
    return None


def of_new_patient(row: Row, filer: Filer) -> Doubt | None:
    drafts, past, entry = filer.drafts, filer.past, row.entry
    site = drafts.find(row.path[:1])
    if entry.patient or entry.case:
        sites = [site.pk if site else None] if entry.site else list(drafts.stored[SITE])
        for pk in sites:
            if now := past.patients.get((pk, folded(row.path[1]))):
                why = _("This is now patient %(patient)s at %(site)s. The row would bring the old name back.")
                return Doubt(
                    Reason.FORMER, why % {"patient": now.name, "site": now.parent.name}, added_lines(row)
                )
        if folded(row.path[1]) in past.gone:
            why = _("A patient of this name was moved to another site. The row would add them a second time.")
            return Doubt(Reason.FORMER, why, added_lines(row))
    if row.image:
        return None
    if entry.patient and not entry.site and (twins := filer.patients_named[folded(entry.patient)]):
        facts = {"site": twins[0].parent.name, "patient": twins[0].name}
        why = _("The row names no site, and %(site)s has a patient %(patient)s.") % facts
        other = _("The same patient, at %(site)s") % facts if len(twins) == 1 else ""
        there = (*twins[0].stored_path, *row.path[2:])
        return Doubt(
            Reason.TWIN, why, added_lines(row), other, lambda: setattr(row, "path", drafts.spelled(there))
        )
    if case := filer.case_numbered(row):
        why = _("Patient %(patient)s has a case of this number. To correct a pseudonym, give the file too.")
        return Doubt(Reason.TWIN, why % {"patient": case.parent.name}, added_lines(row))
    return None


def _of_next_lesion(row: Row, drafts: Drafts) -> Doubt | None:
    """A row that names only a patient goes to their one case, unless it describes another lesion."""
    patient = drafts.find(row.path)
    if patient is None or len(patient.children) != 1:
        return None
    [case], values = patient.children, row.entry.case_values
    differing = [
        name
        for name, value in values.items()
        if value and case.value(name) and folded(str(value)) != folded(str(case.value(name)))
    ]
    # Under a header such as “Lesion” stands its type.
    types = [
        name
        for name in differing
        if name.startswith(EXTRA) and field_named(name.removeprefix(EXTRA)) == "case"
    ]
    if not types and not {"oral_site", "reference"} <= {*differing}:
        return None
    why = _("The row names no case, and describes another lesion than the patient's one case.")
    lines = [value_line(case, name, values[name], row.number) for name in differing]
    second = (*row.path, f"{case.name[:MAX_CODE_LENGTH]} (2)")
    return Doubt(
        Reason.LESION, why, lines, _("Add as a new case instead"), lambda: setattr(row, "path", second)
    )


def _exported_from(row: Row, filer: Filer) -> Draft | None:
    """An export writes each picture anew, so only its name and its sheet's columns give it away."""
    is_export = filer.columns.keys() >= {*PATIENT_FIELDS, *CASE_FIELDS, *IMAGE_FIELDS}
    case = filer.drafts.find(row.path) if is_export and row.is_new_image else None
    names = StoredNames((image.name, image) for image in case.children) if case else None
    return next(iter(names.find(row.entry.file)), None) if names else None
