"""A model's calls beside the references, whatever gave the scores, and the figures that follow."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar
from uuid import UUID

import numpy as np

from annotations.models import Case
from classifier.metrics import Counts, Estimate, FoldFit, Folds, Performance, paired_difference, performance
from classifier.models import Learner, Sample
from classifier.plans.results import Comparison

UnitId = int | UUID | None
Key = TypeVar("Key", bound=Hashable)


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
    known = [pair for pair in pairs if pair[0].truth is not None]
    patients = [first.person for first, _second in known]
    each = [Folds.of(pair[side].fit for pair in known) for side in (0, 1)]
    return paired_difference(
        truth=[bool(first.truth) for first, _second in known],
        first=[first.called for first, _second in known],
        second=[second.called for _first, second in known],
        patients=patients,
        # Two experiments may have different folds. Those that leave more in doubt count.
        folds=max(each, key=lambda folds: folds.variance_factor(patients)),
    )


def performance_of(calls: Sequence[UnitCall]) -> Performance:
    known = [call for call in calls if call.truth is not None]
    return performance(
        truth=[bool(call.truth) for call in known],
        called=[call.called for call in known],
        patients=[call.person for call in known],
        scores=[call.score for call in known] if all(call.ranked for call in known) else None,
        folds=Folds.of(call.fit for call in known),
    )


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
