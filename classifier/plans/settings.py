"""What a plan says about each of its settings. Commands, forms and stored plans are built from this."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeVar

from classifier.plans.errors import PlanError

Value = TypeVar("Value")


@dataclass(frozen=True, kw_only=True)
class Setting:
    default: Any
    what: str  # as a message names it: "the ... must be"
    limits: tuple[float, float] | None = None
    parse: Callable[[str], Any] | None = None
    applies: Callable[[Any], bool] = lambda plan: True

    def read(self, given: Any) -> Any:
        """A value as a form, a command or a stored plan gives it."""
        if self.parse:
            return self.parse(str(given))
        if isinstance(self.default, StrEnum):
            return self._choice(given)
        if isinstance(self.default, tuple):
            return tuple(sorted(set(given)))
        if self.limits:
            return self._number(given, *self.limits)
        return given

    def write(self, value: Any) -> Any:
        if self.parse or isinstance(value, StrEnum):
            return str(value)
        return list(value) if isinstance(value, tuple) else value

    def _choice(self, given: str) -> StrEnum:
        choices: type[StrEnum] = type(self.default)
        try:
            return choices(given)
        except ValueError:
            known = ", ".join(choices)
            raise PlanError(f"The {self.what} '{given}' is not available. Choose from: {known}.") from None

    def _number(self, given: Any, low: float, high: float) -> float:
        whole = isinstance(self.default, int)
        if type(given) not in ((int,) if whole else (int, float)) or not low <= given <= high:
            kind = "a whole number" if whole else "a number"
            raise PlanError(f"The {self.what} must be {kind} from {low} to {high}, not {given!r}.")
        return given if whole else float(given)


def setting(default: Value, what: str, *limits: float, **facts: Any) -> Value:
    """A field of `Plan`."""
    bounds = (limits[0], limits[1]) if limits else None
    described = Setting(default=default, what=what, limits=bounds, **facts)
    return field(default=default, metadata={"setting": described})
