"""What all charts have in common."""

from collections.abc import Iterable
from typing import Any

import altair as alt

from classifier.metrics import Estimate
from frontend.reporting.markers import Marker
from frontend.reporting.numbers import Style, digits, limits

Spec = dict[str, Any]

INK, MUTED, RULE = "#1f2937", "#595f69", "#e6e7eb"
PAIR = ["#5b3a9b", "#b45309"]
SIDE = 330
SHARE = alt.Scale(domain=[0, 1], nice=False)
PERCENT = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1])


def rows(values: list[dict[str, Any]]) -> Any:
    # As a plain dict, which Altair does not walk through row by row.
    return {"values": values}


def described(figure: Estimate, style: Style = "percent") -> str:
    unit = "%" if style == "percent" else ""
    return f"{digits(figure.value, style)}{unit} ({limits(figure, style)}, n = {figure.n})"


def colour(markers: Iterable[Marker], *, legend: bool = False) -> alt.Color:
    colours = {one.name: one.colour for one in markers}
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    return alt.Color("name:N", scale=scale, legend=_legend(legend))


def draw_markers(chart: alt.Chart, markers: Iterable[Marker], *, legend: bool = False) -> alt.Chart:
    shapes = {one.name: one.shape for one in markers}
    scale = alt.Scale(domain=list(shapes), range=list(shapes.values()))
    marks = chart.mark_point(filled=True, size=230, opacity=1, stroke="white", strokeWidth=1)
    return marks.encode(shape=alt.Shape("name:N", scale=scale, legend=_legend(legend)))


def styled(chart: Any) -> Spec:
    # In one call, since each copies the whole chart.
    configured = chart.configure(
        font="system-ui, sans-serif",
        background="transparent",
        padding=8,
        view=alt.ViewConfig(stroke=None),
        header=alt.HeaderConfig(labelFontSize=13, labelFontWeight=600, labelColor=INK, title=None),
        legend=alt.LegendConfig(
            labelFontSize=12, labelColor=INK, labelLimit=240, title=None, symbolOpacity=1
        ),
        axis=alt.AxisConfig(
            gridColor=RULE,
            domainColor=RULE,
            tickColor=RULE,
            labelColor=MUTED,
            labelFontSize=12,
            titleColor=INK,
            titleFontSize=13,
            titleFontWeight=600,
            titlePadding=8,
        ),
    )
    # Checking against the schema costs more than the statistics; the tests do it instead.
    return configured.to_dict(validate=False)


def _legend(shown: bool) -> alt.Legend | None:
    return alt.Legend(title=None) if shown else None
