"""A closer look at accuracy: ROC curves, calibration, confusion, "cannot assess", and sites."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from django.utils.translation import gettext as _

from classifier.metrics.curves import brier_score, calibration_bins, roc_curve
from frontend.reporting.blocks import Block, Cell, Chart, column, count, figure, table
from frontend.reporting.charts.curves import calibration, roc
from frontend.reporting.charts.matrices import confusion
from frontend.reporting.results.analysis import Analysis
from raters.stats import Standard
from raters.stats.scoreboard import Scored, score

MEASURES = {"sensitivity": "positives", "specificity": "negatives", "accuracy": "scored"}


def blocks(analysis: Analysis) -> Iterator[Block]:
    if analysis.has_standard and analysis.rows:
        yield from _curves(analysis)
        yield _confusion(analysis)
        yield from _declined(analysis)
        yield from _by_site(analysis)


def _curves(analysis: Analysis) -> Iterator[Block]:
    panel, truth = analysis.panel, analysis.panel.truth()
    curves, bins, rows = {}, {}, []
    for row in analysis.models:
        both, name = (truth >= 0) & (panel.calls[row] >= 0), panel.names[row]
        known = truth[both] == 1, panel.scores[row][both]
        if len(set(known[0])) == 2:
            curves[name], bins[name] = roc_curve(*known), calibration_bins(*known, panel.clusters(both))
        brier = figure(
            brier_score(*known, panel.clusters(both)), "fine", analysis.link(who=row, show="scored")
        )
        threshold = analysis.ratings.thresholds[name]
        rows.append([analysis.who(row), Cell(f"{threshold:.3g}", value=threshold), brier])
    note = _("Each curve is a model at every threshold, and each marker a rater or a model's own threshold.")
    if analysis.lens.chosen("cost"):
        note += " " + _("The models' markers follow the cost that was typed, and are exploratory.")
    yield Chart("roc", _("ROC curves, with raters as points"), roc(curves, analysis.scored), note, half=True)
    if bins:
        note = _("A model on the diagonal means its scores as probabilities. Each line is a 95% interval.")
        yield Chart("calibration", _("Calibration"), calibration(bins, analysis.markers), note, half=True)
    if rows:
        yield table(
            "brier", _("Thresholds and Brier scores"), [_("Model"), _("Threshold"), column("brier", "")], rows
        )


def _confusion(analysis: Analysis) -> Chart:
    panel, ratings = analysis.panel, analysis.ratings.table
    sides = [_("negative"), _("positive")]
    by_grade = analysis.study.references_are_grades and panel.standard is Standard.REFERENCE
    places = {grade: place for place, grade in enumerate(ratings.scale)}
    references = np.array(
        [places.get(str(unit.reference), -1) if unit.reference else -1 for unit in ratings.units]
    )
    matrices = {}
    for row in analysis.rows:
        graded = by_grade and (panel.human[row] and len(places) > 2)
        truth = references if graded else panel.truth(row)
        said, names = (panel.grades[row], ratings.scale) if graded else (panel.answers(row, truth), sides)
        both = (truth >= 0) & (said >= 0)
        cells = np.bincount(truth[both] * len(names) + said[both], minlength=len(names) ** 2)
        matrices[panel.names[row]] = list(names), cells.reshape(len(names), -1)
    note = _("Rows are %(standard)s, and columns the answer. The shade is the share of the row.")
    return Chart(
        "confusion", _("Confusion matrices"), confusion(matrices), note % {"standard": analysis.standard_name}
    )


def _declined(analysis: Analysis) -> Iterator[Block]:
    strict = replace(analysis.panel, declined_is_wrong=True)
    rows = [
        [
            analysis.who(row),
            count(declined, analysis.link(who=row, show="left_out")),
            *_figures(analysis, row, score(strict, row), wrong="on"),
        ]
        for row, one in analysis.scores.items()
        if (declined := one.left_out.cannot_assess)
    ]
    if rows:
        note = _("Leaving those out, as the other tables do, favours a rater who declines the hard cases.")
        columns = [_("Rater"), _("Cannot assess"), *map(column, MEASURES)]
        yield table("declined", _("With “cannot assess” counted as wrong"), columns, rows, note)


def _by_site(analysis: Analysis) -> Iterator[Block]:
    site_of = np.array([entry.case.patient.site_id for entry in analysis.entries])
    sites = {entry.case.patient.site_id: entry.case.patient.site.name for entry in analysis.entries}
    if len(sites) < 2:
        return
    rows = [
        [name, analysis.who(row), *_figures(analysis, row, score(panel, row), site=pk)]
        for pk, name in sorted(sites.items(), key=lambda site: site[1])
        for panel in [analysis.panel.only(site_of == pk)]
        for row in analysis.rows
    ]
    yield table(
        "sites",
        _("By site"),
        [_("Site"), _("Rater or model"), *map(column, MEASURES)],
        rows,
        folded=len(rows) > 30,
    )


def _figures(analysis: Analysis, row: int, found: Scored, **lens: object) -> list[Cell]:
    return [
        figure(getattr(found.performance, name), link=analysis.link(who=row, show=show, **lens))
        for name, show in MEASURES.items()
    ]
