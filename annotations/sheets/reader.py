"""Read a CSV, TSV or xlsx file into a header and rows of text."""

import csv
import io
import re
from bisect import bisect_right
from functools import partial
from itertools import islice
from pathlib import Path

from annotations.sheets.columns import field_named
from annotations.sheets.encodings import UnknownEncoding, decoded
from annotations.sheets.header import HEADER_WITHIN, Vocabulary, find_header, header_index, is_table
from annotations.sheets.table import MAX_COLUMNS, MAX_ROWS, Grid, Line, Row, Sheet, too_wide
from annotations.sheets.text import tidy
from annotations.sheets.workbook import workbook_grid
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers", ".gsheet", ".sav", ".dta")
MAX_BYTES = 50_000_000
SEPARATORS = ",;\t|"
SAMPLE_CHARACTERS = 50_000


def is_sheet(name: str) -> bool:
    return name.lower().endswith(SUFFIXES + OTHER_SPREADSHEETS)


def read_sheet(path: Path, most_rows: int = MAX_ROWS, *, encoding: str = "") -> Sheet:
    """A sheet of patients, cases and images."""
    return sheet_from(read_grid(path, most_rows, encoding, field_named), field_named)


def read_grid(path: Path, most_rows: int, encoding: str, named: Vocabulary) -> Grid:
    suffix = path.suffix.lower()
    if suffix in OTHER_SPREADSHEETS:
        raise Refusal(
            _("A %(suffix)s file cannot be read. Open it, and save or export it as xlsx or CSV.")
            % {"suffix": suffix}
        )
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(
            _("The sheet is larger than %(megabytes)d MB. Split it.") % {"megabytes": MAX_BYTES // 10**6}
        )
    if suffix in (".xlsx", ".xlsm"):
        return workbook_grid(path, most_rows, partial(is_table, named=named))
    text, encoding = decoded(path.read_bytes(), encoding)
    return _text_grid(text, Grid(most_rows, encoding=encoding), named)


def sheet_from(grid: Grid, named: Vocabulary) -> Sheet:
    header = find_header(grid, named) if grid.lines else None
    if header is None or not (body := grid.lines[header.lines.stop :]):
        raise Refusal(_("The sheet is empty: it needs a header, and rows below it."))
    repeats = {_content(grid.lines[index][1]) for index in header.lines}
    # Under raters who are called 1, 2 and 3, such a row holds ratings.
    repeats = {one for one in repeats if max(map(len, one.split()), default=0) > 1}
    body = [line for line in body if _content(line[1]) not in repeats]
    _spread_merged_cells(grid, body)
    columns = header.columns
    rows = [
        Row(
            number,
            {column: cell for column, cell in zip(columns, cells, strict=False) if cell},
            overflows=any(cells[len(columns) :]),
        )
        for number, cells in body
    ]
    unused = {name for name, (_upper, lower) in header.headings.items() if not lower}
    for row in rows:
        unused.difference_update(row.cells if unused else ())
    kept = [column for column in columns if column not in unused]
    return Sheet(kept, rows, grid.other_worksheets, grid.encoding, header.headings)


def _content(cells: list[str]) -> str:
    return "\n".join(cells).rstrip().casefold()


def _spread_merged_cells(grid: Grid, body: list[Line]) -> None:
    """A patient's cell, merged over their rows, counts for each."""
    numbers, by_number = [number for number, _cells in body], dict(body)
    reached: dict[int, int] = {}
    for top, column, bottom, _right in grid.merges:
        if top in by_number and top > reached.get(column, 0):
            reached[column] = bottom
            for _number, cells in body[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = by_number[top][column]
                grid.count([cells[column]])


def _text_grid(text: str, grid: Grid, named: Vocabulary) -> Grid:
    if "\0" in text:
        raise UnknownEncoding(_("The sheet is not text. Save it as “CSV UTF-8” or as xlsx."))
    text = text.removeprefix("\ufeff")
    if stated := re.match(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', text, re.IGNORECASE):
        text = text[stated.end() :]
    separator = stated[1] if stated else max(SEPARATORS, key=lambda mark: _separator_score(text, mark, named))
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        for number, line in enumerate(reader, start=1):
            if len(line) > MAX_COLUMNS and any(map(tidy, filter(None, islice(line, MAX_COLUMNS, None)))):
                raise too_wide(number)
            if any(line) and any(cells := [cell and tidy(cell) for cell in line[:MAX_COLUMNS]]):
                grid.add(number, cells)
    except csv.Error as error:
        raise Refusal(
            _(
                "The sheet cannot be read after row %(row)d (%(error)s). Look for a stray quotation "
                "mark there."
            )
            % {"row": grid.lines[-1][0] if grid.lines else 0, "error": error}
        ) from error
    return grid


def _separator_score(text: str, separator: str, named: Vocabulary) -> tuple[int, int]:
    """How many fields a separator reveals in the header, then how many columns."""
    sample = io.StringIO(text[:SAMPLE_CHARACTERS], newline=None)
    filled = (cells[: MAX_COLUMNS + 1] for cells in csv.reader(sample, delimiter=separator) if any(cells))
    lines = list(islice(filled, HEADER_WITHIN))
    header = lines[header_index(lines, named)] if lines else []
    return len(set(map(named, header)) - {None}), len(header)
