"""Read an xlsx workbook's cells as the text that they show.

Its XML is streamed, and only filled cells are kept. Libraries build whole rows or the whole grid, which
for one stray cell or one long row of a tiny file takes gigabytes.
"""

import posixpath
import re
import zlib
from collections.abc import Callable
from datetime import datetime
from functools import cache
from pathlib import Path
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601

from annotations.sheets.cell_formats import CellFormat, date_shown
from annotations.sheets.table import MAX_CHARACTERS, MAX_COLUMNS, Grid, Merge, too_much_text, too_wide
from annotations.sheets.text import tidy
from annotations.sheets.values import NOT_CALCULATED
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_EXPANDED_BYTES = 200_000_000
MAX_TAGS = 30_000_000
MAX_SHARED_TEXTS = 2_000_000
MAX_LISTED = 100_000  # of styles or worksheets; Excel itself stops at 65,490 styles
MAX_DEPTH = 50
MAX_CELL_CHARACTERS = 200_000
MAX_FORMAT_CHARACTERS = 255
CHUNK_BYTES = 2**20
ESCAPED = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
DAMAGE = (
    *(BadZipFile, EOFError, OSError, RuntimeError, zlib.error),
    *(expat.ExpatError, LookupError, OverflowError, TypeError, ValueError),
)
Attributes = dict[str, str]


def workbook_grid(path: Path, most_rows: int) -> Grid:
    """The first visible worksheet that holds a table."""
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_EXPANDED_BYTES:
                raise Refusal(
                    _("The workbook expands to more than %(megabytes)d MB. Save it as CSV.")
                    % {"megabytes": MAX_EXPANDED_BYTES // 10**6}
                )
            book = _Book(archive)
            for part, title in book.visible.items():
                grid = _Worksheet(book, Grid(most_rows, is_workbook=True)).read(part)
                if len(grid.lines) > 1:
                    grid.other_worksheets = [other for other in book.visible.values() if other != title]
                    return grid
    except DAMAGE as error:
        raise Refusal(
            _("The sheet is not a readable xlsx workbook. Remove any password, and save it as xlsx or CSV.")
        ) from error
    return Grid()


class _Part:
    """Streams one XML file to `starts` and `ends`, by element. `text` gathers a cell's or a shared text."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive, self.text = archive, ""
        self.starts: dict[str, Callable[[Attributes], None]] = {}
        self.ends: dict[str, Callable[[], None]] = {}
        self.within: list[str] = []

    def stream(self, part: str) -> None:
        parser, within, starts, ends = expat.ParserCreate(intern=None), self.within, self.starts, self.ends

        def start(name: str, attributes: Attributes) -> None:
            within.append(name := name.rpartition(":")[2] if ":" in name else name)
            if name in starts:
                starts[name](attributes)

        def end(_name: str) -> None:
            if (name := within.pop()) in ends:
                ends[name]()

        def characters(text: str) -> None:
            if within[-1] == "v" or (within[-1] == "t" and within[-2] != "rPh"):  # rPh: a pronunciation
                self.text += text
                if len(self.text) > MAX_CELL_CHARACTERS:
                    raise too_much_text()

        def doctype(*_declared: object) -> None:
            raise ValueError("A workbook declares no entities.")

        parser.buffer_text, parser.StartDoctypeDeclHandler = True, doctype
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = characters
        tags = 0
        with self.archive.open(part) as content:
            while chunk := content.read(CHUNK_BYTES):
                tags += (more := chunk.count(b"<"))
                if tags > MAX_TAGS or len(within) > MAX_DEPTH or (not more and len(chunk) == CHUNK_BYTES):
                    raise too_much_text()
                parser.Parse(chunk)
        parser.Parse(b"", True)

    def taken_text(self) -> str:
        text, self.text = self.text, ""
        return tidy(ESCAPED.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text)


class _Book:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        main = dict(self._related("").values())["officeDocument"]
        related, listed = self._related(main), self._listed(main, "sheets/sheet", "workbook/workbookPr")
        self.visible = {}
        for tab in listed["sheets/sheet"]:
            kind, part = related[{name.rpartition(":")[2]: value for name, value in tab.items()}["id"]]
            if kind == "worksheet" and tab.get("state", "visible") == "visible":
                self.visible[part] = tab["name"]
        is_1904 = any(one.get("date1904") in ("1", "true") for one in listed["workbook/workbookPr"])
        parts = dict(related.values())
        self.formats = self._formats(parts.get("styles"), MAC_EPOCH if is_1904 else WINDOWS_EPOCH)
        self.texts = self._texts(parts.get("sharedStrings"))

    def _listed(self, part: str, *paths: str) -> dict[str, list[Attributes]]:
        """The attributes of the elements at each “parent/child”."""
        found: dict[str, list[Attributes]] = {path: [] for path in paths}
        reader = _Part(self.archive)

        def keep(attributes: Attributes) -> None:
            (listed := found.get("/".join(reader.within[-2:]), [])).append(attributes)
            if len(listed) > MAX_LISTED:
                raise too_much_text()

        reader.starts = {path.partition("/")[2]: keep for path in paths}
        reader.stream(part)
        return found

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the file of each part that this one refers to, by its id."""
        folder, name = posixpath.split(part)
        path = "Relationships/Relationship"
        return {
            one["Id"]: (
                one["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, one["Target"])).lstrip("/"),
            )
            for one in self._listed(posixpath.join(folder, "_rels", f"{name}.rels"), path)[path]
        }

    def _formats(self, part: str | None, epoch: datetime) -> Callable[[str], CellFormat]:
        stated, styles = [], []
        if part in self.archive.namelist():
            stated, styles = self._listed(str(part), "numFmts/numFmt", "cellXfs/xf").values()
        codes = BUILTIN_FORMATS | {int(one["numFmtId"]): one["formatCode"] for one in stated}
        by_style = {
            str(index): codes.get(int(one.get("numFmtId", 0)), "") for index, one in enumerate(styles)
        }
        parsed = cache(lambda code: CellFormat(code[:MAX_FORMAT_CHARACTERS], epoch))
        return lambda style: parsed(by_style.get(style, ""))

    def _texts(self, part: str | None) -> list[str]:
        texts: list[str] = []
        reader, characters = _Part(self.archive), 0

        def keep() -> None:
            nonlocal characters
            texts.append(reader.taken_text())
            characters += len(texts[-1])
            if len(texts) > MAX_SHARED_TEXTS or characters > MAX_CHARACTERS:
                raise too_much_text()

        if part in self.archive.namelist():
            reader.ends = {"si": keep}
            reader.stream(str(part))
        return texts


class _Worksheet(_Part):
    def __init__(self, book: _Book, grid: Grid) -> None:
        super().__init__(book.archive)
        self.book, self.grid, self.row, self.column = book, grid, 0, 0
        self.cells: list[str] = []
        self.cell: Attributes = {}
        self.merges: dict[tuple[int, int], Merge] = {}
        self.filled: dict[int, list[str]] = {}
        self.starts = {"row": self._row, "c": self._cell, "f": self._formula, "mergeCell": self._merge}
        self.ends = {"row": self._end_row, "c": self._end_cell}

    def read(self, part: str) -> Grid:
        self.stream(part)
        self.grid.lines.sort(key=lambda line: line[0])
        self.grid.merges = sorted(self.merges.values())
        return self.grid

    def _row(self, attributes: Attributes) -> None:
        self.row, self.column = int(float(attributes.get("r", self.row + 1))), 0

    def _end_row(self) -> None:
        if self.cells:
            self.grid.add(self.row, self.cells)
            self.filled[self.row], self.cells = self.cells, []

    def _cell(self, attributes: Attributes) -> None:
        self.cell, self.text, place = attributes, "", attributes.get("r")
        self.column = column_index_from_string(place.rstrip("0123456789")) if place else self.column + 1

    def _formula(self, _attributes: Attributes) -> None:
        self.cell["formula"] = ""

    def _end_cell(self) -> None:
        if (self.text or "formula" in self.cell) and (shown := self._shown()):
            if self.column > MAX_COLUMNS:
                raise too_wide(self.row)
            self.cells += [""] * (self.column - len(self.cells))
            self.cells[self.column - 1] = shown

    def _shown(self) -> str:
        kind = self.cell.get("t", "n")
        if not self.text.strip():
            return NOT_CALCULATED if "formula" in self.cell and kind != "str" else ""
        if kind == "b":
            return str(self.text.strip() in ("1", "true"))
        if kind == "d":
            return date_shown(from_ISO8601(self.text))
        shape = self.book.formats(self.cell.get("s", "0"))
        if kind == "n":
            shown = shape.number(float(self.text))
            return shown if shape.is_plain else tidy(shown)
        text = self.book.texts[int(self.text)] if kind == "s" else self.taken_text()
        return text if shape.is_plain or not text else tidy(shape.text(text))

    def _merge(self, attributes: Attributes) -> None:
        left, top, right, bottom = range_boundaries(attributes["ref"])
        if left and top and any(self.filled.get(top, [])[left - 1 : left]):
            self.merges[top, left] = Merge(top, left - 1, bottom, min(right, MAX_COLUMNS) - 1)
