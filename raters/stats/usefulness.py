"""Whether a model's scores are probabilities, and what acting on anyone's calls would gain."""

import math
from dataclasses import dataclass

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.calibration import brier_score, calibration_intercept, calibration_slope
from classifier.metrics.net_benefit import ONE_CLASS, THRESHOLDS, net_benefit
from classifier.metrics.proportion import Proportion
from oralsite.translation import gettext_noop
from raters.stats.panel import Panel

UNBOUNDED = (-math.inf, math.inf)

NO_PROBABILITIES = gettext_noop("It gave no probabilities for these cases.")

DecisionCurve = dict[float, Estimate]  # net benefit by threshold


@dataclass(frozen=True)
class Calibration:
    brier: Estimate
    calibration_slope: Estimate
    calibration_intercept: Estimate


def calibration(panel: Panel, row: int) -> Calibration:
    if not panel.has_probabilities(row):
        return Calibration(*[Estimate.undefined(NO_PROBABILITIES)] * 3)
    truth = panel.truth(row)
    units = (truth >= 0) & (panel.calls[row] >= 0)
    columns = truth[units] == 1, panel.scores[row][units], panel.clusters(units)
    return Calibration(
        panel.with_luck(row, brier_score(*columns), units),
        panel.with_luck(row, calibration_slope(*columns), units, UNBOUNDED),
        panel.with_luck(row, calibration_intercept(*columns), units, UNBOUNDED),
    )


def decision_curve(panel: Panel, row: int) -> DecisionCurve:
    """A model calls positive from each threshold on. A rater's calls stay as they are."""
    truth = panel.truth(row)
    calls = panel.answers(row, truth)
    units = (truth >= 0) & (calls >= 0) & (panel.truth() >= 0)
    by_score = panel.has_probabilities(row) & (panel.calls[row] >= 0)
    positive, clusters, prevalence = truth[units] == 1, panel.clusters(units), _prevalence(panel)
    return {
        threshold: panel.with_luck(
            row, net_benefit(positive, called[units], threshold, clusters, prevalence), units, (-math.inf, 1)
        )
        for threshold in THRESHOLDS
        for called in [np.where(by_score, panel.scores[row] >= threshold, calls == 1)]
    }


def calling_all_positive(panel: Panel) -> DecisionCurve:
    """What a useful caller must beat, beside the 0 of calling all negative."""
    prevalence = _prevalence(panel)
    if not (share := prevalence.estimate(if_empty=ONE_CLASS)).defined:
        return dict.fromkeys(THRESHOLDS, share)
    return {
        threshold: Estimate.around(
            *((one - threshold) / (1 - threshold) for one in share.numbers), n=share.n, method=share.method
        )
        for threshold in THRESHOLDS
    }


def _prevalence(panel: Panel) -> Proportion:
    truth = panel.truth()
    return Proportion(truth[truth >= 0] == 1, panel.clusters(truth >= 0))
