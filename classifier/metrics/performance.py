"""Everything that is reported about one rater's or one model's calls."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.between_fits import Folds, with_variance_between_fits
from classifier.metrics.clusters import Clusters
from classifier.metrics.confusion import Counts
from classifier.metrics.estimate import Estimate
from classifier.metrics.proportion import Proportion
from classifier.metrics.two_proportions import balanced_accuracy, d_of
from classifier.metrics.within_folds import auc_within_folds
from oralsite.translation import gettext_noop

NOTHING_SCORED = gettext_noop("There is no call to compare with a reference.")
NO_POSITIVES = gettext_noop("Nothing that was assessed is positive by the reference.")
NO_NEGATIVES = gettext_noop("Nothing that was assessed is negative by the reference.")
NO_POSITIVE_CALLS = gettext_noop("Nothing was called positive.")
NO_NEGATIVE_CALLS = gettext_noop("Nothing was called negative.")
NO_SCORES = gettext_noop("An ROC curve needs a score with every call.")
ALL_WRONG = gettext_noop("D has no value when sensitivity and specificity are both zero.")

_ESTIMATES = ("sensitivity", "specificity", "accuracy", "balanced_accuracy", "d", "auc", "ppv", "npv", "f1")
_WIDENED = ("balanced_accuracy", "d", "auc", "f1")


@dataclass(frozen=True)
class Performance:
    counts: Counts
    sensitivity: Estimate
    specificity: Estimate
    accuracy: Estimate
    balanced_accuracy: Estimate
    d: Estimate
    auc: Estimate
    ppv: Estimate
    npv: Estimate
    f1: Estimate

    def with_variance_between_fits(self, factor: float) -> Self:
        """A single proportion keeps Wilson's limits."""
        wider: dict[str, Any] = {
            name: with_variance_between_fits(getattr(self, name), factor) for name in _WIDENED
        }
        return replace(self, **wider)

    def as_json(self) -> dict[str, Any]:
        return {"counts": asdict(self.counts)} | {name: getattr(self, name).as_json() for name in _ESTIMATES}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(Counts(**data["counts"]), **{name: Estimate.from_json(data[name]) for name in _ESTIMATES})


def performance(
    truth: ArrayLike,
    called: ArrayLike,
    patients: ArrayLike,
    scores: ArrayLike | None = None,
    folds: Folds | None = None,
) -> Performance:
    """Score calls against the reference. Each argument has one entry per unit; true or high is positive.

    With `folds`, all intervals but those of single proportions are for the final refit's figures.
    """
    clusters = Clusters.of(patients)
    positive = _flags("truth", truth, clusters.units)
    calls = _flags("called", called, clusters.units)
    ranks = None if scores is None else _finite("scores", scores, clusters.units)

    counts = Counts.of(positive, calls)
    right = positive == calls
    sensitivity = Proportion(right[positive], clusters.among(positive))
    specificity = Proportion(right[~positive], clusters.among(~positive))

    if counts.positives and counts.negatives:
        balanced = balanced_accuracy(sensitivity, specificity)
        d = d_of(sensitivity, specificity) if right.any() else Estimate.undefined(ALL_WRONG, counts.n)
        area = (
            Estimate.undefined(NO_SCORES, counts.n)
            if ranks is None
            else auc_within_folds(positive, ranks, clusters, folds)
        )
    else:
        why = NO_NEGATIVES if counts.positives else NO_POSITIVES if counts.negatives else NOTHING_SCORED
        balanced = d = area = Estimate.undefined(why, counts.n)

    return Performance(
        counts=counts,
        sensitivity=sensitivity.estimate(if_empty=NO_POSITIVES if counts.n else NOTHING_SCORED),
        specificity=specificity.estimate(if_empty=NO_NEGATIVES if counts.n else NOTHING_SCORED),
        accuracy=Proportion(right, clusters).estimate(if_empty=NOTHING_SCORED),
        balanced_accuracy=balanced,
        d=d,
        auc=area,
        ppv=Proportion(right[calls], clusters.among(calls)).estimate(if_empty=NO_POSITIVE_CALLS),
        npv=Proportion(right[~calls], clusters.among(~calls)).estimate(if_empty=NO_NEGATIVE_CALLS),
        f1=_f1(Proportion(right[positive | calls], clusters.among(positive | calls)), counts.n),
    ).with_variance_between_fits(folds.variance_factor(patients) if folds else 1)


def _f1(overlap: Proportion, n: int) -> Estimate:
    """F1 rises with one proportion, TP of TP + FN + FP, so that proportion's limits give its own."""
    if not overlap.clusters.units:
        return Estimate.undefined(NO_POSITIVES if n else NOTHING_SCORED, n)
    value, low, high = (2 * share / (1 + share) for share in (overlap.value, *overlap.limits()))
    return Estimate.around(value, low, high, n=n, method="Wilson limits of TP / (TP + FN + FP)")


def _finite(name: str, values: ArrayLike, units: int) -> Floats:
    array = np.asarray(values, dtype=float)
    if array.shape != (units,):
        raise ValueError(f"{name} needs one entry for each of the {units} units, not shape {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds a missing or infinite value.")
    return array


def _flags(name: str, values: ArrayLike, units: int) -> Flags:
    array = _finite(name, values, units)
    # A cast alone would turn every probability but zero into a positive call.
    if not np.isin(array, (0, 1)).all():
        raise ValueError(f"{name} must hold only true and false.")
    return array == 1
