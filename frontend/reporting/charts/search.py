"""The histology paper's Figures 3 to 5."""

from collections.abc import Sequence

import altair as alt
from django.utils.translation import gettext as _

from classifier.services.search.report import CurvePoint, Table
from frontend.reporting.charts.style import (
    PAIR,
    PERCENT,
    SHARE,
    SIDE,
    Spec,
    colour,
    draw_markers,
    rows,
    styled,
)
from frontend.reporting.markers import Marker


def by_cost(table: Table, measure: str, title: str) -> Spec:
    costs = [_("A miss costs one false alarm"), _("A miss costs two")]
    bars = [
        {"model": row.model, "cost": cost, "mean": getattr(summary, measure).mean}
        for row in table.rows
        for cost, summary in zip(costs, (row.summary, row.cautious), strict=True)
    ]
    chart = alt.Chart(rows(bars), width=SIDE, height=34 * len(table.rows)).mark_bar()
    return styled(
        chart.encode(
            y=alt.Y("model:N", sort=None, title=None),
            yOffset=alt.YOffset("cost:N", sort=costs),
            x=alt.X("mean:Q", scale=SHARE, axis=PERCENT, title=title),
            color=alt.Color("cost:N", scale=alt.Scale(domain=costs, range=PAIR)).legend(orient="top"),
            tooltip=[alt.Tooltip("mean:Q", title=title, format=".1%")],
        )
    )


def by_patients(points: Sequence[CurvePoint], markers: Sequence[Marker]) -> Spec:
    values = [
        {"name": one.model, "patients": one.patients, "mean": mean, "low": mean - sd, "high": mean + sd}
        for one in points
        for mean, sd in [(one.summary.accuracy.mean or 0, one.summary.accuracy.sd or 0)]
    ]
    title, counts = _("Mean accuracy, ± SD"), sorted({one.patients for one in points})
    each = alt.Chart(rows(values)).encode(
        x=alt.X("patients:Q", title=_("Patients to learn from")).scale(zero=False).axis(values=counts),
        y=alt.Y("mean:Q", scale=SHARE, axis=PERCENT, title=title),
        color=colour(markers, legend=True),
    )
    spread = each.mark_rule(opacity=0.5, clip=True).encode(y=alt.Y("low:Q", title=title), y2="high:Q")
    marks = draw_markers(each, markers, legend=True).encode(
        tooltip=alt.Tooltip("mean:Q", title=title, format=".1%")
    )
    return styled(alt.layer(marks, each.mark_line(), spread).properties(width=SIDE, height=SIDE))
