"""One sitting of the ratings table as arrays: a row for each rater and model, a column for each unit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from classifier.metrics import Estimate, Folds
from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.between_fits import with_variance_between_fits
from classifier.metrics.clusters import Clusters
from classifier.metrics.simultaneous import simultaneous
from raters.stats.codes import DECLINED, MISSING
from raters.stats.consensus import dawid_skene, majority

FEWEST_READS = 20
MOST_GRADES = 20  # a finer scale is as good as a score


def read_enough(reads: Mapping[int, int]) -> list[int]:
    """Each rater weighs the same in a mean or a spread, so one who read next to nothing must stay out.

    It takes FEWEST_READS, or half as many as the busiest rater made.
    """
    least = min(FEWEST_READS, max(reads.values(), default=0) / 2)
    return [row for row, count in reads.items() if count and count >= least]


class Standard(StrEnum):
    """What calls are scored against."""

    REFERENCE = "reference"
    CONSENSUS = "consensus"  # as adjudicated
    MAJORITY = "majority"
    DAWID_SKENE = "dawid-skene"


@dataclass(frozen=True, eq=False)
class Panel:
    """All `grades` index the scale. `calls`, `given`, `consensus` and `rulings` are 1 for positive, or 0.

    `tried` has, for each model's row, how many models it was chosen among.
    """

    names: tuple[str, ...]
    human: Flags
    grades: Indices
    calls: Indices
    scores: Floats
    seconds: Floats
    features: Indices
    patients: Indices
    given: Indices
    given_grades: Indices
    consensus: Indices
    rulings: Indices
    ruled_grades: Indices
    own_scale: frozenset[int]
    folds: Mapping[int, Folds]
    tried: Mapping[int, int]
    positive: Flags
    ordered: bool
    standard: Standard
    declined_is_wrong: bool
    _truths: dict[tuple[frozenset[int], bool], Indices] = field(default_factory=dict, init=False)

    @cached_property
    def humans(self) -> list[int]:
        """Those who read anything in this sitting."""
        read = (self.grades != MISSING) | np.isfinite(self.scores)
        return np.flatnonzero(self.human & read.any(axis=1)).tolist()

    @cached_property
    def models(self) -> list[int]:
        return np.flatnonzero(~self.human).tolist()

    @property
    def everyone(self) -> list[int]:
        return self.humans + self.models

    def only(self, units: Flags) -> "Panel":
        by_unit = ("grades", "calls", "scores", "seconds", "features", "patients")
        standards = ("given", "given_grades", "consensus", "rulings", "ruled_grades")
        arrays = {name: getattr(self, name)[..., units] for name in by_unit + standards}
        return replace(self, **arrays, folds={row: one.among(units) for row, one in self.folds.items()})

    def clusters(self, among: Flags) -> Clusters:
        return Clusters(self.patients[among], int(self.patients.max(initial=-1)) + 1)

    def truth(self, *scored: int, as_grades: bool = False) -> Indices:
        """The standard for those rows. A consensus that held their own votes would flatter them.

        Where the others tie, an adjudicator's ruling decides.
        """
        if self.standard in (Standard.REFERENCE, Standard.CONSENSUS):
            return self.given_grades if as_grades else self.given
        others = frozenset(self.humans).difference(scored)
        if (others, as_grades) not in self._truths:
            answers, count, rulings = (
                (self.grades, len(self.positive), self.ruled_grades)
                if as_grades
                else (self.calls, 2, self.rulings)
            )
            votes, by_majority = answers[sorted(others)], self.standard is Standard.MAJORITY
            voted = majority(votes, count) if by_majority else dawid_skene(votes, count).likeliest
            self._truths[others, as_grades] = np.where(voted < 0, rulings, voted)
        return self._truths[others, as_grades]

    @cached_property
    def compares_grades(self) -> bool:
        """Whether there are three grades or more, in order, and the standard is given in them."""
        return self.has_grade_standard and len(self.positive) > 2 and self.ordered

    @cached_property
    def has_grade_standard(self) -> bool:
        """Raters vote on grades only where these are few: among very many, no two would agree."""
        if self.standard in (Standard.REFERENCE, Standard.CONSENSUS):
            return bool((self.given_grades >= 0).any())
        return len(self.positive) <= MOST_GRADES and bool((self.truth(as_grades=True) >= 0).any())

    def gives_grades(self, row: int) -> bool:
        return bool((self.grades[row] >= 0).any())

    def graded(self, row: int, truth: Indices) -> Indices:
        """The row's grades, with "cannot assess" as the furthest from `truth` where that counts as wrong."""
        grades, last = self.grades[row], len(self.positive) - 1
        if not self.declined_is_wrong or not self.gives_grades(row):
            return grades
        return np.where((grades == DECLINED) & (truth >= 0), np.where(2 * truth < last, last, 0), grades)

    def answers(self, row: int, truth: Indices) -> Indices:
        """The row's calls, with "cannot assess" as the wrong call where that is asked for."""
        calls = self.calls[row]
        if not self.declined_is_wrong:
            return calls
        return np.where((calls == DECLINED) & (truth >= 0), 1 - truth, calls)

    def ranks(self, row: int, truth: Indices) -> Floats:
        """What orders the row's units for an ROC curve: its scores, or else its grades. NaN for neither."""
        grades, calls = self.grades[row], self.calls[row]
        answered = self.answered(row)
        if self.has_scores(row):
            ranks = np.where(answered, self.scores[row], np.nan)
        else:
            within_side = np.maximum(grades, 0) if self.ordered else 0
            ranks = np.maximum(calls, 0) * len(self.positive) + within_side
            ranks = np.where(answered if self.ordered else calls >= 0, ranks, np.nan)
        if self.declined_is_wrong and np.isfinite(ranks).any():
            worst = np.where(truth == 1, np.nanmin(ranks) - 1, np.nanmax(ranks) + 1)
            ranks = np.where(calls == DECLINED, worst, ranks)
        return ranks

    def comparable_units(self, row: int) -> list[Flags]:
        """The sets of units on which the row's scores can be ranked together."""
        return self.folds[row].groups() if row in self.folds else [np.ones(len(self.patients), dtype=bool)]

    def variance_factor(self, row: int, units: Flags) -> float:
        """Above 1 where the row's scores come from the folds of a cross-validation."""
        return self.folds[row].among(units).variance_factor(self.patients[units]) if row in self.folds else 1

    def with_luck(
        self, row: int, found: Estimate, units: Flags, bounds: tuple[float, float] = (0, 1)
    ) -> Estimate:
        """A figure of the row's, widened for the luck of a model's fits and of its being chosen."""
        with_fits = with_variance_between_fits(found, self.variance_factor(row, units), bounds)
        return simultaneous(with_fits, self.tried.get(row, 1), bounds)

    def answered(self, row: int) -> Flags:
        """With a grade, a call, or only a score."""
        scored = np.isfinite(self.scores[row]) & (self.grades[row] != DECLINED)
        return (self.grades[row] >= 0) | (self.calls[row] >= 0) | scored

    def has_scores(self, row: int) -> bool:
        return bool(np.isfinite(self.scores[row][self.answered(row)]).all())

    def has_probabilities(self, row: int) -> bool:
        scores = self.scores[row][self.calls[row] >= 0]
        may_be = not self.human[row] and row not in self.own_scale
        return may_be and bool(len(scores)) and bool(((scores >= 0) & (scores <= 1)).all())
