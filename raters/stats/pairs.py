"""Two raters or models at a time, each pair on the units that both rated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from classifier.metrics import Estimate
from classifier.metrics.arrays import Floats, Indices
from classifier.metrics.delong import auc, auc_difference
from classifier.metrics.proportion import Proportion
from classifier.metrics.quantiles import t95
from oralsite.translation import gettext_noop
from raters.stats.fixed_raters import for_these_raters
from raters.stats.grading import why_no_kappa
from raters.stats.jackknife import KAPPA, PROPORTIONS, counted
from raters.stats.mcnemar import mcnemar, mean_gain
from raters.stats.panel import Panel
from raters.stats.resolution import comparable_ranks
from raters.stats.score_limits import Meeting, Reach, score_reaches
from raters.stats.scoreboard import LeftOut, left_out
from raters.stats.widening import allowing_for_models, bounds_of, holding, p_after_widening

NOTHING_SHARED = gettext_noop("The two share no such case.")
TOO_FEW_GRADED = gettext_noop("The two graded too few patients of different reference grades.")


@dataclass(frozen=True)
class Difference:
    """The first less the second. `p` is the test's own, and `widened_p` agrees with the interval.

    `holm` is `widened_p` corrected for all the pairs compared on this measure.
    """

    estimate: Estimate
    p: float | None = None
    widened_p: float | None = None
    holm: float | None = None


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    differences: dict[str, Difference]
    left_out: LeftOut


def compare_pairs(panel: Panel, chosen: Sequence[tuple[int, int]]) -> list[Pair]:
    pairs = [_compare(panel, *two) for two in chosen]
    for measure in pairs[0].differences if pairs else ():
        tested = [pair.differences for pair in pairs if pair.differences[measure].p is not None]
        corrected = holm(np.array([one[measure].widened_p for one in tested], dtype=float))
        for one, p in zip(tested, corrected, strict=True):
            one[measure] = replace(one[measure], holm=float(p))
    return pairs


def holm(p: Floats) -> Floats:
    order, corrected = np.argsort(p), np.empty_like(p)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return corrected


def _compare(panel: Panel, first: int, second: int) -> Pair:
    truth = panel.truth(first, second)
    one, other = panel.answers(first, truth), panel.answers(second, truth)
    both = (truth >= 0) & (one >= 0) & (other >= 0)
    gains = (one == truth).astype(float) - (other == truth)

    def on(measure: str) -> Difference:
        units = both & counted(measure, truth)
        clusters = panel.clusters(units)
        found = mean_gain(gains[units], clusters, if_empty=NOTHING_SHARED)
        if not found.defined:
            return Difference(found)
        own = {
            row: Reach.of(Proportion((calls == truth)[units], clusters).estimate(if_empty=NOTHING_SHARED))
            for row, calls in ((first, one), (second, other))
            if not panel.human[row]
        }
        widened = allowing_for_models(found, panel, _as_they_move(own, second), units)
        p = mcnemar(gains[units], clusters)
        return Difference(widened, p, p_after_widening(p, found, widened))

    differences = {one: on(one) for one in PROPORTIONS} | {"auc": _areas(panel, first, second, truth)}
    if panel.compares_grades:
        differences[KAPPA] = _kappas(panel, first, second)
    return Pair(first, second, differences, left_out(panel, truth, first, second))


def _kappas(panel: Panel, first: int, second: int) -> Difference:
    if why := why_no_kappa(panel, first, second):
        return Difference(Estimate.undefined(why))
    truth = panel.truth(first, second, as_grades=True)
    grades = np.array([panel.graded(row, truth) for row in (first, second)])
    units = (truth >= 0) & (grades >= 0).all(axis=0)
    clusters = panel.clusters(units)
    meeting = Meeting(truth[units], grades[:, units].astype(float), clusters, len(panel.positive))
    if not meeting.figures(KAPPA):
        return Difference(Estimate.undefined(TOO_FEW_GRADED, clusters.units))
    fixed = for_these_raters([meeting], KAPPA, clusters)
    own = {
        row: Reach.of(one)
        for row, one in ((first, fixed.first), (second, fixed.second))
        if not panel.human[row]
    }
    widened = allowing_for_models(
        fixed.difference, panel, _as_they_move(own, second), units, bounds_of(KAPPA)[1]
    )
    if fixed.is_scant or not widened.se:
        return Difference(widened)
    value, df = widened.numbers[0], clusters.patients - 1
    p, half = 2 * float(stdtr(df, -abs(value) / widened.se)), t95(df) * widened.se
    usual = replace(widened, low=value - half, high=value + half)
    return Difference(widened, p, p_after_widening(p, usual, widened, df))


def _areas(panel: Panel, first: int, second: int, truth: Indices) -> Difference:
    ranks = comparable_ranks(panel, first, second, truth)
    units = (truth >= 0) & np.isfinite(ranks).all(axis=0)
    positive, ranks, clusters = truth[units] == 1, ranks[:, units], panel.clusters(units)
    usual, p = auc_difference(positive, ranks[0], ranks[1], clusters)
    if p is None:
        return Difference(usual)
    mover = score_reaches([Meeting(truth[units], ranks, clusters)], "auc").difference
    own = {
        row: Reach.of(auc(positive, each, clusters))
        for row, each in zip((first, second), ranks, strict=True)
        if not panel.human[row]
    }
    widened = holding(usual, mover, "MOVER's limits")
    widened = allowing_for_models(widened, panel, _as_they_move(own, second), units)
    return Difference(widened, p, p_after_widening(p, usual, widened))


def _as_they_move(own: dict[int, Reach], second: int) -> dict[int, Reach]:
    """A difference falls as its second figure rises."""
    return {row: Reach(one.above, one.below) if row == second else one for row, one in own.items()}
