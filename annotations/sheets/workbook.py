"""Read an xlsx workbook's cells as the text that they show."""

import re
import zlib
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import openpyxl
from python_calamine import CalamineError, CalamineWorkbook

from annotations.sheets.table import MAX_COLUMNS, Line, filled_lines
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_EXPANDED_BYTES = 200_000_000
MAX_ROW_NUMBER = 2**20
MAX_AREA = 20_000_000
# A format such as 000 or "P-"0000 pads a number into a pseudonym.
PADDED = re.compile(r'((?:"[^"]*"|\\.)*)(0+)')
DAMAGE = (
    BadZipFile,
    CalamineError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    zlib.error,
)


def workbook_lines(path: Path, most_rows: int) -> tuple[list[Line], list[str]]:
    """The first visible worksheet that holds a table, and the names of the others."""
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_EXPANDED_BYTES:
                raise Refusal(
                    _("The workbook expands to more than %(megabytes)d MB. Save it as CSV.")
                    % {"megabytes": MAX_EXPANDED_BYTES // 10**6}
                )
        with path.open("rb") as content:
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            visible = [tab for tab in book.worksheets if tab.sheet_state == "visible"]
            for tab in visible:
                tab.reset_dimensions()  # some writers state them wrongly
                rows = tab.iter_rows(max_row=MAX_ROW_NUMBER)
                lines = list(filled_lines((map(_shown, row) for row in rows), most_rows))
                if len(lines) > 1:
                    _spread_merged_cells(path, tab.title, lines)
                    return lines, [other.title for other in visible if other is not tab]
    except DAMAGE as error:
        raise Refusal(
            _("The sheet is not a readable xlsx workbook. Remove any password, and save it as xlsx or CSV.")
        ) from error
    return [], []


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if value % 1 == 0 and (padded := PADDED.fullmatch(cell.number_format)):
        return re.sub(r'["\\]', "", padded[1]) + str(int(value)).zfill(len(padded[2]))
    if cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    return f"{value:.15g}"


def _spread_merged_cells(path: Path, title: str, lines: list[Line]) -> None:
    """A patient's cell, merged over their rows, counts for each. openpyxl's streaming hides merges."""
    if lines[-1][0] * max(len(cells) for _, cells in lines) > MAX_AREA:
        raise Refusal(
            _("The worksheet reaches down to row %(row)s. Clear the stray cells, or save it as CSV.")
            % {"row": f"{lines[-1][0]:,}"}
        )
    by_row = {number - 1: cells for number, cells in lines}
    with path.open("rb") as content:
        ranges = CalamineWorkbook.from_filelike(content).get_sheet_by_name(title).merged_cell_ranges
    for (top, column), (bottom, _right) in ranges or ():
        if column < min(MAX_COLUMNS, len(by_row.get(top, ()))):
            for row in range(top + 1, min(bottom + 1, lines[-1][0])):
                if cells := by_row.get(row):
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = by_row[top][column]
