"""Read an xlsx workbook's cells as the text that they show.

Its XML is streamed, and only filled cells are kept. Libraries build whole rows or the whole grid, which
for one stray cell or one long row of a tiny file takes gigabytes.
"""

import posixpath
import re
import zlib
from collections.abc import Callable
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile, ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601

from annotations.sheets.cell_formats import CellFormat, date_shown
from annotations.sheets.table import MAX_CHARACTERS, MAX_COLUMNS, Grid, Merge, too_much_text, too_wide
from annotations.sheets.text import tidy
from annotations.sheets.values import NOT_CALCULATED
from annotations.sheets.xml_stream import children_of, name_of
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_EXPANDED_BYTES = 200_000_000
MAX_SHARED_TEXTS = 2_000_000
MAX_LISTED = 100_000  # of styles or worksheets; Excel itself stops at 65,490 styles
MAX_FORMAT_CHARACTERS = 255
MAX_MERGES = 500_000
ESCAPED = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
DAMAGE = (
    *(BadZipFile, EOFError, OSError, RuntimeError, zlib.error),
    *(ParseError, LookupError, OverflowError, TypeError, ValueError),
)


def workbook_grid(path: Path, most_rows: int, is_table: Callable[[Grid], bool]) -> Grid:
    """The first visible worksheet that holds a table, or else the first with two rows."""
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_EXPANDED_BYTES:
                raise Refusal(
                    _("The workbook expands to more than %(megabytes)d MB. Save it as CSV.")
                    % {"megabytes": MAX_EXPANDED_BYTES // 10**6}
                )
            book, first = _Book(archive), None
            for part, title in book.visible.items():
                grid = book.worksheet(part, most_rows)
                if len(grid.lines) > 1:
                    grid.other_worksheets = [other for other in book.visible.values() if other != title]
                    if is_table(grid):
                        return grid
                    first = first or grid
    except DAMAGE as error:
        raise Refusal(
            _("The sheet is not a readable xlsx workbook. Remove any password, and save it as xlsx or CSV.")
        ) from error
    return first or Grid()


class _Book:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        main = dict(self._related("").values())["officeDocument"]
        related, self.visible = self._related(main), {}
        for tab in self._listed(main, "sheets"):
            kind, part = related[{name_of(name): value for name, value in tab.items()}["id"]]
            if kind == "worksheet" and tab.get("state", "visible") == "visible":
                self.visible[part] = tab["name"]
        settings = [element.get("date1904") for element, _none in children_of(archive, main, "workbookPr")]
        parts = {kind: part for kind, part in related.values() if part in archive.NameToInfo}
        epoch = MAC_EPOCH if {"1", "true"}.intersection(settings) else WINDOWS_EPOCH
        self.format_of = self._formats(parts.get("styles", ""), epoch)
        self.texts = self._texts(parts["sharedStrings"]) if "sharedStrings" in parts else []

    def worksheet(self, part: str, most_rows: int) -> Grid:
        grid, row, number, column = Grid(most_rows, is_workbook=True), None, 0, 0
        cells: list[str] = []
        for parent, children in children_of(self.archive, part, "row", "mergeCells"):
            if name_of(parent.tag) == "mergeCells":
                grid.merges += [_merge(child.attrib["ref"]) for child in children]
                if len(grid.merges) > MAX_MERGES:
                    raise too_much_text()
                continue
            if parent is not row:
                if cells:
                    grid.add(number, cells)
                row, number, column, cells = parent, int(float(parent.get("r", number + 1))), 0, []
            for cell in children:
                place = cell.get("r")
                column = column_index_from_string(place.rstrip("0123456789")) if place else column + 1
                if len(cell) and (shown := self._shown(cell)):
                    if column > MAX_COLUMNS:
                        raise too_wide(number)
                    if column == len(cells) + 1:
                        cells.append(shown)
                    else:
                        cells += [""] * (column - len(cells))
                        cells[column - 1] = shown
        if cells:
            grid.add(number, cells)
        grid.lines.sort(key=lambda line: line[0])
        filled = dict(grid.lines)
        grid.merges = sorted({one for one in grid.merges if any(filled.get(one.top, [])[one.left :][:1])})
        return grid

    def _shown(self, cell: Element) -> str:
        kind, shape = cell.get("t", "n"), self.format_of(cell.get("s", "0"))
        if kind == "inlineStr":
            text = _text_in(cell[-1])
        else:
            value = cell[-1].text if cell[-1].tag[-2:] == "}v" else cell.findtext("{*}v")
            if not value or value.isspace():
                return NOT_CALCULATED if name_of(cell[0].tag) == "f" and kind != "str" else ""
            if kind == "n":
                return shape.number(float(value)) if shape.is_plain else tidy(shape.number(float(value)))
            if kind in ("b", "d"):
                return str(value.strip() in ("1", "true")) if kind == "b" else date_shown(from_ISO8601(value))
            text = self.texts[int(value)] if kind == "s" else _unescaped(value)
        return text if shape.is_plain or not text else tidy(shape.text(text))

    def _listed(self, part: str, parent: str) -> list[dict[str, str]]:
        found: list[dict[str, str]] = []
        for _parent, children in children_of(self.archive, part, parent) if part else ():
            found += [child.attrib for child in children]
            if len(found) > MAX_LISTED:
                raise too_much_text()
        return found

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the file of each part that this one refers to, by its id."""
        folder, name = posixpath.split(part)
        return {
            one["Id"]: (
                one["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, one["Target"])).lstrip("/"),
            )
            for one in self._listed(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationships")
        }

    def _formats(self, part: str, epoch: datetime) -> Callable[[str], CellFormat]:
        stated = {int(one["numFmtId"]): one["formatCode"] for one in self._listed(part, "numFmts")}
        codes, styles = BUILTIN_FORMATS | stated, self._listed(part, "cellXfs")
        by_style = {
            str(index): codes.get(int(one.get("numFmtId", 0)), "") for index, one in enumerate(styles)
        }
        parsed = cache(lambda code: CellFormat(code[:MAX_FORMAT_CHARACTERS], epoch))
        return lru_cache(MAX_LISTED)(lambda style: parsed(by_style.get(style, "")))

    def _texts(self, part: str) -> list[str]:
        texts: list[str] = []
        characters = 0
        for _parent, children in children_of(self.archive, part, "sst"):
            texts += (more := [_text_in(child) for child in children])
            characters += sum(map(len, more))
            if len(texts) > MAX_SHARED_TEXTS or characters > MAX_CHARACTERS:
                raise too_much_text()
        return texts


def _text_in(element: Element) -> str:
    """Plain, or in runs of different fonts. A Japanese reading aid (rPh) is no part of it."""
    if len(element) == 1 and not len(element[0]):
        return _unescaped(element[0].text or "")
    runs = (child for child in element if name_of(child.tag) != "rPh")
    return _unescaped(
        "".join(one.text or "" for run in runs for one in run.iter() if name_of(one.tag) == "t")
        or (element.text or "")
    )


def _unescaped(text: str) -> str:
    return tidy(ESCAPED.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text)


def _merge(cells: str) -> Merge:
    left, top, right, bottom = range_boundaries(cells)
    return Merge(top or 1, (left or 1) - 1, bottom or 2**20, min(right or MAX_COLUMNS, MAX_COLUMNS) - 1)
