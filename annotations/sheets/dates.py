"""Dates as people and spreadsheets write them. Whether 3/4/2019 is in March or in April is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from functools import lru_cache

from annotations.sheets.text import words
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MONTH_NAMES = (
    "january janeiro enero",
    "february fevereiro febrero",
    "march marco marzo",
    "april abril",
    "may maio mayo",
    "june junho junio",
    "july julho julio",
    "august agosto",
    "september setembro septiembre setiembre",
    "october outubro octubre",
    "november novembro noviembre",
    "december dezembro diciembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, None)
}
CLOCK = re.compile(
    r"(,? |T)\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]\.? ?m\.?)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)?$", re.IGNORECASE
)
NUMERIC = re.compile(r"(\d{1,4})\.?\s?[-/. –]\s?(\d{1,2})\.?\s?[-/. –]\s?(\d{1,4})\.?")
# Weekdays and the small words between the parts. “Mar” is March, though it is also Tuesday in Spanish.
FILLER = re.compile(
    r"de|del|of|st|nd|rd|th|o|feira|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
    r"|segunda|terca|quarta|quinta|sexta|sabado|domingo|lunes|martes|miercoles|jueves|viernes"
)
PART = re.compile(r"\d+|[a-z]+")
# Within other words. A short year counts only after slashes, since 1.2.10 may be a code.
MENTION = re.compile(
    r"(?<!\d)(?=(?P<figures>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
    r"|\d\d?(st|nd|rd|th)?[-/. ]?(de |of )?[^\W\d_]{3,10}[-/., ]{0,2}(de )?(\d{4}|(?<=[-/])\d\d))(?!\d))"
    r"|\b(?=(?P<month>[^\W\d_]{3,10}\.? \d\d?(st|nd|rd|th)?,? \d{4})(?!\d))",
    re.IGNORECASE,
)
SERIAL = re.compile(r"[1-5]\d{4}([.,]\d+)?")
SERIAL_EPOCH = date(1899, 12, 30)
YEARS = range(1900, 2101)
LONGEST = 60


class Order(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@dataclass(frozen=True)
class OrderFound:
    """The first cell that can only be day-first, can only be month-first, and gives two different dates."""

    day_first: str = ""
    month_first: str = ""
    either: str = ""

    @property
    def is_contradictory(self) -> bool:
        return bool(self.day_first and self.month_first)

    @property
    def is_ambiguous(self) -> bool:
        return bool(self.either) and not (self.day_first or self.month_first)

    @property
    def order(self) -> Order | None:
        """None where the cells do not say, or need none, as with ISO dates."""
        if self.is_contradictory:
            return None
        return Order.DAY_FIRST if self.day_first else Order.MONTH_FIRST if self.month_first else None


def order_of(cells: Iterable[str]) -> OrderFound:
    """Cells that are no dates have no say."""
    found: dict[str, str] = {}
    for cell in cells:
        day_first, month_first = readings(cell)
        if day_first != month_first:
            kind = "either" if day_first and month_first else "day_first" if day_first else "month_first"
            found.setdefault(kind, cell)
    return OrderFound(**found)


def is_date(cell: str) -> bool:
    return any(readings(cell))


def mentions_date(text: str) -> bool:
    """As “excised on 25/03/2020” does."""
    parts = (found["figures"] or found["month"] for found in MENTION.finditer(text))
    return is_date(text) or any(map(is_date, parts))


def read_date(cell: str, order: Order | None = None) -> date:
    """Without an `order`, a cell that can be read in only one way is read in that way."""
    day_first, month_first = readings(cell)
    if order is None and day_first and month_first and day_first != month_first:
        raise Refusal(
            _("“%(cell)s” could be %(first)s or %(second)s. Write one of these.")
            % {"cell": cell, "first": day_first, "second": month_first}
        )
    by_order = {Order.DAY_FIRST: day_first, Order.MONTH_FIRST: month_first, None: day_first or month_first}
    if found := by_order[order]:
        return found
    if day_first:
        raise Refusal(_("“%(cell)s” has its day first, but the dates are month-first.") % {"cell": cell})
    if month_first:
        raise Refusal(_("“%(cell)s” has its month first, but the dates are day-first.") % {"cell": cell})
    raise Refusal(_("“%(cell)s” is not a date with a day, a month and a year.") % {"cell": cell[:LONGEST]})


def from_number(cell: str) -> str:
    """43558 (a date cell that lost its format) and 20190403 as ISO. Only for a column known to hold dates."""
    if SERIAL.fullmatch(cell):
        return str(SERIAL_EPOCH + timedelta(int(cell[:5])))
    found = _date(cell[:4], cell[4:6], cell[6:]) if len(cell) == 8 and cell.isdecimal() else None
    return str(found or cell)


def readings(cell: str) -> tuple[date | None, date | None]:
    """The date if the day comes first, and if the month does. ISO and a named month give the same twice."""
    return _readings(cell.strip()) if len(cell) <= LONGEST else (None, None)


@lru_cache(maxsize=2**16)
def _readings(cell: str) -> tuple[date | None, date | None]:
    cell = CLOCK.sub("", cell)
    if not (numeric := NUMERIC.fullmatch(cell)):
        return (found := _with_named_month(cell)), found
    first, second, third = numeric.groups()
    if len(first) == 4:
        return (found := _date(first, second, third)), found
    return _date(third, second, first), _date(third, first, second)


def _with_named_month(cell: str) -> date | None:
    parts = [part for part in PART.findall(words(cell)) if not FILLER.fullmatch(part)]
    numbers = [part for part in parts if part.isdecimal()]
    months = [MONTHS[part] for part in parts if part in MONTHS]
    if (len(parts), len(numbers), len(months)) != (3, 2, 1) or re.search("[?<>~]", cell):
        return None
    year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
    return _date(year, str(months[0]), day)


def _date(year: str, month: str, day: str) -> date | None:
    number = int(year)
    if len(year) == 2:
        # Records are of the past: 98 is 1998.
        number += 2000 if 2000 + number <= datetime.now(UTC).year + 1 else 1900
    if number in YEARS and len(day) <= 2:
        with suppress(ValueError):
            return date(number, int(month), int(day))
    return None
