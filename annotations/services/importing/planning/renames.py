"""A new case code without a picture may be the name of a case that has none yet."""

from collections import defaultdict
from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotations.services.importing.planning.diff import (
    Doubt,
    Doubts,
    Reason,
    name_lines,
)
from annotations.services.importing.planning.drafts import Draft, Drafts, Path
from annotations.services.importing.planning.row_lines import added_lines, contradictions
from annotations.services.importing.planning.rows import (
    Row,
    is_placeholder,
)


def without_open_renames(
    rows: Sequence[Row], everyone: Sequence[Row], drafts: Drafts, doubts: Doubts
) -> tuple[list[Row], dict[Draft, str]]:
    """The rows that go on, and the new code of each case whose renaming is accepted."""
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


def _of_rename(row: Row, case: Draft) -> Doubt:
    why = _("No sheet has named this case yet. Accept to rename it.")
    lines = [*name_lines(case, row.path, row.number), *contradictions(row, case)]
    return Doubt(Reason.RENAME, why, lines, _("Add as a new case instead"))


def _of_unclear_rename(row: Row, unnamed: Sequence[Draft]) -> Doubt:
    why = _(
        "The patient has cases that no sheet has named: %(codes)s. "
        "To rename one, give its file in the sheet. Accept to add a case without an image."
    )
    return Doubt(
        Reason.RENAME, why % {"codes": ", ".join(case.name for case in unnamed[:5])}, added_lines(row)
    )
