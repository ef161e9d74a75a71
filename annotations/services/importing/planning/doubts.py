"""The rows that may not mean what they seem to. Nothing of such a row is written until it is accepted."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotations.services.importing.planning.diff import (
    Doubt,
    Doubts,
    Reason,
    name_lines,
)
from annotations.services.importing.planning.drafts import DEFAULT_SITE, Draft
from annotations.services.importing.planning.filing import Filer
from annotations.services.importing.planning.newcomers import of_erased, of_new, of_new_patient
from annotations.services.importing.planning.row_lines import contradictions
from annotations.services.importing.planning.rows import (
    Row,
    came_without_sheet,
    is_assumed,
    is_placeholder,
)
from annotations.sheets.text import folded


def undoubted(rows: Sequence[Row], filer: Filer, doubts: Doubts) -> list[Row]:
    """The rows that raise no doubt, or whose doubt is accepted."""
    found = {
        row: of_erased(row, filer) or (_of_move(row, row.image, filer) if row.image else of_new(row, filer))
        for row in rows
    }
    new_patients = [row for row in rows if not (found[row] or filer.drafts.find(row.path[:2]))]
    unsure = {row: doubt for row in new_patients if (doubt := of_new_patient(row, filer))}
    # A patient whom another row brings in any case is no longer in doubt.
    certain = {row.path[:2] for row in rows if not found[row] and row not in unsure}
    kept = []
    for row in rows:
        doubt = found[row] or (None if row.path[:2] in certain else unsure.get(row))
        if doubt and not doubts.accepts(doubt):
            continue
        if doubt and doubt.if_other and doubts.takes_other(doubt):
            doubt.if_other()
        kept.append(row)
    return kept


def move_doubt(reason: Reason, why: str, row: Row) -> Doubt:
    assert row.image
    names = name_lines(row.image, row.path, row.number)
    return Doubt(reason, why, [*names, *contradictions(row, row.image.parent)])


def _of_move(row: Row, image: Draft, filer: Filer) -> Doubt | None:
    if not row.moves:
        return None
    case, (site, patient, code) = image.parent, image.parent.stored_path
    if row.path[0] != site and not (site == DEFAULT_SITE and came_without_sheet(image)):
        why = _("The image belongs to another site. Two sites may use the same file name.")
        return move_doubt(Reason.SITE, why, row)
    if any(line.setter and not line.setter.is_sheet for line in name_lines(image, row.path, row.number)):
        return move_doubt(Reason.HAND, _("The sheet would undo a move or a new name."), row)
    if row.passed_over:
        why = _(
            "Case %(case)s has a picture of this name too. "
            "Accept if the row means the one that came without a sheet."
        )
        return move_doubt(Reason.NAMESAKE, why % {"case": row.passed_over.parent.name}, row)
    target = None if filer.drafts.find(row.path) else filer.drafts.find(row.path[:2])
    if target and filer.past.cases.get((target.pk, folded(row.path[2]))) is case:
        return move_doubt(Reason.FORMER, _("The row would bring back a name that was corrected."), row)
    # Only the picture itself, or the case's own code, shows that it is the same one.
    if row.file or (row.entry.case and row.path[2] == code and not is_placeholder(case)):
        return None
    renames = (row.path[1] != patient and not is_assumed(case.parent)) or not is_placeholder(case)
    # Where another row gives the same to the record that the image leaves, it is an update of both.
    differs = any(filer.stated(line.path, line.field) != line.new for line in contradictions(row, case))
    if renames and differs:
        why = _(
            "The row files the image elsewhere, and also says other things of it. Cameras reuse file names."
        )
        return move_doubt(Reason.NAMESAKE, why, row)
    return None
