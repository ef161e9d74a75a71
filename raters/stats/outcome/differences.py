"""Paired differences in Harrell's C, on the units that both sides graded, and at one resolution."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.arrays import Flags
from classifier.metrics.survival.concordance import NO_PAIRS, Concordance
from raters.stats.jackknife import Jackknifed
from raters.stats.multi_reader import Contrast, Verdict, in_general
from raters.stats.obuchowski_rockette import Analysis
from raters.stats.outcome.cohort import FEWEST_EVENTS, Cohort
from raters.stats.outcome.graders import Who
from raters.stats.pairs import holm
from raters.stats.panel import read_enough
from raters.stats.resolution import at_one_resolution
from raters.stats.score_limits import Reach
from raters.stats.widening import DIFFERENCES, SHARES, allowing_for_models, p_after_widening

MOST_FOR_ALL_PAIRS = 12


@dataclass(frozen=True)
class Compared:
    """`second` is None for the raters' mean. `events` counts the patients with the event behind it."""

    first: Who
    second: Who | None
    contrast: Contrast
    events: int = 0
    holm: float | None = None

    @property
    def verdict(self) -> Verdict:
        return self.contrast.verdict if self.events >= FEWEST_EVENTS else Verdict.CANNOT_TELL


@dataclass(frozen=True, eq=False)
class _Meeting:
    first: Concordance
    second: Concordance
    units: Flags


def models_against_each(cohort: Cohort) -> list[Compared]:
    others = [who for who in cohort.graders if who not in cohort.models]
    chosen: list[tuple[Who, Who]] = [(model, who) for model in cohort.models for who in others]
    few = len(cohort.models) <= MOST_FOR_ALL_PAIRS
    return _corrected(cohort, chosen + list(combinations(cohort.models, 2)) * few)


def raters_in_pairs(cohort: Cohort) -> list[Compared]:
    few = len(cohort.raters) <= MOST_FOR_ALL_PAIRS
    return _corrected(cohort, list(combinations(cohort.raters, 2)) * few)


def model_against_raters(cohort: Cohort, model: int) -> Compared:
    """The model meets each rater on that rater's cases and in that rater's grades."""
    met = {row: one for row in cohort.raters if (one := _meet(cohort, model, row))}
    kept = read_enough({row: int(one.units.sum()) for row, one in met.items()})
    found = _compare(cohort, model, None, [met[row] for row in kept])
    left_out = tuple(cohort.panel.names[row] for row in cohort.raters if row not in kept)
    return replace(found, contrast=replace(found.contrast, left_out=left_out))


def _corrected(cohort: Cohort, chosen: Sequence[tuple[Who, Who]]) -> list[Compared]:
    found = [_compare(cohort, *two, [one] if (one := _meet(cohort, *two)) else []) for two in chosen]
    tested = [at for at, one in enumerate(found) if one.contrast.p is not None]
    for at, p in zip(tested, holm(np.array([found[at].contrast.p for at in tested], float)), strict=True):
        found[at] = replace(found[at], holm=float(p))
    return found


def _meet(cohort: Cohort, first: Who, second: Who) -> _Meeting | None:
    one, other = cohort.graders[first], cohort.graders[second]
    if one.why or other.why:
        return None
    ranks, units = np.array([one.ranks, other.ranks]), one.answered & other.answered
    if not one.scale or one.scale != other.scale:
        apart = [
            [strata == each for each in np.unique(strata)] for strata in map(cohort.strata, (first, second))
        ]
        ranks = at_one_resolution(ranks, units, apart)
    times, clusters, strata = (
        cohort.times.among(units),
        cohort.panel.clusters(units),
        cohort.strata(first, second),
    )
    ours, theirs = (Concordance.of(times, each[units], clusters, strata[units]) for each in ranks)
    return _Meeting(ours, theirs, units) if ours and theirs else None


def _compare(cohort: Cohort, first: Who, second: Who | None, meetings: Sequence[_Meeting]) -> Compared:
    if not meetings:
        involved = [first, *(cohort.raters if second is None else [second])]
        nothing = Estimate.undefined(max(cohort.graders[who].why for who in involved) or NO_PAIRS)
        return Compared(first, second, Contrast(nothing, nothing, nothing))
    panel, units = cohort.panel, np.any([one.units for one in meetings], axis=0)
    sides = [one.first for one in meetings], [one.second for one in meetings]
    ours, theirs, n = *map(Concordance.mean, sides), int(units.sum())
    figures, (fixed, p) = [ours.estimate(n), theirs.estimate(n)], ours.less(theirs, n)
    difference, generalises = fixed, False
    if p is not None:
        if len(meetings) > 1:
            jackknifed = [[Jackknifed(one.value, one.value - one.pulls) for one in side] for side in sides]
            analysis = Analysis(jackknifed, panel.clusters(units).sizes > 0)
            gap = analysis.difference(0, 1)
            difference, generalises = in_general(fixed, gap, DIFFERENCES), bool(gap.error)
            figures[1] = in_general(figures[1], analysis.mean(1), SHARES)
        models = {
            who: at for at, who in enumerate((first, second)) if isinstance(who, int) and who in panel.models
        }
        reaches = {row: Reach.of(figures[at]) for row, at in models.items()}
        own = {row: Reach(one.above, one.below) if models[row] else one for row, one in reaches.items()}
        difference = allowing_for_models(difference, panel, own, units)
        p = p_after_widening(p, fixed, difference, ours.degrees_of_freedom)
        for row, at in models.items():
            figures[at] = panel.with_luck(row, figures[at], units)
    contrast = Contrast(figures[0], figures[1], difference, len(meetings), p, generalises=generalises)
    return Compared(first, second, contrast, cohort.patients(units & cohort.times.event))
