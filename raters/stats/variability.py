"""How much the members of a group differ, and each rater's habits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, chdtri

from classifier.metrics import Estimate, Performance
from classifier.metrics.mean import mean_of
from oralsite.translation import gettext_noop
from raters.stats.panel import Panel, read_enough

MEASURES = ("accuracy", "sensitivity", "specificity", "d")
TOO_FEW = gettext_noop("A spread needs two or more.")
NO_OTHERS = gettext_noop("Fewer than two patients were also graded by another rater.")
UNTIMED = gettext_noop("Fewer than six reads were timed.")


@dataclass(frozen=True)
class Spread:
    """The n of `sd` counts raters or models, not cases."""

    sd: Estimate
    mean: float | None = None
    lowest: float | None = None
    highest: float | None = None


def spread(group: Sequence[Performance], measure: str) -> Spread:
    return _spread_of([figure.value for one in group if (figure := getattr(one, measure)).defined])


def _spread_of(figures: Sequence[float]) -> Spread:
    """The sample SD, with the chi-squared interval that takes the figures to be normal."""
    values = np.array(figures)
    if len(values) < 2:
        return Spread(Estimate.undefined(TOO_FEW, len(values)))
    sd, df = values.std(ddof=1), len(values) - 1
    low, high = (sd * math.sqrt(df / chdtri(df, tail)) for tail in (0.025, 0.975))
    # Equal figures are luck on few cases, and put no limit on the true spread.
    found = Estimate.around(sd, low, min(high, 1) if sd > 1e-12 else 1, n=len(values), method="chi-squared")
    return Spread(found, float(values.mean()), float(values.min()), float(values.max()))


def spreads_on_shared_reads(first: Panel, second: Panel) -> tuple[Estimate, Estimate]:
    """The SD of accuracy between raters in two sittings, each rater on the cases that they read in both."""
    hits = {}
    for row in second.humans:
        truth = second.truth(row)
        calls = np.array([first.answers(row, truth), second.answers(row, truth)])
        hits[row] = (calls == truth)[:, (truth >= 0) & (calls >= 0).all(axis=0)]
    rows = read_enough({row: one.shape[1] for row, one in hits.items()})
    one, other = (_spread_of([hits[row][side].mean() for row in rows]).sd for side in (0, 1))
    return one, other


def leaning(panel: Panel, row: int) -> Estimate:
    """How many grades above the other raters' mean this rater grades."""
    others = panel.grades[[one for one in panel.humans if one != row]]
    count = (others >= 0).sum(axis=0)
    shared = (panel.grades[row] >= 0) & (count > 0)
    gaps = panel.grades[row][shared] - np.maximum(others, 0).sum(axis=0)[shared] / count[shared]
    most = len(panel.positive) - 1
    return mean_of(gaps, panel.clusters(shared), (-most, most), NO_OTHERS)


def reading_time(panel: Panel, row: int) -> Estimate:
    """The median of active seconds, between the order statistics that hold it at least 95 times in 100."""
    seconds = np.sort(panel.seconds[row][np.isfinite(panel.seconds[row])])
    outside = int((bdtr(np.arange(len(seconds)), len(seconds), 0.5) <= 0.025).sum())
    if not outside:
        return Estimate.undefined(UNTIMED, len(seconds))
    low, high = seconds[outside - 1], seconds[-outside]
    return Estimate.around(float(np.median(seconds)), low, high, n=len(seconds), method="order statistics")
