"""The risk of the event over time: Aalen and Johansen's cumulative incidence, with log-log limits.

Where nothing competes, it is one less Kaplan and Meier's curve, and its variance is Greenwood's.
The libraries' curves take every unit as independent, so the variance is worked out here, by patient.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Floats, Indices
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.quantiles import Z95, t95
from classifier.metrics.survival.times import Times
from oralsite.translation import gettext_noop

BEYOND_FOLLOW_UP = gettext_noop("No case was followed for that long.")


@dataclass(frozen=True, eq=False)
class Curve:
    """From each `time` at which a unit's follow-up ended. `at_risk` counts the units just before it.

    A curve is `complete` if no unit was censored at its end, so that it holds for all later times too.
    """

    time: Floats
    risk: Floats
    low: Floats
    high: Floats
    se: Floats
    at_risk: Indices
    events: int
    patients: int
    competing: bool
    complete: bool

    @property
    def n(self) -> int:
        return int(self.at_risk[0]) if len(self.time) else 0

    def at_risk_at(self, times: ArrayLike) -> Indices:
        return np.append(self.at_risk, 0)[np.searchsorted(self.time, np.asarray(times, dtype=float))]

    def risk_by(self, time: float) -> Estimate:
        if not self.n or (time > self.time[-1] and not self.complete):
            return Estimate.undefined(BEYOND_FOLLOW_UP, self.n)
        method = ("Aalen-Johansen" if self.competing else "Kaplan-Meier") + ", log-log limits"
        method += "" if self.patients == self.n else " clustered by patient"
        if (at := int(np.searchsorted(self.time, time, "right")) - 1) < 0:
            return Estimate.around(0, 0, float(_unseen(self.patients)), n=self.n, method=method, se=0.0)
        numbers = self.risk[at], self.low[at], self.high[at]
        return Estimate.around(*numbers, n=self.n, method=method, se=float(self.se[at]))

    def event_free_at(self, time: float) -> Estimate:
        """One less the risk: Kaplan and Meier's figure, where nothing competes."""
        if not (risk := self.risk_by(time)).defined:
            return risk
        value, high, low = (1 - one for one in risk.numbers)
        return Estimate.around(value, low, high, n=risk.n, method=risk.method, se=risk.se)


def kaplan_meier(times: Times, clusters: Clusters) -> Curve:
    """A competing event counts as censoring, which overstates the risk."""
    return cumulative_incidence(Times.of(times.time, times.event), clusters)


def cumulative_incidence(times: Times, clusters: Clusters) -> Curve:
    time, step = np.unique(times.time, return_inverse=True)
    ended = times.event | times.competing
    events, endings, leaving = (np.bincount(step, one, len(time)) for one in (times.event, ended, None))
    at_risk = len(times) - np.cumsum(leaving) + leaving
    remaining = np.cumprod(np.append(1, 1 - endings / at_risk))[:-1]
    risk = np.cumsum(remaining * events / at_risk).round(14).clip(max=1)

    # A unit's pull on the risk at time t is A - risk(t) * B. Both are fixed once it has left.
    per_event, per_ending = remaining / at_risk, 1 / np.maximum(at_risk - endings, 1)
    common_a = np.cumsum((per_event * events + risk * per_ending * endings) / at_risk)
    common_b = np.cumsum(per_ending * endings / at_risk)
    a = per_event[step] * times.event + (risk * per_ending)[step] * ended - common_a[step]
    b = per_ending[step] * ended - common_b[step]
    factors = np.column_stack([np.ones(len(time)), -risk, risk * common_b - common_a])
    products = _products_over_patients(a, b, step, clusters)[np.cumsum(leaving) - 1]
    se = np.sqrt(np.einsum("ti,tij,tj->t", factors, products, factors).clip(min=0))

    # A patient counts as seen for as long as any of their units is followed, and for good after an ending.
    last = np.full(clusters.slots, -np.inf)
    np.maximum.at(last, clusters.index, np.where(ended, np.inf, times.time))
    seen = clusters.slots - np.searchsorted(np.sort(last), time)
    complete = bool(len(time) and endings[-1] == at_risk[-1])
    competing = bool(times.competing.any())
    low, high = _limits(risk, se * _caution(clusters), seen, competing)
    return Curve(
        time, risk, low, high, se, at_risk, int(events.sum()), clusters.patients, competing, complete
    )


def _products_over_patients(a: Floats, b: Floats, step: Indices, clusters: Clusters) -> Floats:
    """After each unit has left, the sum of v v' over patients: v is their A, their B and their units left."""
    order = np.lexsort((step, clusters.index))
    patient, changes = clusters.index[order], np.column_stack([a, b, -np.ones(len(a))])[order]
    before = np.cumsum(changes, axis=0) - changes
    before -= before[np.searchsorted(patient, patient)]
    before[:, 2] += clusters.sizes[patient]
    after = before + changes
    gained = np.einsum("ui,uj->uij", after, after) - np.einsum("ui,uj->uij", before, before)
    products = np.cumsum(gained[np.argsort(step[order], kind="stable")], axis=0)
    products[:, 2, 2] += clusters.sizes @ clusters.sizes
    return products


def _caution(clusters: Clusters) -> float:
    """A variance that is measured on few patients with several units each is too small, and unsure."""
    if clusters.patients == clusters.units:
        return 1
    patients = max(clusters.units**2 / float(clusters.sizes @ clusters.sizes), 2)
    return t95(patients - 1) / Z95 * (patients / (patients - 1)) ** 0.5


def _limits(risk: Floats, se: Floats, seen: Indices, competing: bool) -> tuple[Floats, Floats]:
    """As R takes them: on the incidence where deaths compete, and otherwise on the share that is free.

    They do not exist at a risk of 0 or 1, nor for one patient. Exact limits stand in there.
    """
    usual = (risk > 0) & (risk < 1) & (se > 1e-7)
    share = np.where(usual, risk if competing else 1 - risk, 0.5)
    power = np.exp((Z95 * se / (share * -np.log(share))).clip(max=50))
    below, above = share**power, share ** (1 / power)
    low, high = (below, above) if competing else (1 - above, 1 - below)
    unseen = _unseen(seen)
    return np.where(usual, low, risk * (1 - unseen)), np.where(usual, high, risk + (1 - risk) * unseen)


def _unseen(patients: Indices | int) -> Floats:
    """Clopper and Pearson's upper limit for something that happened to none of the patients."""
    return 1 - 0.025 ** (1 / np.maximum(patients, 1))
