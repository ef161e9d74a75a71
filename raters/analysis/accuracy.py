"""Raters, models and the consensus against the standard: overall, by threshold, by grade and by site."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from classifier.metrics import Estimate, Performance
from classifier.metrics.arrays import Floats, Indices
from classifier.metrics.curves import Bin, brier_score, calibration_bins, roc_curve
from oralsite.projects.models import Site
from raters.analysis.study import Analysis
from raters.stats import Standard
from raters.stats.scoreboard import Scored, score, score_adjudicated, score_majority


class GroupCall(StrEnum):
    """A call that the raters make together."""

    MAJORITY = "majority"
    ADJUDICATED = "adjudicated"


@dataclass(frozen=True)
class ModelCurves:
    """Unless there are both positive and negative cases, there is no `roc` and no `calibration`."""

    threshold: float
    brier: Estimate
    roc: Floats | None = None
    calibration: list[Bin] | None = None


@dataclass(frozen=True)
class Confusion:
    """The standard in rows, the answer in columns: by grade, or else negative and then positive."""

    counts: Indices
    by_grade: bool


def group_scores(analysis: Analysis) -> dict[GroupCall, Scored]:
    found = {
        GroupCall.MAJORITY: score_majority(analysis.panel),
        GroupCall.ADJUDICATED: score_adjudicated(analysis.panel),
    }
    return {group: one for group, one in found.items() if one}


def prevalence(analysis: Analysis) -> float:
    """Among the cases that have a standard, of which there must be one."""
    truth = analysis.panel.truth()
    return float(truth[truth >= 0].mean())


def model_curves(analysis: Analysis) -> dict[int, ModelCurves]:
    panel, truth, found = analysis.panel, analysis.panel.truth(), {}
    for row in analysis.models:
        both = (truth >= 0) & (panel.calls[row] >= 0)
        positive, scores, clusters = truth[both] == 1, panel.scores[row][both], panel.clusters(both)
        found[row] = ModelCurves(
            analysis.ratings.thresholds[panel.names[row]], brier_score(positive, scores, clusters)
        )
        if len(set(positive)) == 2:
            bins = calibration_bins(positive, scores, clusters)
            found[row] = replace(found[row], roc=roc_curve(positive, scores), calibration=bins)
    return found


def confusions(analysis: Analysis) -> dict[int, Confusion]:
    panel, table, found = analysis.panel, analysis.ratings.table, {}
    graded = analysis.study.references_are_grades and panel.standard is Standard.REFERENCE
    places = {grade: place for place, grade in enumerate(table.scale)}
    references = np.array(
        [places.get(str(unit.reference), -1) if unit.reference else -1 for unit in table.units]
    )
    for row in analysis.rows:
        by_grade = bool(graded and panel.human[row] and len(places) > 2)
        truth = references if by_grade else panel.truth(row)
        answers, size = (panel.grades[row], len(places)) if by_grade else (panel.answers(row, truth), 2)
        both = (truth >= 0) & (answers >= 0)
        counts = np.bincount(truth[both] * size + answers[both], minlength=size**2)
        found[row] = Confusion(counts.reshape(size, size), by_grade)
    return found


def with_declined_as_wrong(analysis: Analysis) -> dict[int, Performance]:
    """Of each rater whose “cannot assess” was left out."""
    strict = replace(analysis.panel, declined_is_wrong=True)
    return {
        row: score(strict, row).performance
        for row, one in analysis.scores.items()
        if one.left_out.cannot_assess
    }


def by_site(analysis: Analysis) -> dict[Site, dict[int, Performance]]:
    """Empty where all cases are of one site."""
    sites = [entry.case.patient.site for entry in analysis.entries]
    if len(distinct := set(sites)) < 2:
        return {}
    site_ids = np.array([site.pk for site in sites])
    return {
        site: {row: score(panel, row).performance for row in analysis.rows}
        for site in sorted(distinct, key=lambda site: site.name)
        for panel in [analysis.panel.only(site_ids == site.pk)]
    }
