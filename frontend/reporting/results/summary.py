"""Each rater, each model and the consensus against the standard: the histology paper's Table 8."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from classifier.metrics import D_CHANCE_BAND
from frontend.reporting.blocks import Block, Cell, Chart, Column, column, count, figure, table
from frontend.reporting.charts.intervals import forest
from frontend.reporting.charts.plane import plane
from frontend.reporting.results.analysis import Analysis, reasons
from raters.stats.scoreboard import Scored, score_adjudicated, score_majority

# Each measure, and the cases that it rests on.
BEHIND = {
    "sensitivity": "positives",
    "specificity": "negatives",
    "accuracy": "scored",
    "ppv": "called_positive",
    "npv": "called_negative",
    "f1": "scored",
    "auc": "scored",
    "d": "scored",
}
DECIMAL = ("f1", "auc", "d")


def blocks(analysis: Analysis) -> Iterator[Block]:
    if not analysis.has_standard or not analysis.rows:
        return
    against = _("Against %(standard)s") % {"standard": analysis.standard_name}
    if spec := forest(analysis.scored):
        yield Chart(
            "forest", against, spec, _("Further right is better. Each line is a 95% interval."), half=True
        )
    if spec := plane(analysis.scored, legend=True):
        note = _(
            "Top right is perfect. Guessing lands on the dashed line, where D is %(low).2f to %(high).2f."
        )
        yield Chart(
            "plane",
            _("The plane of D"),
            spec,
            note % dict(zip(("low", "high"), D_CHANCE_BAND, strict=True)),
            half=True,
        )
    yield from _tables(analysis)


def _tables(analysis: Analysis) -> Iterator[Block]:
    everyone: list[tuple[Cell, object, Scored]] = [
        (analysis.who(row), row, one) for row, one in analysis.scores.items()
    ]
    for key, name, found in (
        ("majority", _("Raters' majority"), score_majority(analysis.panel)),
        ("adjudicated", _("The study's consensus"), score_adjudicated(analysis.panel)),
    ):
        if found:
            everyone.append((analysis.group(name), key, found))

    truth = analysis.panel.truth()
    note = _(
        "Under each figure are its 95%% interval and its number of cases. %(mapping)s Predictive values hold "
        "at this study's prevalence of %(prevalence).1f%%. A rater's AUC comes from their grades. Guessing "
        "scores a D of 0.71 to 0.75."
    ) % {"mapping": analysis.mapping, "prevalence": 100 * truth[truth >= 0].mean()}
    if len({one.performance.counts.n for one in analysis.scores.values()}) > 1:
        note += " " + _("The rows rest on different cases, so compare them through the paired comparisons.")
    yield table(
        "performance",
        _("Raters, models and consensus"),
        [_("Rater or model"), *(column(name, "" if name in DECIMAL else "%") for name in BEHIND)],
        [
            [who]
            + [
                figure(
                    getattr(one.performance, name),
                    "decimal" if name in DECIMAL else "percent",
                    analysis.link(who=key, show=show),
                )
                for name, show in BEHIND.items()
            ]
            for who, key, one in everyone
        ],
        note,
    )
    outcomes = {"tp": _("True positive"), "fn": _("Missed"), "tn": _("True negative"), "fp": _("False alarm")}
    yield table(
        "counts",
        _("The counts behind them"),
        [_("Rater or model"), *outcomes.values(), _("Left out"), Column(_("Why"))],
        [
            [
                who,
                *(
                    count(getattr(one.performance.counts, name), analysis.link(who=key, show=name))
                    for name in outcomes
                ),
                count(one.left_out.total, analysis.link(who=key, show="left_out")),
                reasons(one.left_out),
            ]
            for who, key, one in everyone
        ],
        _("A model is scored only on patients that it never saw in training or tuning.")
        if analysis.models
        else "",
    )
