"""The units that are at risk, with what became of them, and each grader's figures on those."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.arrays import Flags, Indices
from classifier.metrics.survival.concordance import concordance
from classifier.metrics.survival.curves import Curve, cumulative_incidence
from classifier.metrics.survival.horizon import auc_at, sensitivity_and_specificity
from classifier.metrics.survival.log_rank import LogRank, log_rank
from classifier.metrics.survival.times import Times
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop, ngettext
from raters.stats.outcome.graders import Grader, Who
from raters.stats.panel import Panel
from raters.stats.scoreboard import NO_CALLS

SCORES_ONLY = gettext_noop("It made no call, as with scores that have no threshold.")
FEWEST_EVENTS = 10  # patients; below it, nobody is called better
FEW_EVENTS = 50
FEWEST_EXPECTED = 5  # events in a group, for the log-rank test's p to be exact enough


@dataclass(frozen=True)
class Course:
    """Of one unit. Without the event or a death, it is censored. A blank treatment is not known."""

    time: float
    event: bool
    died: bool = False
    treatment: str = ""


@dataclass(frozen=True)
class AtHorizon:
    sensitivity: Estimate
    specificity: Estimate
    auc: Estimate


@dataclass(frozen=True, eq=False)
class Cohort:
    """`places` are those of its units in the ratings table."""

    panel: Panel
    graders: dict[Who, Grader]
    times: Times
    treatments: np.ndarray
    places: Indices

    @classmethod
    def of(cls, panel: Panel, graders: Sequence[Grader], courses: Sequence[Course | None]) -> Self:
        """A unit without a course is left out, and so is a grader who answered none of the others."""
        kept, known = np.array([one is not None for one in courses], bool), [one for one in courses if one]
        return cls(
            panel.only(kept),
            {one.who: one.among(kept) for one in graders if one.answered[kept].any()},
            Times.of(*([getattr(one, part) for one in known] for part in ("time", "event", "died"))),
            np.array([one.treatment for one in known], dtype=str),
            np.flatnonzero(kept),
        )

    def among(self, units: Flags) -> "Cohort":
        graders = {who: one.among(units) for who, one in self.graders.items()}
        times = self.times.among(units)
        return Cohort(self.panel.only(units), graders, times, self.treatments[units], self.places[units])

    @property
    def everyone(self) -> Flags:
        return np.ones(len(self.times), dtype=bool)

    @property
    def models(self) -> list[int]:
        return [row for row in self.panel.models if row in self.graders]

    @property
    def raters(self) -> list[int]:
        return [row for row in self.panel.humans if row in self.graders]

    def patients(self, units: Flags) -> int:
        return self.panel.clusters(units).patients

    @cached_property
    def by_treatment(self) -> dict[str, "Cohort"]:
        """Empty where all were treated alike, or nothing is known of it."""
        names = sorted(set(self.treatments.tolist()), key=lambda name: (not name, name))
        return {name: self.among(self.treatments == name) for name in names} if len(names) > 1 else {}

    def curve(self, units: Flags) -> Curve:
        return cumulative_incidence(self.times.among(units), self.panel.clusters(units))

    def curves(self, who: Who) -> dict[int, Curve]:
        """By the place of the group's name."""
        groups = self.graders[who].groups
        return {one: self.curve(groups == one) for one in np.unique(groups[groups >= 0]).tolist()}

    def log_rank(self, groups: np.ndarray, units: Flags) -> LogRank:
        return log_rank(self.times.among(units), groups[units], self.panel.clusters(units))

    def log_rank_of(self, who: Who) -> LogRank:
        return self.log_rank(self.graders[who].groups, self.graders[who].groups >= 0)

    def strata(self, *graders: Who) -> Indices:
        """Scores from different sites' fits cannot be ranked together."""
        folds = [one for who in graders if (one := self.panel.folds.get(who)) and not one.comparable]  # type: ignore[arg-type]
        numbers = np.array([np.zeros(len(self.times)), *(one.numbers for one in folds)])
        return np.unique(numbers, axis=1, return_inverse=True)[1] if folds else numbers[0].astype(np.intp)

    def c_index(self, who: Who, *, within_treatments: bool = False) -> Estimate:
        """At the grader's own resolution."""
        grader, strata = self.graders[who], self.strata(who)
        units = grader.answered
        if grader.why:
            return Estimate.undefined(grader.why, int(units.sum()))
        if within_treatments:
            strata = strata * len(strata) + np.unique(self.treatments, return_inverse=True)[1]
        clusters = self.panel.clusters(units)
        found = concordance(self.times.among(units), grader.ranks[units], clusters, strata[units])
        return self._with_luck(grader, found)

    def at_horizon(self, who: Who, horizon: float) -> AtHorizon:
        grader = self.graders[who]
        called, ranked = grader.calls >= 0, grader.answered
        shares = (Estimate.undefined(SCORES_ONLY if self.panel.positive.any() else NO_CALLS),) * 2
        if called.any():
            times, clusters = self.times.among(called), self.panel.clusters(called)
            shares = sensitivity_and_specificity(times, grader.calls[called], clusters, horizon)
        if grader.why:
            return AtHorizon(*shares, Estimate.undefined(grader.why))
        times, clusters = self.times.among(ranked), self.panel.clusters(ranked)
        area = auc_at(times, grader.ranks[ranked], clusters, horizon, self.strata(who)[ranked])
        return AtHorizon(*shares, self._with_luck(grader, area))

    def _with_luck(self, grader: Grader, found: Estimate) -> Estimate:
        return found if grader.row is None else self.panel.with_luck(grader.row, found, grader.answered)


def how_little(cohort: Cohort) -> list[str]:
    """What follow-up can tell depends on the patients with the event, and hardly on the others."""
    if not (count := cohort.patients(cohort.times.event)):
        return [_("No patient has had the event, so nothing can be told about who foretells it.")]
    if count < FEWEST_EVENTS:
        text = ngettext(
            "Only %(count)d patient had the event. With fewer than %(least)d, the figures describe these "
            "cases, and cannot show that anyone foretells it better than another.",
            "Only %(count)d patients had the event. With fewer than %(least)d, the figures describe these "
            "cases, and cannot show that anyone foretells it better than another.",
            count,
        )
        return [text % {"count": count, "least": FEWEST_EVENTS}]
    text = _(
        "With %(count)d patients who had the event, Harrell's C is known to about ±%(half).2f, so only large "
        "differences can show. Finding none does not mean that there is none."
    )
    # The standard error of a C near one half is 1 / √(12 × events).
    return [text % {"count": count, "half": 1.96 / (12 * count) ** 0.5}] * (count < FEW_EVENTS)
