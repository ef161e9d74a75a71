"""One sitting of the ratings table as arrays: a row for each rater and model, a column for each unit."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.clusters import Clusters
from raters.stats.codes import DECLINED, MISSING
from raters.stats.consensus import dawid_skene, majority


class Standard(StrEnum):
    """What calls are scored against."""

    REFERENCE = "reference"
    CONSENSUS = "consensus"  # as adjudicated
    MAJORITY = "majority"
    DAWID_SKENE = "dawid-skene"


@dataclass(frozen=True, eq=False)
class Panel:
    """`grades` index the scale. `calls`, `given` and `consensus` are 1 for positive and 0 for negative."""

    names: tuple[str, ...]
    human: Flags
    grades: Indices
    calls: Indices
    scores: Floats
    seconds: Floats
    features: Indices
    patients: Indices
    given: Indices
    consensus: Indices
    positive: Flags
    ordered: bool
    standard: Standard
    declined_is_wrong: bool
    _truths: dict[frozenset[int], Indices] = field(default_factory=dict, init=False)

    @cached_property
    def humans(self) -> list[int]:
        """Those who read anything in this sitting."""
        return np.flatnonzero(self.human & (self.grades != MISSING).any(axis=1)).tolist()

    @cached_property
    def models(self) -> list[int]:
        return np.flatnonzero(~self.human).tolist()

    @property
    def everyone(self) -> list[int]:
        return self.humans + self.models

    def only(self, units: Flags) -> "Panel":
        by_unit = ("grades", "calls", "scores", "seconds", "features", "patients", "given", "consensus")
        return replace(self, **{name: getattr(self, name)[..., units] for name in by_unit})

    def clusters(self, among: Flags) -> Clusters:
        return Clusters(self.patients[among], int(self.patients.max(initial=-1)) + 1)

    def truth(self, *scored: int) -> Indices:
        """The standard for those rows. A consensus that held their own votes would flatter them."""
        if self.standard in (Standard.REFERENCE, Standard.CONSENSUS):
            return self.given
        others = frozenset(self.humans).difference(scored)
        if others not in self._truths:
            calls = self.calls[sorted(others)]
            self._truths[others] = (
                majority(calls, 2) if self.standard is Standard.MAJORITY else dawid_skene(calls, 2).likeliest
            )
        return self._truths[others]

    def answers(self, row: int, truth: Indices) -> Indices:
        """The row's calls, with "cannot assess" as the wrong call where that is asked for."""
        calls = self.calls[row]
        if not self.declined_is_wrong:
            return calls
        return np.where((calls == DECLINED) & (truth >= 0), 1 - truth, calls)

    def ranks(self, row: int, truth: Indices) -> Floats:
        """What orders the row's units for an ROC curve: its scores, or else its grades. NaN for neither."""
        grades, calls = self.grades[row], self.calls[row]
        answered = (grades >= 0) | (calls >= 0)
        if np.isfinite(self.scores[row][answered]).all():
            ranks = np.where(answered, self.scores[row], np.nan)
        else:
            within_side = np.maximum(grades, 0) if self.ordered else 0
            ranks = np.maximum(calls, 0) * len(self.positive) + within_side
            ranks = np.where(answered if self.ordered else calls >= 0, ranks, np.nan)
        if self.declined_is_wrong and np.isfinite(ranks).any():
            worst = np.where(truth == 1, np.nanmin(ranks) - 1, np.nanmax(ranks) + 1)
            ranks = np.where(calls == DECLINED, worst, ranks)
        return ranks

    def has_probabilities(self, row: int) -> bool:
        scores = self.scores[row][self.calls[row] >= 0]
        return bool(len(scores)) and not self.human[row] and bool(((scores >= 0) & (scores <= 1)).all())
