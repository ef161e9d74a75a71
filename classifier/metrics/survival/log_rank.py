"""The log-rank test of whether groups differ in how soon the event comes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Floats
from classifier.metrics.clusters import Clusters
from classifier.metrics.survival.times import Times
from oralsite.translation import gettext_noop

NOTHING_TO_TEST = gettext_noop("It needs an event while cases of two groups were being followed.")


@dataclass(frozen=True)
class LogRank:
    """`fewest_expected` is the events expected in the smallest group: the p is rough where it is low."""

    chi_squared: float | None
    df: int
    p: float | None
    n: int
    clustered: bool = False
    fewest_expected: float = 0
    why: str = ""

    def as_json(self) -> dict[str, Any]:
        return {name: one for name, one in vars(self).items() if name != "why" or one}


def log_rank(times: Times, groups: ArrayLike, clusters: Clusters) -> LogRank:
    """As R's `survdiff`. A competing event ends a unit's follow-up.

    Where a patient has several units it is the robust score test, but never more sure than the plain one:
    a small group without events would otherwise get next to no variance.
    """
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    time, step = np.unique(times.time, return_inverse=True)
    member = np.eye(len(names))[group]
    leaving = np.zeros((len(time), len(names)))
    np.add.at(leaving, (step, group), 1)
    in_groups = np.cumsum(leaving[::-1], axis=0)[::-1]
    at_risk, events = in_groups.sum(axis=1), np.bincount(step, times.event, len(time))
    shares = in_groups / at_risk[:, np.newaxis]
    expected = events @ shares
    excess = times.event @ member - expected
    spread = events * (at_risk - events) / np.maximum(at_risk - 1, 1)
    chi_squared, df = _quadratic(excess, np.diag(spread @ shares) - (shares.T * spread) @ shares)
    if not df:
        return LogRank(None, 0, None, len(times), why=NOTHING_TO_TEST)
    if clustered := clusters.patients < clusters.units:
        hazard = (events / at_risk)[:, np.newaxis]
        owed = member * np.cumsum(hazard)[step, np.newaxis] - np.cumsum(hazard * shares, axis=0)[step]
        residuals = times.event[:, np.newaxis] * (member - shares[step]) - owed
        by_patient = np.array([clusters.sums(one) for one in residuals.T])
        chi_squared = min(chi_squared, _quadratic(excess, by_patient @ by_patient.T)[0])
    p = float(scipy.special.chdtrc(df, chi_squared))
    return LogRank(chi_squared, df, p, len(times), clustered, float(expected[expected > 0].min()))


def _quadratic(excess: Floats, variance: Floats) -> tuple[float, int]:
    """The statistic, and the variance's rank: a group that was never at risk adds no degree of freedom."""
    sizes, directions = np.linalg.eigh(variance)
    kept = sizes > 1e-9
    return float(np.sum((excess @ directions[:, kept]) ** 2 / sizes[kept])), int(kept.sum())
