"""A number in the unit of its field. Here 12% is 12, since the unit is the per cent."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

AMOUNT = re.compile(
    r"(?P<number>[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,3})?|[-+]?\d{1,3}(,\d{3})+\.\d+|[-+]?\d{1,3}(\.\d{3})+,\d+)"
    r" ?(?P<unit>[^\d\s.,+?<>-][^\s?]*( \D+)?)?",
    re.IGNORECASE | re.ASCII,
)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
UNIT_IN_HEADER = re.compile(r"[(\[]\s*([^()\[\]]{1,20}?)\s*[)\]]\s*$|(%)")
LONGEST = 60


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").strip()


def _amount(cell: str) -> re.Match[str] | None:
    return AMOUNT.fullmatch(_plain(cell)) if len(cell) <= LONGEST else None


def quantity_in(cell: str, unit: str, *, decimal_comma: bool = False) -> float | None:
    """None for another unit, and for what may be thousands: “1,250”, or among decimal commas “1.250”."""
    found = _amount(cell)
    if not found or (found["unit"] and not _same_unit(found["unit"], unit)):
        return None
    digits = found["number"]
    if GROUPED.fullmatch(digits) and ("," in digits) != decimal_comma:
        return None
    if "," in digits and "." in digits:
        digits = digits.replace(min(",.", key=digits.index), "")
    number = float(digits.replace(",", "."))
    return number + 0.0 if math.isfinite(number) else None


def _same_unit(first: str, second: str) -> bool:
    first, second = (_plain(one).casefold().rstrip(".").removesuffix("s") for one in (first, second))
    return first == second


def has_decimal_commas(cells: Iterable[str]) -> bool:
    numbers = (found["number"] for found in map(_amount, cells) if found)
    return any(one.rfind(",") > one.rfind(".") and not GROUPED.fullmatch(one) for one in numbers)


def unit_of(header: str, cells: Iterable[str]) -> str:
    """The header's, or else the commonest among the cells. A lone “2a” among numbers brings no unit."""
    if stated := UNIT_IN_HEADER.search(header):
        return stated[1] or stated[2]
    units = Counter(found["unit"] or "" for found in map(_amount, cells) if found)
    for unit, count in units.most_common():
        if unit == "%" or (unit and (len(unit) > 1 or 2 * count > units.total())):
            return unit[:20]
    return ""


def number_text(number: float, *, decimal_comma: bool = False) -> str:
    """Among decimal commas, a further zero keeps 1.125 from looking like thousands."""
    text = f"{number:.15g}"
    return f"{text}0" if decimal_comma and GROUPED.fullmatch(text) else text
