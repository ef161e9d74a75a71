"""A sheet once it is read, and the limits on its size."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_ROWS = 100_000
MAX_COLUMNS = 200
MAX_CHARACTERS = 50_000_000

# A row's number, as a spreadsheet shows it, and its cells.
Line = tuple[int, list[str]]


class Merge(NamedTuple):
    """Rows by their number and columns by their index, each with both ends."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Grid:
    """The lines that hold anything, before any is taken for the header."""

    most_rows: int = MAX_ROWS
    lines: list[Line] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    is_workbook: bool = False
    other_worksheets: list[str] = field(default_factory=list)
    encoding: str = ""
    characters: int = 0

    def add(self, number: int, cells: list[str]) -> None:
        if len(self.lines) > self.most_rows:
            raise Refusal(
                _("The sheet has more than %(limit)s rows. Split it.") % {"limit": f"{self.most_rows:,}"}
            )
        self.count(cells)
        self.lines.append((number, cells))

    def count(self, cells: Iterable[str]) -> None:
        """A workbook stores a text once, however many cells show it."""
        self.characters += sum(map(len, cells))
        if self.characters > MAX_CHARACTERS:
            raise too_much_text()


@dataclass(frozen=True)
class Row:
    number: int
    cells: dict[str, str]
    overflows: bool = False


@dataclass(frozen=True)
class Sheet:
    """`headings` has the upper and lower header of each column whose name is not simply its one header."""

    columns: list[str]
    rows: list[Row]
    other_worksheets: list[str] = field(default_factory=list)
    encoding: str = ""  # blank for a workbook, and for Unicode that nobody had to choose
    headings: dict[str, list[str]] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"rows": [vars(row) for row in self.rows]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        known: dict[str, Any] = {one.name: stored[one.name] for one in fields(cls) if one.name in stored}
        known["rows"] = [Row(**row) for row in stored["rows"]]
        return cls(**known)

    def cells(self, column: str) -> list[str]:
        return [row.cells[column] for row in self.rows if column in row.cells]

    def examples(self, column: str) -> list[str]:
        return list(dict.fromkeys(self.cells(column)))[:3]

    def heading(self, column: str) -> tuple[str, str]:
        upper, lower = self.headings.get(column, ("", column))
        return upper, lower


def too_wide(row: int) -> Refusal:
    return Refusal(
        _("Row %(row)d has more than %(limit)d columns. Remove those you do not need.")
        % {"row": row, "limit": MAX_COLUMNS}
    )


def too_much_text() -> Refusal:
    return Refusal(_("The sheet holds more text than can be read at once. Split it."))
