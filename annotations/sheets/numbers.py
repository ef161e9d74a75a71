"""Numbers as people type them: with a decimal point or comma, and perhaps a unit."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from annotations.sheets.text import folded
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

NUMBER = re.compile(r"[x×]? ?\+?(?P<number>(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?) ?(?P<unit>\D*)")
SIGNED = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,3})?", re.IGNORECASE)
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
OUTSIDE_YEARS = gettext_noop("“%(cell)s” in “%(column)s” is outside %(least)s to %(most)s years.")
OUTSIDE_MM = gettext_noop("“%(cell)s” in “%(column)s” is outside %(least)s to %(most)s mm.")
OUTSIDE_TIMES = gettext_noop("“%(cell)s” in “%(column)s” is outside %(least)s to %(most)s×.")
OUTSIDE_MICRONS = gettext_noop("“%(cell)s” in “%(column)s” is outside %(least)s to %(most)s µm.")


@dataclass(frozen=True)
class Quantity:
    """`units` gives the factor to the stored unit, which the limits are in."""

    least: float
    most: float
    outside: str  # the refusal of a value past the limits
    units: Mapping[str, float]


QUANTITIES = {
    "age": Quantity(
        0, 120, OUTSIDE_YEARS, dict.fromkeys(("", "y", "yr", "yrs", "year", "years", "anos", "años", "a"), 1)
    ),
    "size_mm": Quantity(0, 300, OUTSIDE_MM, {"": 1, "mm": 1, "cm": 10}),
    "size_cm": Quantity(0, 300, OUTSIDE_MM, {"": 10, "mm": 1, "cm": 10}),
    "magnification": Quantity(0.1, 2000, OUTSIDE_TIMES, {"": 1, "x": 1, "×": 1}),
    "microns_per_pixel": Quantity(
        0.01, 500, OUTSIDE_MICRONS, dict.fromkeys(("", "um", "μm", "um/px", "μm/px"), 1)
    ),
}


def number_in(cell: str) -> float | None:
    """35% is 0.35."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    digits = cell.removesuffix("%").rstrip()
    if not SIGNED.fullmatch(digits):
        return None
    number = float(Decimal(digits.replace(",", ".")).scaleb(-2 if cell.endswith("%") else 0))
    return number if math.isfinite(number) else None


def spelling(cell: str) -> str:
    """Equal for “Mild” and “mild”, and for “2” and “2.0”."""
    number = number_in(cell)
    return folded(unicodedata.normalize("NFKC", cell)) if number is None else f"{number:.12g}"


def read_number(field: str, column: str, cell: str) -> float:
    quantity = QUANTITIES[field]
    match = NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).lower())
    if not match or match["unit"] not in quantity.units:
        raise Refusal(
            _("“%(cell)s” in “%(column)s” is not a single number of zero or more.")
            % {"cell": cell, "column": column}
        )
    value = round(float(match["number"].replace(",", ".")) * quantity.units[match["unit"]], 9)
    if THOUSANDS.fullmatch(match["number"]) and value * 1000 <= quantity.most:
        raise Refusal(
            _("“%(cell)s” in “%(column)s” could be %(small)s or %(large)s. Write one of these.")
            % {"cell": cell, "column": column, "small": f"{value:g}", "large": f"{value * 1000:g}"}
        )
    if not quantity.least <= value <= quantity.most:
        raise Refusal(
            _(quantity.outside)
            % {"cell": cell, "column": column, "least": f"{quantity.least:g}", "most": f"{quantity.most:g}"}
        )
    return value
