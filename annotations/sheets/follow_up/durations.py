"""Lengths of time as people type them: “18”, “1,5 anos”, “2y 3m”. The unit is never guessed."""

import re
import unicodedata
from collections.abc import Iterable

from annotations.sheets.follow_up.course import DAYS_IN, DAYS_PER_YEAR, LONGEST_YEARS
from annotations.sheets.numbers import THOUSANDS
from annotations.sheets.text import words
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

SPELLINGS = {
    "days": "d day days dia dias",
    "weeks": "w wk wks week weeks semana semanas",
    "months": "m mo mos mon mth mths month months mes meses",
    "years": "y yr yrs year years a ano anos",
}
UNITS = {spelling: unit for unit, spellings in SPELLINGS.items() for spelling in spellings.split()}
NUMBER = r"\d+(?:[.,]\d+)?|[.,]\d+"
TERM = re.compile(rf"({NUMBER}) ?([^\W\d]+)\.?(?:,? (?:and |e |y )?|(?=\d)|$)")
BARE = re.compile(rf"[-+]?(?:{NUMBER})(?:[eE][-+]?\d\d?)?")
GROUPED = re.compile(r"(?<![\d.,])([1-9]\d?) (\d{3})(?!\d)")
LONGEST = 60


class NeedsUnit(Refusal):
    pass


def unit_in(header: str) -> str:
    """Blank unless it states exactly one. “Y” and “a” are Spanish and Portuguese words too."""
    said = words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)).split()
    units = {UNITS[word] for word in said if word in UNITS and (len(word) > 1 or word == said[-1])}
    return units.pop() if len(units) == 1 else ""


def is_duration(cell: str) -> bool:
    return bool(_terms(cell))


def decimal_marks(cells: Iterable[str]) -> str:
    """The marks that some cell of a column shows to be decimal."""
    numbers = (number for cell in cells for number, _unit in _terms(cell) if not _may_be_thousands(number))
    return "".join({mark for number in numbers for mark in ".," if mark in number})


def read_days(cell: str, unit: str, marks: str = "") -> float:
    """`unit` is that of a bare number."""
    if not (terms := _terms(cell)):
        raise Refusal(_("“%(cell)s” is not a length of time.") % {"cell": cell[:LONGEST]})
    if not (unit or terms[0][1]):
        raise NeedsUnit(_("Say whether “%(cell)s” is in days, months or years.") % {"cell": cell})
    total = 0.0
    for number, own in terms:
        value, factor = float(number.replace(",", ".")), DAYS_IN[own or unit]
        if _may_be_thousands(number, factor) and number[-4] not in marks:
            if factor != 1:
                raise Refusal(
                    _("“%(cell)s” could be %(small)s or %(large)s. Write one of these.")
                    % {"cell": cell, "small": f"{value:.4f}", "large": f"{value * 1000:g}"}
                )
            value = round(value * 1000)  # nobody counts thousandths of a day
        total += value * factor
    return total


def _may_be_thousands(number: str, factor: float = 1) -> bool:
    is_grouped = bool(THOUSANDS.fullmatch(number))
    return is_grouped and int(re.sub("[.,]", "", number)) * factor <= LONGEST_YEARS * DAYS_PER_YEAR


def _terms(cell: str) -> list[tuple[str, str]]:
    if len(cell) > LONGEST:
        return []
    cell = GROUPED.sub(r"\1\2", unicodedata.normalize("NFKC", cell).replace("−", "-").strip())
    if BARE.fullmatch(cell):
        return [(cell, "")]
    terms = [(number, UNITS.get(words(unit), "")) for number, unit in TERM.findall(cell)]
    units = {unit for _number, unit in terms} - {""}
    return terms if len(units) == len(terms) and not TERM.sub("", cell) else []
