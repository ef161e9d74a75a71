"""What a plan says about each of its settings. Commands, forms and stored plans are built from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, TypeVar

from classifier.plans.errors import PlanError
from oralsite.translation import gettext as _

Value = TypeVar("Value")


@dataclass(frozen=True, kw_only=True)
class Setting:
    """A stored plan never takes `default`, which is free to change. `unused` and `before` never change."""

    default: Any
    label: str  # in English: pass it through gettext to show it
    help_text: str  # for --help and the API's schema: "the ..."
    limits: tuple[float, float] | None = None
    parse: Callable[[str], Any] | None = None
    applies: Callable[[Any], bool] | None = None  # to every plan, if None
    # Its value in a plan to which it does not apply. Such a plan does not store it, but code may read it.
    unused: Any = None
    # The value that reproduces what plans did before it was added, or before it came to apply to them.
    # Where that differed among them, a function of the stored plan.
    before: Any = None
    offered: bool = True  # in forms, commands and routes. Otherwise it only records what a release did.

    def __post_init__(self) -> None:
        if self.applies and self.unused is None:
            raise TypeError(f"'{self.label}' does not apply to every plan, so it needs an `unused` value.")

    def applies_to(self, plan: Any) -> bool:
        return self.applies is None or self.applies(plan)

    def left_out_of(self, stored: Mapping[str, Any]) -> Any:
        """Its value in a stored plan that does not name it, or None if every plan does."""
        if self.before is None:
            return self.unused
        return self.before(stored) if callable(self.before) else self.before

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
            raise PlanError(
                _("%(label)s: '%(given)s' is not available. Choose from: %(choices)s.")
                % {"label": _(self.label), "given": given, "choices": ", ".join(choices)}
            ) from None

    def _number(self, given: Any, low: float, high: float) -> float:
        whole = isinstance(self.default, int)
        if type(given) not in ((int,) if whole else (int, float)) or not low <= given <= high:
            message = (
                _("%(label)s: give a whole number from %(low)s to %(high)s, not %(given)s.")
                if whole
                else _("%(label)s: give a number from %(low)s to %(high)s, not %(given)s.")
            )
            raise PlanError(
                message % {"label": _(self.label), "low": low, "high": high, "given": repr(given)}
            )
        return given if whole else float(given)


def setting(default: Value, label: str, *limits: float, help_text: str = "", **facts: Any) -> Value:
    """A field of `Plan` or `Design`. A new one needs `before`, and so does one whose `applies` widens."""
    bounds = (limits[0], limits[1]) if limits else None
    help_text = help_text or label[0].lower() + label[1:]
    described = Setting(default=default, label=label, help_text=help_text, limits=bounds, **facts)
    return field(default=default, metadata={"setting": described})


def settings_of(owner: type) -> dict[str, Setting]:
    return {one.name: one.metadata["setting"] for one in fields(owner) if "setting" in one.metadata}
