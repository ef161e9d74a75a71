"""Each rater, each model and the consensus against the standard, with what was left out and why."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from classifier.metrics import Estimate, Performance, performance
from classifier.metrics.arrays import Flags, Indices
from classifier.metrics.delong import auc
from classifier.metrics.performance import NO_SCORES
from oralsite.translation import gettext_noop
from raters.stats.codes import DECLINED, MISSING
from raters.stats.consensus import majority
from raters.stats.panel import Panel, Standard

NO_CALLS = gettext_noop("No grade was named as positive.")


@dataclass(frozen=True)
class LeftOut:
    """How many units were not scored, by reason. A unit is counted under the first that applies."""

    no_reference: int = 0
    not_read: int = 0
    no_prediction: int = 0
    cannot_assess: int = 0
    no_consensus: int = 0

    @property
    def total(self) -> int:
        return sum(vars(self).values())


@dataclass(frozen=True)
class Scored:
    performance: Performance
    left_out: LeftOut


_scored: "WeakKeyDictionary[Panel, dict[int, Scored]]" = WeakKeyDictionary()


def score(panel: Panel, row: int) -> Scored:
    known = _scored.setdefault(panel, {})
    if row not in known:
        known[row] = _score(panel, row)
    return known[row]


def _score(panel: Panel, row: int) -> Scored:
    truth = panel.truth(row)
    calls, ranks = panel.answers(row, truth), panel.ranks(row, truth)
    found = _performance(panel, truth, calls)
    if not panel.positive.any() and not (calls >= 0).any():
        undefined = {name: Estimate.undefined(NO_CALLS) for name in vars(found) if name != "counts"}
        found = replace(found, **undefined)  # type: ignore[arg-type]
    ranked = (truth >= 0) & np.isfinite(ranks)
    if len(np.unique(truth[ranked])) == 2:
        found = replace(found, auc=auc(truth[ranked] == 1, ranks[ranked], panel.clusters(ranked)))
    return Scored(found, left_out(panel, truth, row))


def score_majority(panel: Panel) -> Scored | None:
    """The raters' majority call, ranked by the share who called positive. A tie gives no call."""
    if len(panel.humans) < 2 or panel.standard is not Standard.REFERENCE:
        return None
    calls = panel.calls[panel.humans]
    voted = majority(calls, 2)
    found, ranked = _consensus(panel, voted), (panel.given >= 0) & (voted >= 0)
    if found.performance.auc.why != NO_SCORES:
        return found
    shares = (calls == 1).sum(axis=0)[ranked] / (calls >= 0).sum(axis=0)[ranked]
    area = auc(panel.given[ranked] == 1, shares, panel.clusters(ranked))
    return replace(found, performance=replace(found.performance, auc=area))


def score_adjudicated(panel: Panel) -> Scored | None:
    if panel.standard is not Standard.REFERENCE or not (panel.consensus >= 0).any():
        return None
    return _consensus(panel, panel.consensus)


def left_out(panel: Panel, truth: Indices, *rows: int) -> LeftOut:
    """Of the units, those on which the rows cannot all be scored."""
    calls, human = np.array([panel.answers(row, truth) for row in rows]), panel.human[list(rows)]
    blank = (calls == MISSING) & (panel.grades[list(rows)] < 0)
    reasons: dict[str, Flags] = {
        "no_reference": truth < 0,
        "not_read": blank[human].any(axis=0),
        "no_prediction": (blank | (calls == DECLINED))[~human].any(axis=0),
        "cannot_assess": (calls[human] == DECLINED).any(axis=0),
    }
    counted, counts = np.zeros(len(truth), dtype=bool), {}
    for reason, applies in reasons.items():
        counts[reason] = int((applies & ~counted).sum())
        counted |= applies
    return LeftOut(**counts)


def _consensus(panel: Panel, calls: Indices) -> Scored:
    known = panel.given >= 0
    missing = LeftOut(no_reference=int((~known).sum()), no_consensus=int((known & (calls < 0)).sum()))
    return Scored(_performance(panel, panel.given, calls), missing)


def _performance(panel: Panel, truth: Indices, calls: Indices) -> Performance:
    both = (truth >= 0) & (calls >= 0)
    return performance(truth[both], calls[both], panel.patients[both])
