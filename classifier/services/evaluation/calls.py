"""A model's calls beside the references, whatever gave the scores, and the figures that follow."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar
from uuid import UUID

import numpy as np

from annotations.models import Case
from classifier.metrics import Counts, Estimate, FoldFit, Folds, Performance, paired_difference, performance
from classifier.metrics.survival.times import Times
from classifier.metrics.survival.usefulness import paired_difference_at, performance_at
from classifier.models import Learner, Sample
from classifier.plans.results import Comparison

UnitId = int | UUID | None
Key = TypeVar("Key", bound=Hashable)


class Followed(NamedTuple):
    """What a call on a risk is judged by. Times are in days."""

    time: float
    event: bool
    died: bool
    horizon: float

    @property
    def by_horizon(self) -> bool | None:
        """Whether the event came by then. None for a case that was still well when last seen, earlier."""
        if self.event and self.time <= self.horizon:
            return True
        return False if self.died or self.time >= self.horizon else None


@dataclass(frozen=True, kw_only=True)
class UnitCall:
    """One unit's call beside its reference, if it has one."""

    key: UnitId
    case: Case
    person: int  # the same for patients who count as one
    site: str
    score: float
    called: bool
    reference: str
    truth: bool | None
    reference_version: int | None = None
    image_id: int | None = None  # one that shows it
    sample: Sample | None = None  # its first, where it has any
    fit: FoldFit | None = None  # None where the finished model scored it
    grade: str | None = None  # where the model predicted one
    familiar: bool | None = None  # None where that was not checked
    accepted: bool = False  # familiar only because a lead accepted its site
    ranked: bool = True  # False where the score only repeats the call
    followed: Followed | None = None  # for a risk

    @property
    def is_judged(self) -> bool:
        """A censored case has no truth, and still counts."""
        return self.truth is not None or self.followed is not None

    @property
    def fold(self) -> int | None:
        return self.fit.number if self.fit else None

    @property
    def withheld(self) -> bool:
        return self.familiar is False

    @property
    def unfamiliar(self) -> bool:
        """As it was measured, whether or not its call is withheld."""
        return self.withheld or self.accepted

    @property
    def wrong(self) -> bool:
        return self.truth is not None and self.called != self.truth


Calls = Mapping[str, Sequence[UnitCall]]  # by learner. Each has called the same units, in the same order.


def compare(calls: Calls) -> Comparison:
    leads = {
        one: difference_of(list(zip(calls[Learner.MODEL], calls[one], strict=True)))
        for one in (Learner.COLOUR, Learner.COUNT, Learner.TISSUE)
        if one in calls
    }
    return replace(
        side_by_side(calls),
        advantage=leads.get(Learner.COLOUR),
        advantage_over_count=leads.get(Learner.COUNT),
        advantage_over_tissue=leads.get(Learner.TISSUE),
    )


def side_by_side(calls: Calls) -> Comparison:
    found = {learner: performance_of(each) for learner, each in calls.items()}
    return Comparison(
        found[Learner.MODEL],
        found.get(Learner.COLOUR),
        found.get(Learner.SITE),
        found.get(Learner.COUNT),
        tissue=found.get(Learner.TISSUE),
    )


def by_site(calls: Calls) -> list[tuple[str, Comparison]]:
    sites = grouped(calls, lambda call: call.site)
    return [(name, side_by_side(sites[name])) for name in sorted(sites)]


def difference_of(pairs: Sequence[tuple[UnitCall, UnitCall]]) -> Estimate:
    ours, theirs = ([pair[side] for pair in pairs if pair[0].is_judged] for side in (0, 1))
    first, second = (np.array([call.called for call in calls], dtype=bool) for calls in (ours, theirs))
    patients, each = (
        [call.person for call in ours],
        (Folds.of(call.fit for call in one) for one in (ours, theirs)),
    )
    # Two experiments may have different folds. Those that leave more in doubt count.
    folds = max(each, key=lambda one: one.variance_factor(patients))
    if ours and (followed := ours[0].followed):
        return paired_difference_at(times_of(ours), first, second, patients, followed.horizon, folds)
    return paired_difference([bool(call.truth) for call in ours], first, second, patients, folds)


def performance_of(calls: Sequence[UnitCall]) -> Performance:
    known = [call for call in calls if call.is_judged]
    called, scores = (
        np.array([call.called for call in known], dtype=bool),
        np.array([call.score for call in known]),
    )
    patients, folds = [call.person for call in known], Folds.of(call.fit for call in known)
    if known and (followed := known[0].followed):
        return performance_at(times_of(known), called, scores, patients, followed.horizon, folds)
    truth, ranked = [bool(call.truth) for call in known], all(call.ranked for call in known)
    return performance(truth, called, patients, scores if ranked else None, folds)


def times_of(calls: Sequence[UnitCall]) -> Times:
    """Of those that were followed."""
    return Times.of(*np.reshape([call.followed[:3] for call in calls if call.followed], (-1, 3)).T)


def counts_of(calls: Sequence[UnitCall]) -> Counts:
    known = [(call.truth, call.called) for call in calls if call.truth is not None]
    return Counts.of(*np.array(known, dtype=bool).reshape(-1, 2).T)


def grouped(calls: Calls, key: Callable[[UnitCall], Key]) -> Mapping[Key, Calls]:
    """By the model's calls; the baselines' go with them."""
    groups: dict[Key, dict[str, list[UnitCall]]] = defaultdict(lambda: {learner: [] for learner in calls})
    keys = [key(call) for call in calls[Learner.MODEL]]
    for learner, each in calls.items():
        for group, call in zip(keys, each, strict=True):
            groups[group][learner].append(call)
    return groups
