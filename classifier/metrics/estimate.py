"""A number with its n and its interval, or the reason why there is none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Estimate:
    """A value with its two-sided 95% interval, from `n` units. `method` names how the interval was made.

    `why` is stored, so it is a `gettext_noop` sentence without placeholders, translated where it is shown.
    """

    value: float | None
    low: float | None
    high: float | None
    n: int
    why: str = ""
    method: str = ""

    def __post_init__(self) -> None:
        numbers = (self.low, self.value, self.high)
        if self.why:
            if numbers != (None, None, None):
                raise ValueError("An undefined estimate has no value and no interval.")
            return
        finite = [number for number in numbers if number is not None and math.isfinite(number)]
        if len(finite) < len(numbers) or finite != sorted(finite):
            raise ValueError(f"An estimate needs a finite value inside its interval, or a reason: {numbers}.")

    @classmethod
    def undefined(cls, why: str, n: int = 0) -> Self:
        return cls(None, None, None, n, why)

    @classmethod
    def around(cls, value: float, low: float, high: float, *, n: int, method: str) -> Self:
        """Stretch the interval to hold the value, which rounding or a skewed bootstrap can leave outside."""
        return cls(float(value), float(min(low, value)), float(max(high, value)), int(n), method=method)

    @property
    def defined(self) -> bool:
        return self.value is not None

    def as_json(self) -> dict[str, Any]:
        if not self.defined:
            return {"value": None, "ci95": None, "n": self.n, "why": self.why}
        return {"value": self.value, "ci95": [self.low, self.high], "n": self.n, "method": self.method}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        if data["value"] is None:
            return cls.undefined(data["why"], data["n"])
        low, high = data["ci95"]
        return cls(data["value"], low, high, data["n"], method=data.get("method", ""))
