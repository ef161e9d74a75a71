"""From the scores of a unit's samples to its own score and call."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from enum import StrEnum
from statistics import fmean, median
from typing import TypeVar

EQUAL_COST_THRESHOLD = 0.5

Unit = TypeVar("Unit", bound=Hashable)


class Aggregation(StrEnum):
    MEDIAN = "median"  # the majority vote, with ties settled and the call kept on the ROC curve
    MEAN = "mean"
    MAX = "max"  # for focal disease


def unit_score(scores: Iterable[float], aggregation: Aggregation = Aggregation.MEDIAN) -> float | None:
    """The score of one case, image or region. Without samples it has no prediction: None."""
    values = [float(score) for score in scores]
    return _combine(values, aggregation) if values else None


def unit_scores(
    units: Iterable[Unit], scores: Iterable[float], aggregation: Aggregation = Aggregation.MEDIAN
) -> dict[Unit, float]:
    """The score of each unit, given the unit and the score of every sample."""
    grouped: dict[Unit, list[float]] = defaultdict(list)
    for unit, score in zip(units, scores, strict=True):
        grouped[unit].append(float(score))
    return {unit: _combine(values, aggregation) for unit, values in grouped.items()}


def threshold_for(miss_cost: float) -> float:
    """The Bayes risk rule: positive where the cost of a miss times the score reaches 1 − score."""
    return 1 / (1 + miss_cost)


def odds(share: float) -> float:
    return share / (1 - share)


def with_odds_times(score: float, factor: float) -> float:
    """Bayes' rule: the same evidence, where a positive is `factor` times as likely beforehand."""
    return score * factor / (1 + score * (factor - 1))


def calibrated_threshold(threshold: float, prevalence: float, positive_classes: Sequence[bool]) -> float:
    """Training weighs all classes equally. Scores that are calibrated to a prevalence take it along."""
    return with_odds_times(threshold, odds(prevalence) / odds(fmean(positive_classes)))


def is_positive(score: float, threshold: float = EQUAL_COST_THRESHOLD) -> bool:
    """The call. As in the published risk rule, a score on the threshold is positive."""
    return bool(score >= threshold)


def _combine(values: list[float], aggregation: Aggregation) -> float:
    match aggregation:
        case Aggregation.MEDIAN:
            return median(values)
        case Aggregation.MEAN:
            return fmean(values)
        case Aggregation.MAX:
            return max(values)
