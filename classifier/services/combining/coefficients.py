"""A combination's final regression, term by term, as odds ratios or hazard ratios."""

import math
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from classifier.engine.stacking.nesting import Stacks
from classifier.engine.stacking.stack import Stack
from classifier.metrics import Estimate
from classifier.metrics.quantiles import Z95
from classifier.models import Combination, Part
from oralsite.translation import gettext_noop

CONSTANT = gettext_noop("It is the same in all cases.")
METHOD = "Wald, with the larger of the usual and the sandwich error"


@dataclass(frozen=True)
class Term:
    """`column` says what the `coefficient` multiplies, and `step` what the `ratio` compares."""

    part: Part
    level: str
    column: str
    step: str
    ratio: Estimate
    mean: float
    coefficient: float
    death_coefficient: float | None

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"part": self.part.field or self.part.label, "ratio": self.ratio.as_json()}


def final_stack(combination: Combination) -> Stack:
    return Stacks.from_json(combination.stored_stacks or {}).whole


def terms_in(combination: Combination) -> list[Term]:
    stack, found = final_stack(combination), list[Term]()
    cases = combination.development.rows.count()
    for part in combination.parts.all():
        for level in part.levels[1:] or [None]:
            at = len(found)
            size, column, step = _step(part, level, stack.spreads[at])
            log, half = size * stack.coefficients[at], size * Z95 * stack.errors[at]
            ratio = Estimate.around(*map(math.exp, (log, log - half, log + half)), n=cases, method=METHOD)
            dying = stack.death_coefficients[at] if stack.death_coefficients else None
            ratio = ratio if half else Estimate.undefined(CONSTANT, cases)
            found.append(
                Term(
                    part,
                    level[1] if level else "",
                    column,
                    step,
                    ratio,
                    stack.means[at],
                    stack.coefficients[at],
                    dying,
                )
            )
    return found


def _step(part: Part, level: list[str] | None, spread: float) -> tuple[float, str, str]:
    """A number's step is the power of ten nearest to its SD, such as 10 years."""
    if level:
        names = {"level": level[1], "base": part.levels[0][1]}
        return 1, _("1 for “%(level)s”, else 0") % names, _("%(level)s against %(base)s") % names
    if part.model_id and part.is_probability:
        return spread, _("log odds of its score"), _("for each SD of its log odds")
    if part.model_id:
        return spread, _("its score"), _("for each SD of its score")
    size = 10.0 ** round(math.log10(spread)) if spread else 1
    unit = _("percentage points") if part.unit == "%" else part.unit
    amount = f"{size:g} {unit}".strip()
    return size, part.unit or _("its value"), _("for each rise of %(amount)s") % {"amount": amount}
