"""The type that a column of text most likely has."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from annotations.models import FieldKind
from annotations.services.records.facts import Fact
from annotations.sheets.dates import MONTHS, Order, from_number, is_date, order_of
from annotations.sheets.fields.quantities import has_decimal_commas, unit_of
from annotations.sheets.follow_up.headers import says_date
from annotations.sheets.text import folded, tidy, words
from annotations.sheets.values import is_missing

MOST_PROPOSED_CHOICES = 12
# A type is proposed if this share of the filled cells fit it.
ENOUGH = 2 / 3
CODE = re.compile(r"0\d+")
BIRTH = re.compile(r"\b(dob|born|birth\w*|nasc\w*|nacimiento)\b(?! weight)")
MONTH_OF_YEAR = re.compile(
    rf"((0?[1-9]|1[0-2])[-/]|({'|'.join(MONTHS)})[-/. ])(19|20)\d\d|(19|20)\d\d[-/](0[1-9]|1[0-2])",
    re.IGNORECASE,
)


def propose(name: str, cells: Counter[str]) -> Fact:
    """`cells` counts the records that hold each text."""
    filled = _filled(cells)
    # “Date of death” holds dates, though most of its cells say “alive” or have lost their format.
    if _is_named_for_dates(name) and any(is_date(from_number(cell)) for cell in filled):
        return as_kind(FieldKind.DATE, name, filled)
    for fact in _candidates(name, filled):
        # A date counts though its order is still to be asked.
        if _mostly(filled, is_date if fact.kind == FieldKind.DATE else fact.fits):
            return fact
    return Fact(name, name, FieldKind.TEXT)


def as_kind(kind: FieldKind, name: str, cells: Counter[str]) -> Fact:
    """The column as a field of this type, with the unit, the choices or the notation that its cells show."""
    fact = Fact(name, name, kind)
    if kind == FieldKind.NUMBER:
        return replace(fact, unit=unit_of(name, cells), decimal_comma=has_decimal_commas(cells))
    if kind == FieldKind.DATE and (order := order_of(cells).order):
        return replace(fact, day_first=order is Order.DAY_FIRST)
    if kind == FieldKind.CHOICE:
        spellings: dict[str, str] = {}
        for cell, _count in sorted(_filled(cells).items(), key=lambda one: (-one[1], one[0])):
            spellings.setdefault(folded(cell), tidy(cell))
        return replace(fact, choices=tuple((spellings[key],) * 2 for key in sorted(spellings)))
    return fact


def asks_order(fact: Fact, cells: Counter[str]) -> bool:
    """Whether someone must still say if the day or the month comes first."""
    return fact.kind == FieldKind.DATE and fact.day_first is None and bool(order_of(cells).either)


def holds_dates(name: str, cells: Counter[str]) -> bool:
    """By a low bar, since this keeps them out of exports. The cells of a case's rows are joined by “;”."""
    filled = _filled(cells)
    firsts = [(cell.partition(";")[0], count) for cell, count in filled.items()]
    if _is_named_for_dates(name):
        return any(_tells_when(from_number(cell)) for cell, _count in firsts)
    dated = sum(count for cell, count in firsts if _tells_when(cell))
    return bool(dated) and 3 * dated >= filled.total()


def _tells_when(cell: str) -> bool:
    return is_date(cell) or bool(MONTH_OF_YEAR.fullmatch(cell))


def _is_named_for_dates(name: str) -> bool:
    return says_date(name) or bool(BIRTH.search(words(name)))


def _filled(cells: Counter[str]) -> Counter[str]:
    """A dash stands for a blank, but beside “+” it is a result."""
    signs = ("-", "−", "–", "±") if any(set(cell) == {"+"} for cell in cells) else ()
    return Counter({cell: count for cell, count in cells.items() if cell in signs or not is_missing(cell)})


def _mostly(cells: Counter[str], holds: Callable[[str], bool]) -> bool:
    return bool(cells) and sum(n for cell, n in cells.items() if holds(cell)) >= ENOUGH * cells.total()


def _candidates(name: str, cells: Counter[str]) -> Iterator[Fact]:
    yes_no, number = as_kind(FieldKind.YES_NO, name, cells), as_kind(FieldKind.NUMBER, name, cells)
    others = Counter({cell: count for cell, count in cells.items() if not yes_no.fits(cell)})
    # Beside 0 and 1, a 2 makes a number. Beside yes and no, a frequent “former” makes a choice.
    is_counted = any(number.read(cell) is not None for cell in others)
    if not is_counted and all(count == 1 or 20 * count < cells.total() for count in others.values()):
        yield yes_no
    yield as_kind(FieldKind.DATE, name, cells)
    # 03/2021 is not 3 in the unit “/2021”.
    if not any(map(CODE.fullmatch, cells)) and not _mostly(cells, _tells_when):
        yield number
    distinct = len(set(map(folded, cells)))
    if distinct <= MOST_PROPOSED_CHOICES and 2 * distinct <= cells.total():
        yield as_kind(FieldKind.CHOICE, name, cells)
