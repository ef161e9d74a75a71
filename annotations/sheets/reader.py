"""Read a CSV, TSV or xlsx file into a header and rows of text."""

import csv
import io
import re
from collections import Counter
from itertools import zip_longest
from pathlib import Path

from openpyxl.utils import get_column_letter

from annotations.sheets.columns import field_named
from annotations.sheets.encodings import UnknownEncoding, decoded
from annotations.sheets.table import MAX_ROWS, Line, Row, Sheet, filled_lines
from annotations.sheets.workbook import workbook_lines
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers", ".gsheet", ".sav", ".dta")
MAX_BYTES = 50_000_000
SEPARATORS = ",;\t|"
HEADER_WITHIN = 30
SAMPLE_CHARACTERS = 50_000


def is_sheet(name: str) -> bool:
    return name.lower().endswith(SUFFIXES + OTHER_SPREADSHEETS)


def read_sheet(path: Path, most_rows: int = MAX_ROWS, *, encoding: str = "") -> Sheet:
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
        (lines, others), encoding = workbook_lines(path, most_rows), ""
    else:
        text, encoding = decoded(path.read_bytes(), encoding)
        lines, others = _text_lines(text, most_rows), []
    start = _header_index([cells for _, cells in lines[:HEADER_WITHIN]])
    if len(lines) < start + 2:
        raise Refusal(_("The sheet is empty: it needs a header, and rows below it."))
    header = lines[start][1]
    columns = [name or f"Column {get_column_letter(index)}" for index, name in enumerate(header, start=1)]
    for name, count in Counter(column.casefold() for column in columns).items():
        if count > 1:
            raise Refusal(
                _("Row %(row)d names two columns “%(name)s”. Rename one of them.")
                % {"row": lines[start][0], "name": name}
            )
    rows = [
        Row(
            number,
            {column: cell for column, cell in zip(columns, cells, strict=False) if cell},
            overflows=any(cells[len(columns) :]),
        )
        for number, cells in lines[start + 1 :]
        if not all(a.casefold() == b.casefold() for a, b in zip_longest(cells, header, fillvalue=""))
    ]
    used = set(header).union(*(row.cells for row in rows))
    return Sheet([column for column in columns if column in used], rows, others, encoding)


def _header_index(lines: list[list[str]]) -> int:
    """The line that names most of our fields; failing that, the first that is wider than a title."""
    widths = [sum(map(bool, cells)) for cells in lines]
    scores = [
        (len(set(map(field_named, cells)) - {None}) if width > 1 else 0, 2 * width > max(widths))
        for cells, width in zip(lines, widths, strict=True)
    ]
    return scores.index(max(scores)) if scores else 0


def _text_lines(text: str, most_rows: int) -> list[Line]:
    if "\0" in text:
        raise UnknownEncoding(_("The sheet is not text. Save it as “CSV UTF-8” or as xlsx."))
    if stated := re.match(r'\ufeff?"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', text, re.IGNORECASE):
        text = text[stated.end() :]
    separator = stated[1] if stated else max(SEPARATORS, key=lambda mark: _separator_score(text, mark))
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    lines: list[Line] = []
    try:
        lines.extend(filled_lines(reader, most_rows))
    except csv.Error as error:
        raise Refusal(
            _(
                "The sheet cannot be read after row %(row)d (%(error)s). Look for a stray quotation "
                "mark there."
            )
            % {"row": lines[-1][0] if lines else 0, "error": error}
        ) from error
    return lines


def _separator_score(text: str, separator: str) -> tuple[int, int]:
    """How many of our fields a separator reveals in the header, then how many columns."""
    sample = io.StringIO(text[:SAMPLE_CHARACTERS], newline=None)
    lines = [cells for cells in csv.reader(sample, delimiter=separator) if any(cells)][:HEADER_WITHIN]
    header = lines[_header_index(lines)] if lines else []
    return len(set(map(field_named, header)) - {None}), len(header)
