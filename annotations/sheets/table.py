"""A sheet once it is read, and the limits on its size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Self

from annotations.sheets.text import tidy
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_ROWS = 100_000
MAX_COLUMNS = 200

Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    number: int
    cells: dict[str, str]
    overflows: bool = False


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: list[Row]
    other_worksheets: list[str] = field(default_factory=list)
    encoding: str = ""  # blank for a workbook, and for Unicode that nobody had to choose

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"rows": [vars(row) for row in self.rows]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        known = {one.name: stored[one.name] for one in fields(cls) if one.name in stored}
        return cls(**known | {"rows": [Row(**row) for row in stored["rows"]]})

    def cells(self, column: str) -> list[str]:
        return [row.cells[column] for row in self.rows if column in row.cells]


def filled_lines(lines: Iterable[Iterable[str]], most_rows: int) -> Iterator[Line]:
    """The lines that hold anything, numbered as a spreadsheet shows them."""
    count = 0
    for number, line in enumerate(lines, start=1):
        cells = [tidy(cell) if cell else "" for cell in line]
        if not any(cells):
            continue
        if any(cells[MAX_COLUMNS:]):
            raise Refusal(
                _("Row %(row)d has more than %(limit)d columns. Remove those you do not need.")
                % {"row": number, "limit": MAX_COLUMNS}
            )
        if count > most_rows:
            raise Refusal(
                _("The sheet has more than %(limit)s rows. Split it.") % {"limit": f"{most_rows:,}"}
            )
        count += 1
        yield number, cells[:MAX_COLUMNS]
