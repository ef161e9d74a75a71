"""Folds of whole patients, stratified by diagnosis and site, and the tuning patients inside each.

Patients who share a picture count as one. Those who only train are never held out, nor tuned on.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from classifier.plans.errors import PlanError
from classifier.plans.splitting.protocols import BySite, HoldOut, KFold, LeaveOneOut, Protocol
from classifier.plans.splitting.refusals import (
    ALL_IN_ONE_FOLD,
    FEW_TO_TEST,
    NO_PATIENT,
    ONE_PATIENT,
    refusal_about,
)
from oralsite.linking import joined, with_linked
from oralsite.translation import gettext as _

Patient = TypeVar("Patient", int, str)
Class = tuple[bool, str]  # whether it is positive, and its name
SIDES = [(True, "positive"), (False, "negative")]


@dataclass(frozen=True)
class LabelledSample(Generic[Patient]):
    """One sample or unit, as a split sees it. A patient may have many, with either label."""

    patient: Patient
    positive: bool
    site: str = ""
    grade: str = ""  # where a model tells grades apart, each is a class
    link: int | None = None  # the same for patients who share a picture
    trains_only: bool = False  # an outliner behind the samples learnt this patient's diagnosis


@dataclass(frozen=True)
class Fold(Generic[Patient]):
    number: int  # from 1, as people count them
    train: frozenset[Patient]  # tuning patients are taken from these
    test: frozenset[Patient]


class Cohort(Generic[Patient]):
    """The patients behind some samples. Nothing depends on the order of the samples.

    With `sides_suffice`, grades are spread evenly over the folds, but a fit may lack a rare one.
    """

    def __init__(self, samples: Iterable[LabelledSample[Patient]], *, sides_suffice: bool = False) -> None:
        self.labels: dict[Patient, set[Class]] = defaultdict(set)
        self.sites: dict[Patient, str] = {}
        links, untested = defaultdict(set), set()
        for sample in samples:
            self.labels[sample.patient].add(
                (bool(sample.positive), sample.grade) if sample.grade else SIDES[not sample.positive]
            )
            self.sites[sample.patient] = min(sample.site, self.sites.get(sample.patient, sample.site))
            if sample.link is not None:
                links[sample.link].add(sample.patient)
            if sample.trains_only:
                untested.add(sample.patient)
        self.patients: frozenset[Patient] = frozenset(self.labels)
        self.linked: list[frozenset[Patient]] = joined(links.values())
        self.testable: frozenset[Patient] = self.patients - with_linked(untested, self.linked)
        present = sorted(set().union(*self.labels.values()), reverse=True)
        self.classes = present + [side for side in SIDES if side[0] not in dict(present)]
        self.required = SIDES if sides_suffice else self.classes

    def split(self, protocol: Protocol, seed: int) -> list[Fold[Patient]]:
        """No patient is tested twice, and every fit's training side holds both classes."""
        self.require_each_class()
        with self._explaining():
            match protocol:
                case KFold(count):
                    test_sets = self._k_test_sets(count, seed)
                case LeaveOneOut():
                    test_sets = self._groups(self.testable)
                case HoldOut(percent):
                    test_sets = [self.take(self.testable, percent / 100, stream("hold-out", seed))]
                case BySite():
                    test_sets = self._by_site()
        return self.folds(test_sets, protocol)

    def folds(self, test_sets: Iterable[frozenset[Patient]], protocol: Protocol) -> list[Fold[Patient]]:
        """Each test set is tested by a fit on all who may train for it."""
        folds = [
            Fold(number, self.apart_from(test, protocol), test)
            for number, test in enumerate(test_sets, start=1)
        ]
        for fold in folds:
            for label in self.required:
                if not any(self._has(one, label) for one in fold.train):
                    sites = {self.sites[one] for one in self.patients if self._has(one, label)}
                    with self._explaining():
                        raise refusal_about(label[1], ALL_IN_ONE_FOLD, sites=", ".join(sorted(sites)))
        return folds

    def apart_from(self, tested: Collection[Patient], protocol: Protocol) -> frozenset[Patient]:
        """Who may train. A site or a reused fold can part linked patients: the rest of them then sit out."""
        absent: set[Patient] = set(tested)
        if isinstance(protocol, BySite):
            # A fit must not know the site that tests it, not even through those who only train.
            sites = {self.sites.get(one) for one in tested}
            absent.update(one for one in self.patients - self.testable if self.sites[one] in sites)
        return self.patients - with_linked(absent, self.linked)

    def to_lock(self, share: float, seed: int) -> frozenset[Patient]:
        return self.take(self.testable, share, stream("lock", seed))

    def take(self, among: Collection[Patient], share: float, seed: int) -> frozenset[Patient]:
        """About a share of the patients, with each class where one of its patients can be left behind."""
        order = self._stratified(among, seed)
        count = round(share * len(order))
        # Evenly spaced along the strata, so that each gives its share.
        start = random.Random(seed).random()
        taken = {order[int((index + start) * len(order) / count)] for index in range(count)}
        for one in self.classes:
            if share and not taken.intersection(carriers := self._carriers(order, one)):
                taken.update(carriers[:1])
        for one in self.classes:
            if taken.issuperset(carriers := self._carriers(order, one)):
                taken.difference_update(carriers[-1:])
        return frozenset().union(*taken)

    def train_and_tune(
        self, among: frozenset[Patient], training_percent: int, tuning_percent: int, seed: int
    ) -> tuple[frozenset[Patient], frozenset[Patient]]:
        """The inner split of one fit. What the two shares leave over is not used."""
        tune = self.take(among & self.testable, tuning_percent / 100, seed)
        spare = (100 - training_percent - tuning_percent) / (100 - tuning_percent)
        return among - tune - self.take(among - tune, spare, seed), tune

    def _groups(self, among: Collection[Patient]) -> list[frozenset[Patient]]:
        """What a split deals out: a patient alone, or all who are linked."""
        present: frozenset[Patient] = frozenset(among)
        linked: list[frozenset[Patient]] = [group & present for group in self.linked]
        alone = [frozenset([one]) for one in present.difference(*linked)]
        return sorted(filter(None, linked + alone), key=min)

    def _stratified(self, among: Collection[Patient], seed: int) -> list[frozenset[Patient]]:
        def stratum(group: frozenset[Patient]) -> tuple[list[Class], str]:
            labels = {label for one in group for label in self.labels[one]}
            return sorted(labels), min(self.sites[one] for one in group)

        groups = self._groups(among)
        random.Random(seed).shuffle(groups)
        # Negative, then both, then positive: the carriers of each class are neighbours,
        # so giving the patients to the folds in turn never leaves a class in a single fold.
        return sorted(groups, key=stratum)

    def _k_test_sets(self, count: int, seed: int) -> list[frozenset[Patient]]:
        order = self._stratified(self.testable, seed)
        if (patients := len(order)) < count:
            raise PlanError(
                _(
                    "%(folds)d folds need at least %(folds)d patients, and there are %(patients)d. Add "
                    "patients, or use %(patients)d folds."
                )
                % {"folds": count, "patients": patients}
            )
        return [frozenset().union(*order[first::count]) for first in range(count)]

    def _by_site(self) -> list[frozenset[Patient]]:
        names = sorted({self.sites[one] for one in self.testable})
        if len(names) < 2:
            raise PlanError(
                _("Site against site needs patients of two sites. Add some, or use folds of patients.")
            )
        return [frozenset(one for one in self.testable if self.sites[one] == name) for name in names]

    def _carriers(self, groups: Iterable[frozenset[Patient]], label: Class) -> list[frozenset[Patient]]:
        return [group for group in groups if any(self._has(one, label) for one in group)]

    def _has(self, patient: Patient, label: Class) -> bool:
        """A side is had through any of its grades."""
        labels = self.labels[patient]
        return label in labels or (label in SIDES and any(side == label[0] for side, _name in labels))

    def require_each_class(self) -> None:
        if not self.patients:
            raise PlanError(
                _("There is nothing to train on. Add images of cases that have a reference diagnosis.")
            )
        groups = self._groups(self.patients)
        for label in sorted(self.required, key=lambda one: len(self._carriers(groups, one))):
            if (carriers := len(self._carriers(groups, label))) < 2:
                with self._explaining():
                    raise refusal_about(label[1], ONE_PATIENT if carriers else NO_PATIENT)
        for side in SIDES:
            if len(self._carriers(self._groups(self.testable), side)) < 2:
                with self._explaining():
                    raise PlanError(_(FEW_TO_TEST[side[1]]))

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except PlanError as error:
            why = str(error)
            if count := len(self.patients - self.testable):
                why = _(
                    "%(why)s Patients whose diagnosis an outliner learnt can only train (n = %(count)d). "
                    "Propose outlines for other patients, and accept them."
                ) % {"why": why, "count": count}
            if self.linked:
                text = _("%(why)s Patients who share a picture count as one. The Duplicates page lists them.")
                why = text % {"why": why}
            raise PlanError(why) from None


def stream(purpose: str, seed: int) -> int:
    """The seed of one kind of draw. K folds take the seed itself, and inner splits `seed_of` it."""
    return random.Random(f"{purpose} {seed}").getrandbits(64)
