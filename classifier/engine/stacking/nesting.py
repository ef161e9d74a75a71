"""Fit a combination in outer folds, beside each part alone and all but each part."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from classifier.engine.stacking.stack import Stack, Target, fit_stack
from classifier.engine.stacking.terms import Terms
from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.clusters import Clusters

VERSION = 1


@dataclass(frozen=True)
class Scored:
    """One case. Each list has an entry for every part."""

    score: float
    alone: list[float]
    without: list[float]
    pushes: list[float]
    typical: float  # the score of a case at the means


@dataclass(frozen=True)
class Stacks:
    whole: Stack
    alone: list[Stack]
    without: list[Stack]

    @classmethod
    def fit(cls, terms: Terms, x: Floats, target: Target, patients: ArrayLike) -> Self:
        clusters, parts = Clusters.of(patients), range(len(terms.codings))

        def on(used: Flags) -> Stack:
            return fit_stack(x, target, clusters, used=used, is_number=terms.is_number)

        return cls(
            on(terms.part >= 0),
            [on(terms.part == one) for one in parts],
            [on(terms.part != one) for one in parts],
        )

    def scored(self, terms: Terms, x: Floats) -> list[Scored]:
        alone, without = (
            np.column_stack([one.scores(x) for one in each]) for each in (self.alone, self.without)
        )
        pushes = self.whole.pushes(x) @ np.eye(len(terms.codings))[terms.part]
        typical = float(self.whole.scores(np.array([self.whole.means]))[0])
        columns = (self.whole.scores(x).tolist(), alone.tolist(), without.tolist(), pushes.tolist())
        return [
            Scored(score, one, other, own, typical) for score, one, other, own in zip(*columns, strict=True)
        ]

    def as_json(self) -> dict[str, Any]:
        return {"version": VERSION, **asdict(self)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        if data["version"] != VERSION:
            raise ValueError(f"A combination of version {data['version']} needs a later oralsite.")
        alone, without = ([Stack(**one) for one in data[name]] for name in ("alone", "without"))
        return cls(Stack(**data["whole"]), alone, without)


def held_out_sets(folds: Sequence[int]) -> Iterator[frozenset[int]]:
    """The folds that each refit of a part leaves out.

    Without one fold, it scores that fold for the test. Without two, it scores each for the regression that
    the other tests. So five folds take 15 refits, where inner folds of their own would take 25 or more.
    """
    return (frozenset(some) for count in (1, 2) for some in combinations(folds, count))


def cross_validate(
    terms: Terms,
    tested: Floats,
    inner: Mapping[int, Floats],
    target: Target,
    patients: Indices,
    folds: Indices,
) -> list[Scored]:
    """`inner[fold]` holds the columns to learn from for that fold: nothing behind them saw its patients."""
    found: dict[int, Scored] = {}
    for fold, x in inner.items():
        rest, rows = folds != fold, np.flatnonzero(folds == fold)
        stacks = Stacks.fit(terms, x[rest], target.among(rest), patients[rest])
        found.update(zip(rows.tolist(), stacks.scored(terms, tested[rows]), strict=True))
    return [found[row] for row in range(len(folds))]
