"""What a result is made of. The dashboard, both reports and the downloads all draw on the same blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from annotations.sheets.writer import Cell as SheetCell
from classifier.metrics import Estimate
from frontend.reporting.charts.files import FORMATS
from frontend.reporting.glossary import TERMS
from frontend.reporting.markers import Marker
from frontend.reporting.numbers import Style, digits, limits


@dataclass(frozen=True)
class Cell:
    """`value` is what a spreadsheet gets in place of the text. `link` leads to the cases behind it."""

    text: str
    detail: str = ""
    link: str = ""
    marker: Marker | None = None
    value: Estimate | float | None = None

    @property
    def is_undefined(self) -> bool:
        return isinstance(self.value, Estimate) and not self.value.defined


def figure(found: Estimate, style: Style = "percent", link: str = "") -> Cell:
    if not found.defined:
        return Cell(_("undefined"), _(found.why), value=found)
    return Cell(
        digits(found.value, style),
        f"{_unbroken(limits(found, style))}, {_unbroken(f'n = {found.n}')}",
        link,
        value=found,
    )


def count(number: float, link: str = "") -> Cell:
    return Cell(f"{number:,}".removesuffix(".0"), link=link if number else "", value=number)


def p_value(p: float | None) -> Cell:
    return Cell("–" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}", value=p)


@dataclass(frozen=True)
class Column:
    title: str
    term: str = ""


def column(term: str, unit: str = "%") -> Column:
    return Column(f"{TERMS[term][0]}, {unit}" if unit else str(TERMS[term][0]), term)


@dataclass(frozen=True)
class Table:
    """A `folded` table starts closed on the dashboard."""

    key: str
    title: str
    columns: list[Column]
    rows: list[list[Cell]]
    note: str = ""
    folded: bool = False
    half: bool = False
    endings = ("csv", "xlsx")

    def sheet(self) -> list[list[SheetCell]]:
        """Unrounded, shares as fractions, and each estimate in columns of its own."""
        wide = [
            any(isinstance(row[at].value, Estimate) for row in self.rows) for at in range(len(self.columns))
        ]
        parts = ("", "low", "high", "n", "method, or why undefined")
        header: list[SheetCell] = [
            f"{title} {part}".strip()
            for one, is_wide in zip(self.columns, wide, strict=True)
            for title in [one.title.removesuffix(", %").removesuffix(", points")]
            for part in (parts if is_wide else parts[:1])
        ]
        return [
            header,
            *([one for pair in zip(row, wide, strict=True) for one in _spread(*pair)] for row in self.rows),
        ]


def table(
    key: str,
    title: str,
    columns: Sequence[object],
    rows: Sequence[Sequence[object]],
    note: str = "",
    **layout: bool,
) -> Table:
    """Anything but a Column or a Cell is taken as plain text."""
    return Table(
        key,
        title,
        [one if isinstance(one, Column) else Column(str(one)) for one in columns],
        [[one if isinstance(one, Cell) else Cell(str(one)) for one in row] for row in rows],
        note,
        **layout,
    )


@dataclass(frozen=True)
class Chart:
    key: str
    title: str
    spec: dict[str, Any]
    note: str = ""
    half: bool = False
    endings = FORMATS


Block = Table | Chart


def _spread(cell: Cell, wide: bool) -> list[SheetCell]:
    if isinstance(found := cell.value, Estimate):
        return [found.value, found.low, found.high, found.n, found.why or found.method]
    plain = found if found is not None else f"{cell.text} ({cell.detail})" if cell.detail else cell.text
    return [plain, *[None] * 4 * wide]


def _unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")
