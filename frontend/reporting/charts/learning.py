from typing import Any

import altair as alt
from django.utils.translation import gettext as _

from frontend.reporting.charts.style import PAIR, Spec, rows, styled


def learning_curves(points: list[dict[str, Any]], steps: str) -> Spec:
    sides = [_("Training patients"), _("Tuning patients")]
    legend = alt.Legend(orient="top", title=None, labelFontSize=12, symbolType="stroke", symbolOpacity=1)
    lines = (
        alt.Chart(rows(points), width=720, height=220)
        .mark_line(strokeWidth=1.5, opacity=0.7, point=alt.OverlayMarkDef(size=10, aria=False))
        .encode(
            x=alt.X("step:Q", title=steps).axis(tickMinStep=1),
            y=alt.Y("loss:Q", title=_("Loss")),
            color=alt.Color("patients:N", scale=alt.Scale(domain=sides, range=PAIR), legend=legend),
            strokeDash=alt.StrokeDash("patients:N", scale=alt.Scale(domain=sides), legend=legend),
            detail="fit:N",
            tooltip=[
                alt.Tooltip("fit:N", title=_("Fit")),
                alt.Tooltip("loss:Q", title=_("Loss"), format=".3f"),
            ],
        )
    )
    return styled(lines)
