"""Numbers as people type them: with a decimal point or comma, and perhaps a unit."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from oralsite.refusal import Refusal

NUMBER = re.compile(r"[x×]? ?\+?(?P<number>(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?) ?(?P<unit>\D*)")
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Quantity:
    """`units` gives the factor to the stored unit, which the limits are in."""

    least: float
    most: float
    unit: str
    units: Mapping[str, float]


QUANTITIES = {
    "age": Quantity(0, 120, " years", dict.fromkeys(("", "y", "yr", "yrs", "year", "years", "anos"), 1)),
    "size_mm": Quantity(0, 300, " mm", {"": 1, "mm": 1, "cm": 10}),
    "size_cm": Quantity(0, 300, " mm", {"": 10, "mm": 1, "cm": 10}),
    "magnification": Quantity(0.1, 2000, "×", {"": 1, "x": 1, "×": 1}),
    "microns_per_pixel": Quantity(0.01, 500, " µm", dict.fromkeys(("", "um", "μm", "um/px", "μm/px"), 1)),
}


def read_number(field: str, column: str, cell: str) -> float:
    quantity = QUANTITIES[field]
    match = NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).lower())
    if not match or match["unit"] not in quantity.units:
        raise Refusal(f"“{cell}” in “{column}” is not a single number of zero or more.")
    value = round(float(match["number"].replace(",", ".")) * quantity.units[match["unit"]], 9)
    if THOUSANDS.fullmatch(match["number"]) and value * 1000 <= quantity.most:
        raise Refusal(f"“{cell}” in “{column}” could be {value:g} or {value * 1000:g}. Write one of these.")
    if not quantity.least <= value <= quantity.most:
        raise Refusal(
            f"“{cell}” in “{column}” is outside {quantity.least:g} to {quantity.most:g}{quantity.unit}."
        )
    return value
