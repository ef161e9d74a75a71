"""Two raters or models at a time, each pair on the units that both rated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.delong import auc_difference
from oralsite.translation import gettext_noop
from raters.stats.mcnemar import mcnemar, mean_gain
from raters.stats.panel import Panel
from raters.stats.scoreboard import LeftOut, left_out

MEASURES = ("sensitivity", "specificity", "accuracy", "auc")
NOTHING_SHARED = gettext_noop("The two share no such case.")


@dataclass(frozen=True)
class Difference:
    """The first less the second. `holm` is `p` corrected for all the pairs compared on this measure."""

    estimate: Estimate
    p: float | None = None
    holm: float | None = None


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    differences: dict[str, Difference]
    left_out: LeftOut


def compare_pairs(panel: Panel, chosen: Sequence[tuple[int, int]]) -> list[Pair]:
    pairs = [_compare(panel, *two) for two in chosen]
    for measure in MEASURES:
        tested = [pair.differences for pair in pairs if pair.differences[measure].p is not None]
        corrected = holm(np.array([one[measure].p for one in tested], dtype=float))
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

    def on(units: Flags) -> Difference:
        clusters = panel.clusters(units)
        found = mean_gain(gains[units], clusters, if_empty=NOTHING_SHARED)
        return Difference(found, mcnemar(gains[units], clusters) if found.defined else None)

    ranks = np.array([panel.ranks(first, truth), panel.ranks(second, truth)])
    ranked = (truth >= 0) & np.isfinite(ranks).all(axis=0)
    areas = auc_difference(truth[ranked] == 1, ranks[0, ranked], ranks[1, ranked], panel.clusters(ranked))
    differences = (on(both & (truth == 1)), on(both & (truth == 0)), on(both), Difference(*areas))
    return Pair(
        first, second, dict(zip(MEASURES, differences, strict=True)), left_out(panel, truth, first, second)
    )
