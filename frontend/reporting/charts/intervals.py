"""Forest plots: a line for each rater or model."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
from django.utils.translation import gettext as _

from classifier.metrics import Estimate, Performance
from frontend.reporting.charts.style import (
    INK,
    MUTED,
    PERCENT,
    SHARE,
    SIDE,
    Spec,
    colour,
    described,
    markers,
    rows,
    styled,
)
from frontend.reporting.glossary import TERMS
from frontend.reporting.markers import Look
from frontend.reporting.numbers import Style

Scored = Sequence[tuple[Look, Performance]]


def forest(scored: Scored) -> Spec | None:
    measures = {name: str(TERMS[name][0]) for name in ("sensitivity", "specificity", "accuracy")}
    values = [
        _value(look, figure) | {"measure": title}
        for look, found in scored
        for name, title in measures.items()
        if (figure := getattr(found, name)).defined
    ]
    if not values:
        return None
    looks = [look for look, _found in scored]
    layers = _lines(looks, alt.X("low:Q", scale=SHARE, title=None, axis=PERCENT))
    panel = alt.layer(*layers, data=rows(values)).properties(width=150, height=_height(looks, SIDE))
    return styled(
        panel.facet(column=alt.Column("measure:N", sort=list(measures.values()), title=None), spacing=26)
    )


def with_intervals(
    figures: Sequence[tuple[Look, Estimate]], title: str, style: Style = "percent"
) -> Spec | None:
    """Beside a line at zero."""
    if not (values := [_value(look, figure, style) for look, figure in figures if figure.defined]):
        return None
    looks = [look for look, figure in figures if figure.defined]
    x = alt.X("low:Q", title=title).axis(format="%" if style == "percent" else "~g", tickCount=6)
    zero = alt.Chart(rows([{"low": 0}])).mark_rule(color=MUTED, strokeDash=[5, 4], aria=False).encode(x=x)
    lines = [one.properties(data=rows(values)) for one in _lines(looks, x)]
    return styled(alt.layer(zero, *lines).properties(width=SIDE + 40, height=_height(looks, 0)))


def spreads(groups: Mapping[str, Scored]) -> Spec:
    measures = {name: str(TERMS[name][0]) for name in ("accuracy", "sensitivity", "specificity", "d")}
    values = [
        _value(look, figure, "decimal" if name == "d" else "percent")
        | {"group": group, "measure": title, "place": place / max(1, len(scored) - 1)}
        for group, scored in groups.items()
        for place, (look, found) in enumerate(scored)
        for name, title in measures.items()
        if (figure := getattr(found, name)).defined
    ]
    looks = [look for scored in groups.values() for look, _found in scored]
    each = alt.Chart().encode(
        x=alt.X("group:N", sort=list(groups), title=None)
        .axis(labelAngle=0, labelColor=INK, ticks=False, labelPadding=8)
        .scale(paddingInner=0.45, paddingOuter=0.25),
        xOffset=alt.XOffset("place:Q"),
        y=alt.Y("value:Q", title=None).scale(zero=False, padding=12).axis(format=".2f", tickCount=6),
        color=colour(looks, legend=True),
        tooltip=_tooltip(),
    )
    panel = markers(each, looks, legend=True).properties(data=rows(values), width=160, height=220)
    return styled(
        panel.facet(column=alt.Column("measure:N", sort=list(measures.values()), title=None), spacing=16)
    )


def _value(look: Look, figure: Estimate, style: Style = "percent") -> dict[str, Any]:
    return {
        "name": look.name,
        "text": described(figure, style),
        "value": figure.value,
        "low": figure.low,
        "high": figure.high,
    }


def _lines(looks: Sequence[Look], x: alt.X) -> list[alt.Chart]:
    y = alt.Y("name:N", sort=[one.name for one in looks], title=None)
    axis = y.axis(ticks=False, domain=False, grid=True, labelPadding=12, labelLimit=190, labelColor=INK)
    line = alt.Chart().encode(y=axis, color=colour(looks), tooltip=_tooltip())
    bars = line.mark_rule(strokeWidth=2.5, strokeCap="round").encode(x=x, x2="high:Q")
    return [bars, markers(line, looks).encode(x="value:Q")]


def _tooltip() -> list[alt.Tooltip]:
    return [alt.Tooltip("name:N", title=_("Who")), alt.Tooltip("text:N", title=_("Result"))]


def _height(looks: Sequence[Look], wanted: int) -> int:
    return len(looks) * max(28, min(56, wanted // len(looks)))
