"""The panel as a whole against a model, or against itself under another condition."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.arrays import Flags, Floats, Indices
from oralsite.translation import gettext_noop
from raters.stats.fixed_raters import for_these_raters
from raters.stats.grading import why_no_kappa, with_reference
from raters.stats.jackknife import KAPPA, PROPORTIONS, counted
from raters.stats.obuchowski_rockette import Analysis, TStatistic
from raters.stats.panel import Panel, read_enough
from raters.stats.resolution import comparable_ranks
from raters.stats.score_limits import Meeting, Reach
from raters.stats.scoreboard import score
from raters.stats.widening import Bounds, allowing_for_models, bounds_of, holding, p_after_widening

METHOD = "Obuchowski-Rockette, jackknife by patient"
WEAK_TAIL = "the raters' limit on the logit"
TAIL_SHARE = 0.6  # by simulation: with none, differences cover 91%; with all, true gaps are missed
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
    `left_out` names the raters who share too few cases between the sides to count in a mean.
    """

    first: Estimate
    second: Estimate
    difference: Estimate
    readers: int = 0
    p: float | None = None
    df: float | None = None
    generalises: bool = False
    left_out: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        """CANNOT_TELL does not mean that the two are equal."""
        if (self.difference.low or 0) > 0:
            return Verdict.BETTER
        return Verdict.WORSE if (self.difference.high or 0) < 0 else Verdict.CANNOT_TELL

    def is_non_inferior(self, margin: float) -> bool:
        return self.difference.low is not None and self.difference.low > -margin


@dataclass(frozen=True)
class Meetings:
    """Of the raters who count, the units behind them, and the names of those who read too little."""

    each: list[Meeting]
    behind: Flags
    left_out: tuple[str, ...]


def model_against_panel(panel: Panel, model: int, measure: str) -> Contrast:
    """The model is repeated once for each reader, on that reader's cases and against their standard."""
    found = _contrast([(panel, model), (panel, None)], measure)
    # On the same cases, the model has one interval wherever it is shown.
    own = (
        with_reference(panel, model)
        if measure == KAPPA
        else getattr(score(panel, model).performance, measure)
    )
    same = own.n == found.first.n and own.defined and math.isclose(own.value or 0, found.first.value or 0)
    return replace(found, first=own) if same else found


def between_conditions(first: Panel, second: Panel, measure: str) -> Contrast:
    return _contrast([(first, None), (second, None)], measure)


def raters_mean(panel: Panel, measure: str) -> Estimate:
    """Each on the cases that they assessed, with the interval that it has in a contrast."""
    return between_conditions(panel, panel, measure).second


def analyse(sides: Sequence[Side], measure: str) -> Analysis | None:
    """It takes two readers. The last side gives the standard."""
    return _analysis(_meetings(sides, measure), sides[-1][0], measure)


def _meetings(sides: Sequence[Side], measure: str) -> Meetings:
    base, found = sides[-1][0], {}
    for reader in base.humans:
        truth = base.truth(reader, as_grades=measure == KAPPA)
        answers = _answers(sides, reader, measure, truth)
        shared = (truth >= 0) & np.isfinite(answers).all(axis=0)
        meeting = Meeting(truth[shared], answers[:, shared], base.clusters(shared), len(base.positive))
        found[reader] = meeting, shared & counted(measure, truth)
    enough = read_enough({reader: meeting.clusters.units for reader, (meeting, _) in found.items()})
    kept = [reader for reader in enough if found[reader][0].figures(measure)]
    return Meetings(
        [found[reader][0] for reader in kept],
        np.any([found[reader][1] for reader in kept], axis=0),
        tuple(base.names[reader] for reader in found if reader not in kept),
    )


def _answers(sides: Sequence[Side], reader: int, measure: str, truth: Indices) -> Floats:
    """By side, with NaN for no answer."""
    first, model = sides[0]
    if measure != "auc":
        said_by = Panel.graded if measure == KAPPA else Panel.answers
        said = np.array([said_by(panel, reader if row is None else row, truth) for panel, row in sides])
        return np.where(said < 0, np.nan, said)
    if model is not None:
        return comparable_ranks(first, model, reader, truth)
    return np.array([panel.ranks(reader, truth) for panel, _ in sides])


def _analysis(meetings: Meetings, panel: Panel, measure: str) -> Analysis | None:
    if len(meetings.each) < 2:
        return None
    figures = list(zip(*(one.figures(measure) for one in meetings.each), strict=True))
    return Analysis(figures, panel.clusters(meetings.behind).sizes > 0)


def _contrast(sides: Sequence[Side], measure: str) -> Contrast:
    (panel, model), (of_figure, of_gap) = sides[0], bounds_of(measure)
    why = why_no_kappa(sides[-1][0], *([] if model is None else [model])) if measure == KAPPA else ""
    if why or not (meetings := _meetings(sides, measure)).each:
        nothing = Estimate.undefined(why or TOO_LITTLE)
        return Contrast(nothing, nothing, nothing)
    fixed = for_these_raters(meetings.each, measure, panel.clusters(meetings.behind))
    first, second, difference = fixed.first, fixed.second, fixed.difference
    analysis = _analysis(meetings, panel, measure)
    gap = analysis and analysis.difference(0, 1)
    if analysis and gap:
        first = _mean_in_general(first, analysis.mean(0), of_figure) if model is None else first
        second = _mean_in_general(second, analysis.mean(1), of_figure)
        difference = in_general(difference, gap, of_gap)
        if model is not None:
            above = math.hypot(Reach.of(difference).above, TAIL_SHARE * analysis.mean(1).weak_tail)
            difference = holding(difference, Reach(above=above), WEAK_TAIL, of_gap)
    if model is not None:
        difference = allowing_for_models(difference, panel, {model: Reach.of(first)}, meetings.behind, of_gap)
        first = first if measure in PROPORTIONS else panel.with_luck(model, first, meetings.behind, of_figure)
    generalises = bool(gap and gap.error)
    found = Contrast(
        first, second, difference, len(meetings.each), None, None, generalises, meetings.left_out
    )
    if not gap or not generalises or fixed.is_scant:
        return found
    usual = _usual(gap, difference.n, of_gap)
    return replace(found, p=p_after_widening(gap.p, usual, difference, gap.df), df=gap.df)


def _mean_in_general(fixed: Estimate, found: TStatistic, bounds: Bounds) -> Estimate:
    mean = in_general(fixed, found, bounds)
    return holding(mean, Reach(below=math.hypot(Reach.of(mean).below, found.weak_tail)), WEAK_TAIL, bounds)


def in_general(fixed: Estimate, found: TStatistic, bounds: Bounds) -> Estimate:
    """Other raters can only add doubt, so the interval is never narrower than that for these raters."""
    if not found.error:
        return fixed
    cautious = Reach(found.cautious_half, found.cautious_half)
    general = holding(_usual(found, fixed.n, bounds), cautious, "Banerjee's limits", bounds)
    return holding(general, Reach.of(fixed), "the interval for these raters", bounds)


def _usual(found: TStatistic, n: int, bounds: Bounds) -> Estimate:
    return Estimate.around(found.value, *np.clip(found.limits, *bounds), n=n, method=METHOD, se=found.error)
