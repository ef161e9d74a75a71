import altair as alt
from django.utils.translation import gettext as _

from classifier.metrics import Estimate
from frontend.reporting.charts.style import PAIR, SHARE, Spec, described, rows, styled


def teaching_curve(curve: list[tuple[int, Estimate]]) -> Spec:
    points = [
        {
            "images": images,
            "dice": one.value,
            "low": one.low,
            "high": one.high,
            "text": described(one, "decimal"),
        }
        for images, one in curve
    ]
    across = alt.X("images:Q", title=_("Images that taught it")).axis(tickMinStep=1, format="d")
    base = alt.Chart(rows(points), width=400, height=220).encode(x=across)
    title = _("Dice on held-out patients")
    band = base.mark_area(color=PAIR[0], opacity=0.15).encode(y=alt.Y("low:Q", title=title), y2="high:Q")
    line = base.mark_line(color=PAIR[0], point=alt.OverlayMarkDef(color=PAIR[0], size=60)).encode(
        y=alt.Y("dice:Q", title=title, scale=SHARE), tooltip=alt.Tooltip("text:N", title=title)
    )
    return styled(band + line)
