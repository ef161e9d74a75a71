"""The panel as a whole against a model, or against itself under another condition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import isclose

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.arrays import Flags
from classifier.metrics.clusters import Clusters
from classifier.metrics.wilson import wilson
from oralsite.translation import gettext_noop
from raters.stats.jackknife import Jackknifed, counted, jackknife
from raters.stats.mcnemar import mean_gain
from raters.stats.obuchowski_rockette import Analysis, TStatistic
from raters.stats.panel import Panel
from raters.stats.scoreboard import score

FEWEST_READERS = 5
FEWEST_PATIENTS, FEWEST_DISAGREEING = 20, 3
METHOD = "Obuchowski-Rockette, jackknife by patient"
TOO_LITTLE = gettext_noop("No rater has enough cases with a reference that were assessed both ways.")

Side = tuple[Panel, int | None]  # a panel, and the model that stands in for each of its readers, if any


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    CANNOT_TELL = "cannot_tell"


@dataclass(frozen=True)
class Contrast:
    """The first side less the second, each the mean over `readers` on the cases that both sides assessed.

    Without `generalises`, the interval is about these readers alone: there was one, or they did not vary.
    """

    first: Estimate
    second: Estimate
    difference: Estimate
    readers: int = 0
    p: float | None = None
    df: float | None = None
    generalises: bool = False

    @property
    def verdict(self) -> Verdict:
        """CANNOT_TELL does not mean that the two are equal."""
        if (self.difference.low or 0) > 0:
            return Verdict.BETTER
        return Verdict.WORSE if (self.difference.high or 0) < 0 else Verdict.CANNOT_TELL

    def is_non_inferior(self, margin: float) -> bool:
        return self.difference.low is not None and self.difference.low > -margin


def model_against_panel(panel: Panel, model: int, measure: str) -> Contrast:
    """The model is repeated once for each reader, on that reader's cases and against their standard."""
    found = _contrast([(panel, model), (panel, None)], measure)
    # On the same cases, the model has one interval wherever it is shown.
    own: Estimate = getattr(score(panel, model).performance, measure)
    same = own.n == found.first.n and own.defined and isclose(own.value or 0, found.first.value or 0)
    return replace(found, first=own) if same else found


def between_conditions(first: Panel, second: Panel, measure: str) -> Contrast:
    return _contrast([(first, None), (second, None)], measure)


def analyse(sides: Sequence[Side], measure: str) -> tuple[Analysis | None, list[list[Jackknifed]], Flags]:
    """Also each side's figures by reader, and the units behind them. The last side gives the standard."""
    base = sides[-1][0]
    figures: list[list[Jackknifed]] = [[] for _ in sides]
    behind = np.zeros(len(base.patients), dtype=bool)
    for reader in base.humans:
        truth = base.truth(reader)
        rows = [(panel, reader if model is None else model) for panel, model in sides]
        if measure == "auc":
            answers = np.array([panel.ranks(row, truth) for panel, row in rows])
        else:
            answers = np.array([panel.answers(row, truth) for panel, row in rows], dtype=float)
            answers[answers < 0] = np.nan
        shared = (truth >= 0) & np.isfinite(answers).all(axis=0)
        found = [
            jackknife(measure, truth[shared] == 1, one[shared], base.clusters(shared)) for one in answers
        ]
        if all(found):
            for each, one in zip(figures, filter(None, found), strict=True):
                each.append(one)
            behind |= shared & counted(measure, truth)
    return (
        Analysis(figures, base.clusters(behind).sizes > 0) if len(figures[0]) > 1 else None,
        figures,
        behind,
    )


def _contrast(sides: Sequence[Side], measure: str) -> Contrast:
    analysis, figures, behind = analyse(sides, measure)
    if not figures[0]:
        nothing = Estimate.undefined(TOO_LITTLE)
        return Contrast(nothing, nothing, nothing)
    clusters, readers = sides[-1][0].clusters(behind), len(figures[0])
    first, second = (
        _mean(analysis.mean(place) if analysis and sides[place][1] is None else None, each, clusters)
        for place, each in enumerate(figures)
    )
    own, disagreements = _for_these_readers(figures, clusters)
    if not analysis or not (gap := analysis.difference(0, 1)).error:
        return Contrast(first, second, own, readers)
    low, high = np.clip(gap.limits, -1, 1)
    if disagreements >= FEWEST_DISAGREEING and clusters.patients >= FEWEST_PATIENTS:
        difference = Estimate.around(gap.value, low, high, n=clusters.units, method=METHOD)
        return Contrast(first, second, difference, readers, gap.p, gap.df, generalises=True)
    # A jackknife cannot find the spread of disagreements that it hardly saw, so its p is not given.
    low, high = min(low, own.low or 0), max(high, own.high or 0)
    widened = Estimate.around(
        gap.value, low, high, n=clusters.units, method=f"{METHOD}, widened to Bonett and Price's"
    )
    return Contrast(first, second, widened, readers, generalises=True)


def _mean(found: TStatistic | None, figures: list[Jackknifed], clusters: Clusters) -> Estimate:
    if found and found.error:
        return Estimate.around(found.value, *np.clip(found.limits, 0, 1), n=clusters.units, method=METHOD)
    value = float(np.mean([one.value for one in figures]))
    pulls = np.mean([one.without for one in figures], axis=0)[clusters.sizes > 0]
    variance = pulls.var() * (len(pulls) - 1)
    n = min(value * (1 - value) / variance, clusters.units) if variance > 1e-18 else clusters.patients
    return Estimate.around(value, *wilson(value, n), n=clusters.units, method="Wilson with an effective n")


def _for_these_readers(figures: list[list[Jackknifed]], clusters: Clusters) -> tuple[Estimate, int]:
    """From patients' pseudo-values, in a form that holds with no disagreement. Also how many disagree."""
    value = float(np.mean([one.value - other.value for one, other in zip(*figures, strict=True)]))
    without = np.mean([one.without - other.without for one, other in zip(*figures, strict=True)], axis=0)
    without = without[clusters.sizes > 0]
    gains = value + (len(without) - 1) * (without.mean() - without)
    found = mean_gain(gains, Clusters.of(np.arange(len(gains))), if_empty=TOO_LITTLE)
    method = "Bonett and Price on jackknife pseudo-values, for these raters only"
    return Estimate.around(value, found.low or 0, found.high or 0, n=clusters.units, method=method), int(
        np.sum(np.abs(gains) > 1e-9)
    )
