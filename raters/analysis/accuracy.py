"""Raters, models and the consensus against the standard: overall, by threshold, by grade and by site."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from classifier.metrics import Performance
from classifier.metrics.arrays import Floats
from classifier.metrics.calibration import Bin, calibration_bins
from classifier.metrics.within_folds import held_out_roc
from oralsite.projects.models import Site
from raters.analysis.study import Analysis
from raters.stats.scoreboard import Scored, score, score_adjudicated, score_majority


class GroupCall(StrEnum):
    """A call that the raters make together."""

    MAJORITY = "majority"
    ADJUDICATED = "adjudicated"


@dataclass(frozen=True)
class ModelCurves:
    """A model that was tested site against site has no `roc` unless some site has both classes.

    Only probabilities have a `calibration`.
    """

    roc: Floats | None
    calibration: list[Bin]


def group_scores(analysis: Analysis) -> dict[GroupCall, Scored]:
    found = {
        GroupCall.MAJORITY: score_majority(analysis.panel),
        GroupCall.ADJUDICATED: score_adjudicated(analysis.panel),
    }
    return {group: one for group, one in found.items() if one}


def model_curves(analysis: Analysis) -> dict[int, ModelCurves]:
    """Of the models that scored both positive and negative cases."""
    panel, truth, found = analysis.panel, analysis.panel.truth(), {}
    for row in filter(panel.has_scores, analysis.models):
        both = (truth >= 0) & (panel.calls[row] >= 0)
        positive, scores = truth[both] == 1, panel.scores[row][both]
        if len(set(positive)) == 2:
            found[row] = ModelCurves(
                held_out_roc(positive, scores, panel.folds[row].among(both)),
                calibration_bins(positive, scores, panel.clusters(both))
                if panel.has_probabilities(row)
                else [],
            )
    return found


def with_declined_as_wrong(analysis: Analysis) -> dict[int, Performance]:
    """Of each rater or model whose “cannot assess” was left out."""
    strict = replace(analysis.panel, declined_is_wrong=True)
    return {
        row: score(strict, row).performance
        for row, one in analysis.scores.items()
        if one.left_out.cannot_assess
    }


def by_site(analysis: Analysis) -> dict[Site, dict[int, Performance]]:
    """Empty where all cases are of one site."""
    sites = [entry.site for entry in analysis.entries]
    if len(distinct := set(sites)) < 2:
        return {}
    site_ids = np.array([site.pk for site in sites])
    return {
        site: {row: score(panel, row).performance for row in analysis.rows}
        for site in sorted(distinct, key=lambda site: site.name)
        for panel in [analysis.panel.only(site_ids == site.pk)]
    }
