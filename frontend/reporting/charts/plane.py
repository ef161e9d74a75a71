"""Sensitivity against specificity: the plane of D, with the line on which guessing lands."""

from collections.abc import Sequence

import altair as alt
from django.utils.translation import gettext as _

from classifier.metrics import Performance
from frontend.reporting.charts.style import (
    MUTED,
    PERCENT,
    SHARE,
    SIDE,
    Spec,
    colour,
    described,
    draw_markers,
    rows,
    styled,
)
from frontend.reporting.markers import Marker


def plane(scored: Sequence[tuple[Marker, Performance]], *, legend: bool = False) -> Spec | None:
    points = [
        {"name": marker.name, "d": described(found.d, "decimal")}
        | {"se": se.value, "se_low": se.low, "se_high": se.high, "se_text": described(se)}
        | {"sp": sp.value, "sp_low": sp.low, "sp_high": sp.high, "sp_text": described(sp)}
        for marker, found in scored
        if (se := found.sensitivity).defined and (sp := found.specificity).defined
    ]
    if not points:
        return None
    markers, se_title, sp_title = [marker for marker, _found in scored], _("Sensitivity"), _("Specificity")
    x = alt.X("sp:Q", scale=SHARE, title=sp_title, axis=PERCENT)
    y = alt.Y("se:Q", scale=SHARE, title=se_title, axis=PERCENT)
    chance = alt.Chart(rows([{"sp": 0, "se": 1}, {"sp": 1, "se": 0}])).encode(x=x, y=y)
    middle = alt.Chart(rows([{"sp": 0.18, "se": 0.82}])).encode(x=x, y=y)
    each = alt.Chart(rows(points)).encode(x=x, y=y, color=colour(markers, legend=legend))
    whiskers = each.mark_rule(strokeWidth=1.5, opacity=0.35, aria=False)
    tooltip = [
        alt.Tooltip("name:N", title=_("Who")),
        alt.Tooltip("se_text:N", title=se_title),
        alt.Tooltip("sp_text:N", title=sp_title),
        alt.Tooltip("d:N", title="D"),
    ]
    layers = alt.layer(
        chance.mark_area(color=MUTED, opacity=0.07, aria=False),
        chance.mark_line(color=MUTED, strokeDash=[5, 4], strokeWidth=1, aria=False),
        middle.mark_text(text=_("guessing"), angle=45, dy=12, color=MUTED, fontSize=12, aria=False),
        draw_markers(each, markers, legend=legend).encode(tooltip=tooltip),
        whiskers.encode(x=alt.X("sp_low:Q", title=sp_title), x2="sp_high:Q"),
        whiskers.encode(y=alt.Y("se_low:Q", title=se_title), y2="se_high:Q"),
    )
    return styled(layers.properties(width=SIDE, height=SIDE))
