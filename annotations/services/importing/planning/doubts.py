"""The rows that may not mean what they seem to. Nothing of such a row is written until it is accepted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS
from annotations.services.importing.planning.diff import (
    RECORD,
    Doubt,
    Doubts,
    Line,
    Reason,
    name_lines,
    value_line,
)
from annotations.services.importing.planning.drafts import DEFAULT_SITE, SITE, Draft, Drafts, Path
from annotations.services.importing.planning.filing import Filer
from annotations.services.importing.planning.rows import (
    Row,
    came_without_sheet,
    is_assumed,
    is_placeholder,
)
from annotations.services.records.validation import EXTRA
from annotations.services.records.writing import BLANK
from annotations.sheets.stored_names import StoredNames
from annotations.sheets.text import folded


def undoubted(rows: Sequence[Row], filer: Filer, doubts: Doubts) -> list[Row]:
    """The rows that raise no doubt, or whose doubt is accepted."""
    found = {
        row: _of_erased(row, filer) or (_of_move(row, row.image, filer) if row.image else _of_new(row, filer))
        for row in rows
    }
    new_patients = {row for row in rows if not (found[row] or row.image or filer.drafts.find(row.path[:2]))}
    unsure = {row: doubt for row in new_patients if (doubt := _of_new_patient(row, filer))}
    # A patient whom another row brings in any case is no longer in doubt.
    certain = {row.path[:2] for row in rows if not found[row] and row not in unsure}
    kept = []
    for row in rows:
        doubt = found[row] or (None if row.path[:2] in certain else unsure.get(row))
        if doubt and not doubts.accepts(doubt):
            continue
        if doubt and doubts.takes_other(doubt) and doubt.reason is Reason.EXPORTED:
            row.image = _exported_from(row, filer)
        elif doubt and doubts.takes_other(doubt):
            row.path = filer.drafts.spelled((*_twins(row, filer)[0].stored_path, *row.path[2:]))
        kept.append(row)
    return kept


def without_open_renames(
    rows: Sequence[Row], everyone: Sequence[Row], drafts: Drafts, doubts: Doubts
) -> tuple[list[Row], dict[Draft, str]]:
    """A new code without a picture may be the name of a case that has none yet. Returns those renames too."""
    named = {row.path for row in everyone} | {row.image.parent.stored_path for row in everyone if row.image}
    pictured = {row.path for row in everyone if row.entry.file}
    new: dict[Draft, dict[Path, Row]] = defaultdict(dict)
    for row in rows:
        is_new = len(row.path) == 3 and row.path not in pictured and not drafts.find(row.path)
        if is_new and (patient := drafts.find(row.path[:2])):
            new[patient].setdefault(row.path, row)
    held, renames = set(), {}
    for patient, codes in new.items():
        unnamed = [
            case for case in patient.children if is_placeholder(case) and case.stored_path not in named
        ]
        for path, row in codes.items() if unnamed else ():
            is_clear = len(unnamed) == len(codes) == 1
            doubt = _of_rename(row, unnamed[0]) if is_clear else _of_unclear_rename(row, unnamed)
            if not doubts.accepts(doubt):
                held.add(path)
            elif is_clear and not doubts.takes_other(doubt):
                renames[unnamed[0]] = path[2]
    return [row for row in rows if row.path not in held], renames


def move_doubt(reason: Reason, why: str, row: Row) -> Doubt:
    assert row.image
    names = name_lines(row.image, row.path, row.number)
    return Doubt(reason, why, [*names, *_contradictions(row, row.image.parent)])


def _of_move(row: Row, image: Draft, filer: Filer) -> Doubt | None:
    if not row.moves:
        return None
    case, (site, patient, code) = image.parent, image.parent.stored_path
    if row.path[0] != site and not (site == DEFAULT_SITE and came_without_sheet(image)):
        why = _("The image belongs to another site. Two sites may use the same file name.")
        return move_doubt(Reason.SITE, why, row)
    if any(line.setter and not line.setter.is_sheet for line in name_lines(image, row.path, row.number)):
        return move_doubt(Reason.HAND, _("The sheet would undo a move or a new name."), row)
    # Only the picture itself, or the case's own code, shows that it is the same one.
    if row.file or (row.entry.case and row.path[2] == code and not is_placeholder(case)):
        return None
    renames = (row.path[1] != patient and not is_assumed(case.parent)) or not is_placeholder(case)
    # Where another row gives the same to the record that the image leaves, it is an update of both.
    differs = any(filer.stated(line.path, line.field) != line.new for line in _contradictions(row, case))
    if renames and differs:
        why = _(
            "The row files the image elsewhere, and also says other things of it. Cameras reuse file names."
        )
        return move_doubt(Reason.NAMESAKE, why, row)
    return None


def _contradictions(row: Row, case: Draft) -> Iterator[Line]:
    of_case = {name: value for name, value in row.entry.case_values.items() if not name.startswith(EXTRA)}
    for draft, values in ((case.parent, row.entry.among(PATIENT_FIELDS)), (case, of_case)):
        for name, value in values.items():
            if draft.value(name) not in (*BLANK, value):
                yield value_line(draft, name, value, row.number)


def _of_erased(row: Row, filer: Filer) -> Doubt | None:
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
            Reason.ERASED, _("This patient was erased, and the row would bring them back."), _added(row)
        )
    return None


def _of_new(row: Row, filer: Filer) -> Doubt | None:
    drafts, past, entry = filer.drafts, filer.past, row.entry
    if row.file and filer.files[row.file] in past.removed_from:
        return Doubt(Reason.REMOVED, _("This picture was removed by hand, and would come back."), _added(row))
    if original := _exported_from(row, filer):
        why = _("The sheet looks like an export, and the case already has %(file)s.") % {
            "file": original.name
        }
        return Doubt(Reason.EXPORTED, why, _added(row), _("The same picture: only use its row"))
    patient = None if drafts.find(row.path) else drafts.find(row.path[:2])
    if patient and entry.case and (case := past.cases.get((patient.pk, folded(entry.case)))):
        why = _("This is now case %(case)s of patient %(patient)s. The row would add it a second time.")
        return Doubt(Reason.FORMER, why % {"case": case.name, "patient": case.parent.name}, _added(row))
    return None


def _of_new_patient(row: Row, filer: Filer) -> Doubt | None:
    drafts, past, entry = filer.drafts, filer.past, row.entry
    site = drafts.find(row.path[:1])
    if entry.patient or entry.case:
        sites = [site.pk if site else None] if entry.site else list(drafts.stored[SITE])
        for pk in sites:
            if now := past.patients.get((pk, folded(row.path[1]))):
                why = _("This is now patient %(patient)s at %(site)s. The row would add them a second time.")
                return Doubt(Reason.FORMER, why % {"patient": now.name, "site": now.parent.name}, _added(row))
    if entry.patient and not entry.site and (twins := _twins(row, filer)):
        facts = {"site": twins[0].parent.name, "patient": twins[0].name}
        why = _("The row names no site, and %(site)s has a patient %(patient)s.") % facts
        other = _("The same patient, at %(site)s") % facts if len(twins) == 1 else ""
        return Doubt(Reason.TWIN, why, _added(row), other)
    return None


def _exported_from(row: Row, filer: Filer) -> Draft | None:
    """An export writes each picture anew, so only its name and its sheet's columns give it away."""
    is_export = filer.columns.keys() >= {*PATIENT_FIELDS, *CASE_FIELDS, *IMAGE_FIELDS}
    case = filer.drafts.find(row.path) if is_export and row.is_new_image else None
    names = StoredNames((image.name, image) for image in case.children) if case else None
    return next(iter(names.find(row.entry.file)), None) if names else None


def _twins(row: Row, filer: Filer) -> list[Draft]:
    return filer.patients_named[folded(row.entry.patient)]


def _of_rename(row: Row, case: Draft) -> Doubt:
    why = _("No sheet has named this case yet. Accept to rename it.")
    lines = [*name_lines(case, row.path, row.number), *_contradictions(row, case)]
    return Doubt(Reason.RENAME, why, lines, _("Add as a new case instead"))


def _of_unclear_rename(row: Row, unnamed: Sequence[Draft]) -> Doubt:
    why = _(
        "The patient has cases that no sheet has named: %(codes)s. "
        "To rename one, give its file in the sheet. Accept to add a case without an image."
    )
    return Doubt(Reason.RENAME, why % {"codes": ", ".join(case.name for case in unnamed[:5])}, _added(row))


def _added(row: Row) -> list[Line]:
    path = (*row.path, row.file) if row.is_new_image else row.path
    return [Line(path, None, RECORD, None, path[-1], row=row.number)]
