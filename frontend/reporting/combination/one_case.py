"""What drove one case's score."""

import math

from django.utils.translation import gettext as _

from classifier.engine.stacking.nesting import Scored
from classifier.engine.stacking.terms import Value
from classifier.models import Combination, CombinedCase, Part
from frontend.reporting.blocks import Block, Cell, Chart, table
from frontend.reporting.charts.ratios import factors
from frontend.reporting.numbers import digits
from raters.analysis.headline import Headline

LONGEST_PUSH = 30  # a slip such as an age of 5500 must not overflow


def drivers(combination: Combination, row: CombinedCase, scored: Scored) -> tuple[Headline, list[Block]]:
    each = zip(combination.parts.all(), row.values, scored.pushes, strict=True)
    ranked = [
        (part, value, math.exp(max(min(push, LONGEST_PUSH), -LONGEST_PUSH)))
        for part, value, push in sorted(each, key=lambda one: -abs(one[2]))
    ]
    title = _("Factor on the hazard") if combination.horizon_years else _("Factor on the odds")
    chart = factors([(part.label, factor) for part, _value, factor in ranked], title)
    rows = [
        [part.label, _shown(part, value), Cell(f"× {factor:.2f}", value=factor)]
        for part, value, factor in ranked
    ]
    note = _(
        "Against a case that is average in every part. It shows how the model reckons, not what caused the "
        "lesion."
    )
    return _sentence(combination, scored, *ranked[0]), [
        Chart("drivers", _("What raised and lowered it"), chart, note, half=True),
        table("values", _("This case's parts"), [_("Part"), _("Value"), title], rows, half=True),
    ]


def _sentence(combination: Combination, scored: Scored, part: Part, value: Value, factor: float) -> Headline:
    said = {
        "outcome": combination.side(True),
        "score": digits(scored.score),
        "typical": digits(scored.typical),
        "name": part,
        "value": _shown(part, value),
    }
    most = (
        _("“%(name)s” (%(value)s) raised it most.")
        if factor > 1
        else _("“%(name)s” (%(value)s) lowered it most.")
    )
    average = _("A case that is average in every part gets %(typical)s%%.")
    detail = f"{average} {most}" if factor != 1 else average
    return Headline(_("The model gives a chance of %(score)s%% for “%(outcome)s”.") % said, detail % said)


def _shown(part: Part, value: Value) -> str:
    if value is None:
        return _("lacking: counts as average")
    if isinstance(value, str):
        return str(dict(part.levels).get(value, value))
    return f"{value:.3g}" if part.model_id else f"{value:g} {part.unit}".strip()
