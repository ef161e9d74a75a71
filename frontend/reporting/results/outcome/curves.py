"""The risk over time by grade: drawn for two graders, and at the horizon for all."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from frontend.reporting.blocks import Block, Chart, table
from frontend.reporting.charts.risk import Line, grade_colour
from frontend.reporting.results.outcome.view import OutcomeView
from raters.stats.outcome.graders import Who


def blocks(view: OutcomeView) -> Iterator[Block]:
    cohort = view.cohort
    curves = {who: cohort.curves(who) for who in cohort.graders}
    shown = [curve for who in view.drawn for curve in curves[who].values()]
    for key, who in zip(("curves", "curves-beside"), view.drawn, strict=False):
        names = cohort.graders[who].names
        lines = [Line(names[at], grade_colour(at, len(names)), one) for at, one in curves[who].items()]
        title = _("Risk over time: %(name)s") % {"name": view.name(who)}
        note = view.chart_note(cohort.log_rank_of(who))
        yield Chart(key, title, view.chart(lines, shown), note, half=len(view.drawn) > 1)

    def rows(graders: list[Who]) -> list[list[object]]:
        return [
            [view.who(who), cohort.graders[who].names[at], *view.counted(one, grader=who, group=at)]
            for who in graders
            for at, one in curves[who].items()
        ]

    columns = [_("Rater or model"), _("Grade or call"), *view.count_columns]
    yield table("risks", _("Risk by grade"), columns, rows(view.drawn))
    if others := rows([who for who in curves if who not in view.drawn]):
        yield table("risks-others", _("Risk by grade, for the others"), columns, others, folded=True)
