"""Does a model differ from the panel, does its help change the panel, and do any two differ?"""

from collections.abc import Iterable, Iterator
from itertools import combinations

from django.utils.translation import gettext as _

from frontend.reporting.blocks import Block, Chart, Column, column, count, figure, p_value, table
from frontend.reporting.charts.intervals import with_intervals
from frontend.reporting.numbers import Style
from frontend.reporting.results.analysis import Analysis, reasons
from frontend.reporting.study_design import measure_name
from raters.stats import AIDED, jackknife, pairs, variability
from raters.stats.agreement import change_in_agreement
from raters.stats.multi_reader import (
    FEWEST_DISAGREEING,
    FEWEST_PATIENTS,
    Contrast,
    between_conditions,
    model_against_panel,
)
from raters.stats.scoreboard import score

MOST_FOR_ALL_PAIRS = 12
BEHIND = {"sensitivity": "positives", "specificity": "negatives"}


def blocks(analysis: Analysis) -> Iterator[Block]:
    if analysis.has_standard:
        yield from _against_panel(analysis)
    yield from _aided(analysis)
    if analysis.has_standard and len(analysis.rows) > 1:
        yield from _pairs(analysis)


def _against_panel(analysis: Analysis) -> Iterator[Block]:
    if not analysis.models or not analysis.panel.humans:
        return
    found = {
        (row, one): model_against_panel(analysis.panel, row, one)
        for row in analysis.models
        for one in jackknife.MEASURES
    }
    measure = analysis.study.measure
    title = _("Model less raters: %(measure)s") % {"measure": measure_name(measure)}
    if spec := with_intervals(
        [(analysis.markers[row], found[row, measure].difference) for row in analysis.models],
        title,
        _style(measure),
    ):
        yield Chart(
            "model-less-panel",
            _("Each model against the panel"),
            spec,
            _("A 95% interval that crosses the line cannot tell which is better."),
        )
    yield table(
        "panel",
        _("Models against the panel, in figures"),
        [
            _("Model"),
            _("Measure"),
            _("The model"),
            _("Raters’ mean"),
            Column(_("Difference"), "multi_reader"),
            "p",
        ],
        [
            [
                analysis.who(row),
                *_contrast(one, contrast, analysis.link(who=row, show=BEHIND.get(one, "scored"))),
            ]
            for (row, one), contrast in found.items()
        ],
        _(
            "The model meets each rater on the cases that both assessed. These p-values are not corrected "
            "for their number."
        )
        + _why_no_p(found.values()),
    )


def _aided(analysis: Analysis) -> Iterator[Block]:
    for aided, unaided in analysis.ratings.table.contrasts():
        if aided.condition != AIDED:
            continue
        after, before = analysis.panel_for(aided), analysis.panel_for(unaided)
        link = analysis.link(round=f"{aided.round}-{AIDED}")
        rows: list[list[object]] = []
        found = {}
        if analysis.has_standard:
            found = {one: between_conditions(after, before, one) for one in jackknife.MEASURES}
            rows += [_contrast(one, contrast, link) for one, contrast in found.items()]
            group = [
                [score(panel, row).performance for row in after.humans if row in before.humans]
                for panel in (after, before)
            ]
            rows.append(
                [
                    _("SD of accuracy between raters, %"),
                    *(figure(variability.spread(one, "accuracy").sd, link=link) for one in group),
                    "–",
                    "–",
                ]
            )
        kappas = {_("Fleiss’ kappa, positive against negative"): True}
        if len(after.positive) > 2:
            kappas[_("Fleiss’ kappa on all grades, unweighted")] = False
        for title, on_calls in kappas.items():
            changed = change_in_agreement(after, before, on_calls=on_calls)
            rows.append([title, *(figure(one, "decimal", link) for one in changed), "–"])
        columns = [_("Measure"), _("Aided"), _("Unaided"), Column(_("Difference"), "multi_reader"), "p"]
        note = _(
            "Round %(aided)d with the model’s help, against round %(unaided)d without. If the model reduces "
            "variability, kappa rises."
        )
        yield table(
            "aided",
            _("Does the model’s help change the raters?"),
            columns,
            rows,
            note % {"aided": aided.round, "unaided": unaided.round} + _why_no_p(found.values()),
        )


def _pairs(analysis: Analysis) -> Iterator[Block]:
    rows = analysis.rows
    note = _(
        "The first less the second, on the cases that both rated. Holm’s p is corrected for the pairs in "
        "this table."
    )
    if len(rows) <= MOST_FOR_ALL_PAIRS:
        chosen = list(combinations(analysis.models + analysis.panel.humans, 2))
    else:
        focus = next(
            (row for row in rows if str(row) == analysis.query.get("focus")), (analysis.models or rows)[0]
        )
        chosen = [(focus, row) for row in rows if row != focus]
    compared = pairs.compare_pairs(analysis.panel, chosen)
    for measure in ("accuracy", "sensitivity", "specificity", "auc"):
        test = Column(_("DeLong’s p"), "delong") if measure == "auc" else Column(_("McNemar’s p"), "mcnemar")
        cells = [
            [
                analysis.who(pair.first),
                analysis.who(pair.second),
                figure(
                    found.estimate,
                    _style(measure),
                    analysis.link(who=pair.first, versus=pair.second, show=BEHIND.get(measure, "scored")),
                ),
                p_value(found.p),
                p_value(found.holm),
                count(pair.left_out.total),
                reasons(pair.left_out),
            ]
            for pair in compared
            for found in [pair.differences[measure]]
        ]
        difference = _("Difference") + _(", points") * (measure != "auc")
        columns = [
            _("First"),
            _("Second"),
            difference,
            test,
            Column(_("Holm’s p"), "holm"),
            _("Left out"),
            _("Why"),
        ]
        title = _("Pair by pair: %(measure)s") % {"measure": measure_name(measure)}
        yield table(f"pairs-{measure}", title, columns, cells, note, folded=measure != "accuracy")


def _contrast(measure: str, found: Contrast, link: str) -> list[object]:
    figures = [figure(one, _style(measure), link) for one in (found.first, found.second, found.difference)]
    return [column(measure, "" if measure == "auc" else "%").title, *figures, p_value(found.p)]


def _why_no_p(contrasts: Iterable[Contrast]) -> str:
    why = _(" A p-value needs two raters, %(patients)d patients, and %(differing)d on whom the sides differ.")
    missing = any(one.p is None for one in contrasts)
    return why % {"patients": FEWEST_PATIENTS, "differing": FEWEST_DISAGREEING} if missing else ""


def _style(measure: str) -> Style:
    return "decimal" if measure == "auc" else "percent"
