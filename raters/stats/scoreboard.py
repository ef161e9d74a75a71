"""Each rater, each model and the consensus against the standard, with what was left out and why."""

from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from classifier.metrics import Counts, Estimate, Folds, Performance, performance
from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.delong import auc
from classifier.metrics.performance import NO_SCORES
from classifier.metrics.simultaneous import simultaneous
from classifier.metrics.within_folds import held_out_auc
from oralsite.translation import gettext_noop
from raters.stats.codes import DECLINED, MISSING
from raters.stats.consensus import count_votes
from raters.stats.panel import Panel, Standard, read_enough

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
    """Each of a majority's `ties` counts as half a positive call and half a negative one."""

    performance: Performance
    left_out: LeftOut
    ties: int = 0


_scored: "WeakKeyDictionary[Panel, dict[int, Scored]]" = WeakKeyDictionary()


def score(panel: Panel, row: int) -> Scored:
    known = _scored.setdefault(panel, {})
    if row not in known:
        known[row] = _score(panel, row)
    return known[row]


def _score(panel: Panel, row: int) -> Scored:
    truth = panel.truth(row)
    calls, ranks = panel.answers(row, truth), panel.ranks(row, truth)
    found = _performance(panel, truth, calls, panel.folds.get(row))
    if not panel.positive.any() and not (calls >= 0).any():
        undefined = {name: Estimate.undefined(NO_CALLS) for name in vars(found) if name != "counts"}
        found = replace(found, **undefined)  # type: ignore[arg-type]
    ranked = (truth >= 0) & np.isfinite(ranks)
    if len(np.unique(truth[ranked])) == 2:
        folds = panel.folds[row].among(ranked) if row in panel.folds else None
        area = held_out_auc(truth[ranked] == 1, ranks[ranked], panel.patients[ranked], folds)
        found = replace(found, auc=area)
    tried = panel.tried.get(row, 1)
    widened = {
        one: simultaneous(getattr(found, one), tried, (0, 1)) for one in ("balanced_accuracy", "d", "auc")
    }
    return Scored(replace(found, **widened), left_out(panel, truth, row))  # type: ignore[arg-type]


def regular_raters(panel: Panel) -> list[int]:
    """Those who were scored on enough cases to count in a spread or a range."""
    return read_enough({row: score(panel, row).performance.counts.n for row in panel.humans})


def score_majority(panel: Panel) -> Scored | None:
    """The raters' majority call, ranked by the share who called positive.

    Ties fall on the hard cases, so leaving them out would flatter the majority. A tie is half right.
    """
    if len(panel.humans) < 2 or panel.standard is not Standard.REFERENCE:
        return None
    against, towards = count_votes(panel.calls[panel.humans], 2).T
    known = panel.given >= 0
    voted = known & (against + towards > 0)
    truth, patients, lead = panel.given[voted] == 1, panel.patients[voted], (towards - against)[voted]
    ties = int(np.sum(lead == 0))
    found = _with_ties(truth, lead, patients) if ties else performance(truth, lead > 0, patients)
    if found.auc.why == NO_SCORES:
        shares = towards[voted] / (against + towards)[voted]
        found = replace(found, auc=auc(truth, shares, panel.clusters(voted)))
    return Scored(
        found, LeftOut(no_reference=int(np.sum(~known)), no_consensus=int(np.sum(known & ~voted))), ties
    )


def _with_ties(truth: Flags, lead: Floats, patients: Indices) -> Performance:
    """Each unit enters twice, a tie once on each side. A patient's copies add no certainty."""
    twice = performance(np.tile(truth, 2), np.concatenate([lead > 0, lead >= 0]), np.tile(patients, 2))
    halves: dict[str, Any] = {name: count / 2 for name, count in vars(twice.counts).items()}
    figures = {
        name: replace(one, n=(one.n + 1) // 2) for name, one in vars(twice).items() if name != "counts"
    }
    return Performance(Counts(**halves), **figures)


def score_adjudicated(panel: Panel) -> Scored | None:
    if panel.standard is not Standard.REFERENCE or not (panel.consensus >= 0).any():
        return None
    known, calls = panel.given >= 0, panel.consensus
    missing = LeftOut(no_reference=int((~known).sum()), no_consensus=int((known & (calls < 0)).sum()))
    return Scored(_performance(panel, panel.given, calls), missing)


def left_out(panel: Panel, truth: Indices, *rows: int) -> LeftOut:
    """Of the units, those on which the rows cannot all be scored."""
    calls, human = np.array([panel.answers(row, truth) for row in rows]), panel.human[list(rows)]
    blank = (calls == MISSING) & (panel.grades[list(rows)] < 0)
    reasons: dict[str, Flags] = {
        "no_reference" if panel.standard is Standard.REFERENCE else "no_consensus": truth < 0,
        "not_read": blank[human].any(axis=0),
        "no_prediction": blank[~human].any(axis=0),
        "cannot_assess": (calls == DECLINED).any(axis=0),
    }
    counted, counts = np.zeros(len(truth), dtype=bool), {}
    for reason, applies in reasons.items():
        counts[reason] = int((applies & ~counted).sum())
        counted |= applies
    return LeftOut(**counts)


def _performance(panel: Panel, truth: Indices, calls: Indices, folds: Folds | None = None) -> Performance:
    both = (truth >= 0) & (calls >= 0)
    return performance(truth[both], calls[both], panel.patients[both], folds=folds and folds.among(both))
