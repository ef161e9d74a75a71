"""Is a model worth using: its baselines, its calibration, and the net benefit of acting on it."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from frontend.reporting.blocks import Block, Cell, Chart, Column, column, figure, table
from frontend.reporting.charts.curves import decision_curves
from frontend.reporting.markers import plain_marker
from frontend.reporting.results.dashboard import Dashboard
from raters.analysis.baselines import baselines
from raters.analysis.cases import Outcome
from raters.stats.scoreboard import regular_raters
from raters.stats.usefulness import calibration, calling_all_positive, decision_curve

TABLED_THRESHOLDS = (0.1, 0.2, 0.3, 0.5)


def baseline_blocks(dashboard: Dashboard) -> Iterator[Block]:
    rows = [
        [
            dashboard.who(row),
            learner.label,
            *(
                figure(each, link=link)
                for each in (one.model.balanced_accuracy, one.alone.balanced_accuracy, one.advantage)
            ),
            figure(one.alone.auc, "decimal", link),
        ]
        for row, found in baselines(dashboard.analysis).items()
        for link in [dashboard.link(who=row, show=Outcome.SCORED)]
        for learner, one in found.items()
    ]
    if rows:
        columns = [
            _("Model"),
            Column(_("Baseline"), "colour_baseline"),
            Column(_("The model, %"), "balanced_accuracy"),
            _("The baseline, %"),
            Column(_("Difference, points"), "paired_difference"),
            _("The baseline's AUC"),
        ]
        note = _(
            "Balanced accuracy on the same cases. A baseline sees no detail of the tissue, so a model that "
            "does not beat it may have learnt a short cut."
        )
        yield table("baselines", _("Models beside their baselines"), columns, rows, note)


def calibration_blocks(dashboard: Dashboard) -> Iterator[Block]:
    analysis = dashboard.analysis
    rows = [
        [
            dashboard.who(row),
            Cell(f"{threshold:.3g}", value=threshold) if analysis.panel.has_scores(row) else Cell("–"),
            figure(found.brier, "fine", link),
            *(figure(one, "decimal", link) for one in (found.calibration_slope, found.calibration_intercept)),
        ]
        for row in analysis.models
        for found in [calibration(analysis.panel, row)]
        for threshold in [analysis.ratings.thresholds[analysis.panel.names[row]]]
        for link in [dashboard.link(who=row, show=Outcome.SCORED)]
    ]
    if rows:
        terms = ("brier", "calibration_slope", "calibration_intercept")
        columns = [_("Model"), _("Threshold"), *(column(one, "") for one in terms)]
        yield table("brier", _("Thresholds and calibration"), columns, rows)


def decision_blocks(dashboard: Dashboard) -> Iterator[Block]:
    analysis, everyone = dashboard.analysis, plain_marker(_("Call all positive"))
    curves = {
        row: decision_curve(analysis.panel, row) for row in regular_raters(analysis.panel) + analysis.models
    }
    all_positive = calling_all_positive(analysis.panel)
    lines = [*((dashboard.markers[row], one) for row, one in curves.items()), (everyone, all_positive)]
    if not (spec := decision_curves(lines)):
        return
    note = _(
        "The threshold is the chance of disease from which you would act. The highest line there does most "
        "good, and calling all negative scores 0. All lines are for this study's share of positives."
    )
    yield Chart("decision", _("Decision curve"), spec, note)
    rows = [
        [who, *(figure(curve[one], link=link) for one in TABLED_THRESHOLDS)]
        for who, curve, link in (
            *(
                (dashboard.who(row), one, dashboard.link(who=row, show=Outcome.SCORED))
                for row, one in curves.items()
            ),
            (Cell(everyone.name, marker=everyone), all_positive, dashboard.link()),
        )
    ]
    titles = [_("At %(percent)d%%") % {"percent": round(100 * one)} for one in TABLED_THRESHOLDS]
    columns = [_("Rater or model"), *(Column(title, "net_benefit") for title in titles)]
    yield table("net-benefit", _("Net benefit in 100 cases, by threshold"), columns, rows, folded=True)
