"""A number with its n and its interval, or the reason why there is none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Estimate:
    """A value with its two-sided 95% interval, from `n` units. `method` names how the interval was made.

    `why` is stored, so it is a `gettext_noop` sentence without placeholders, translated where it is shown.
    `se` is the usual standard error, where there is one. The interval may be wider than it implies.
    """

    value: float | None
    low: float | None
    high: float | None
    n: int
    why: str = ""
    method: str = ""
    se: float | None = field(default=None, compare=False)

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
    def around(
        cls, value: float, low: float, high: float, *, n: int, method: str, se: float | None = None
    ) -> Self:
        """Stretch the interval to hold the value, which rounding or a skewed bootstrap can leave outside."""
        return cls(float(value), float(min(low, value)), float(max(high, value)), int(n), "", method, se)

    @property
    def defined(self) -> bool:
        return self.value is not None

    @property
    def numbers(self) -> tuple[float, float, float]:
        """The value, the lower limit and the upper limit of an estimate that is defined."""
        if self.value is None or self.low is None or self.high is None:
            raise ValueError(self.why)
        return self.value, self.low, self.high

    def as_json(self) -> dict[str, Any]:
        if not self.defined:
            return {"value": None, "ci95": None, "n": self.n, "why": self.why}
        found = {"value": self.value, "ci95": [self.low, self.high], "n": self.n, "method": self.method}
        return found if self.se is None else found | {"se": self.se}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        if data["value"] is None:
            return cls.undefined(data["why"], data["n"])
        low, high = data["ci95"]
        return cls(data["value"], low, high, data["n"], method=data.get("method", ""), se=data.get("se"))
