"""A reader's figure, and what it would be without each patient in turn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.metrics.agreement.reference import jackknifed_kappas
from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.clusters import Clusters
from classifier.metrics.delong import placements
from raters.stats.panel import Panel

MEASURES = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "auc")
PROPORTIONS = ("sensitivity", "specificity", "accuracy")
KAPPA = "weighted_kappa"


@dataclass(frozen=True)
class Jackknifed:
    """`without` has a slot for each patient. Leaving out one whom the reader never saw changes nothing."""

    value: float
    without: Floats


def counted(measure: str, truth: Indices) -> Flags:
    """The units that the measure rests on."""
    return truth == 1 if measure == "sensitivity" else truth == 0 if measure == "specificity" else truth >= 0


def measures_of(panel: Panel) -> tuple[str, ...]:
    return (*MEASURES, KAPPA) if panel.compares_grades else MEASURES


def jackknife(measure: str, standard: Indices, answers: Floats, clusters: Clusters) -> Jackknifed | None:
    """Of grades for KAPPA. Otherwise the `standard` is 1 or 0, and `answers` are calls, or ranks for AUC.

    None where one patient carries the whole figure.
    """
    if measure == KAPPA:
        kappas = jackknifed_kappas(standard, answers, clusters)
        return None if kappas is None else Jackknifed(float(kappas[0]), kappas[1:])
    truth = standard == 1
    sides = {"accuracy": [np.ones_like(truth)], "sensitivity": [truth], "specificity": [~truth]}
    needed = sides.get(measure, [truth, ~truth])
    if any(clusters.among(side).patients < 2 for side in needed):
        return None
    if measure == "auc":
        return _auc(truth, answers, clusters)
    right = answers == truth
    shares = [_share(right[side], clusters.among(side)) for side in needed]
    return Jackknifed(
        float(np.mean([one.value for one in shares])), np.mean([one.without for one in shares], axis=0)
    )


def pulls_of(figures: Sequence[Jackknifed], patients: Flags) -> Floats:
    """`pulls[reader, patient]`, scaled so that a reader's squares sum to the jackknife's variance."""
    without = np.array([one.without[patients] for one in figures])
    return (without.mean(axis=1, keepdims=True) - without) * math.sqrt(1 - 1 / without.shape[1])


def _share(hits: Flags, clusters: Clusters) -> Jackknifed:
    return Jackknifed(hits.mean(), (hits.sum() - clusters.sums(hits)) / (clusters.units - clusters.sizes))


def _auc(truth: Flags, ranks: Floats, clusters: Clusters) -> Jackknifed:
    positives, negatives = clusters.among(truth), clusters.among(~truth)
    wins, losses = placements(truth, ranks)
    # Pairs within one patient are taken away twice below, so they are counted, on keys sorted by patient.
    keys = clusters.index * len(ranks) + np.unique(ranks, return_inverse=True)[1]
    others = np.sort(keys[~truth])
    below = (np.searchsorted(others, keys[truth]) + np.searchsorted(others, keys[truth], "right")) / 2
    within = positives.sums(below - np.searchsorted(others, positives.index * len(ranks)))
    lost = positives.sums(wins) * negatives.units + negatives.sums(losses) * positives.units - within
    pairs = (positives.units - positives.sizes) * (negatives.units - negatives.sizes)
    return Jackknifed(wins.mean(), (wins.sum() * negatives.units - lost) / pairs)
