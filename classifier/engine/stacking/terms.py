"""From the values of a combination's parts to the columns of a regression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from classifier.metrics.arrays import Flags, Floats, Indices

Value = float | str | None  # None where a case lacks the part
LEAST_PROBABILITY = 1e-4  # one saturated score must not outweigh all the others


@dataclass(frozen=True)
class Coding:
    """A choice has a column for each level but the first. A probability enters as its log odds."""

    levels: Sequence[str] = ()
    is_probability: bool = False

    @property
    def width(self) -> int:
        return len(self.levels) - 1 if self.levels else 1

    def columns(self, values: Sequence[Value]) -> Floats:
        """NaN stands for what is lacking, and for a level that the combination never saw."""
        if self.levels:
            rows: dict[Value, Floats] = dict(zip(self.levels, np.eye(len(self.levels))[:, 1:], strict=True))
            lacking = np.full(self.width, np.nan)
            return np.reshape([rows.get(one, lacking) for one in values], (-1, self.width))
        numbers = np.array(values, dtype=float).reshape(-1, 1)
        if self.is_probability:
            return scipy.special.logit(numbers.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
        return numbers


@dataclass(frozen=True)
class Terms:
    codings: Sequence[Coding]

    @property
    def part(self) -> Indices:
        """Of each column."""
        return np.repeat(np.arange(len(self.codings)), [one.width for one in self.codings])

    @property
    def is_number(self) -> Flags:
        return np.array([not one.levels for one in self.codings])[self.part]

    def columns(self, values: Sequence[Sequence[Value]]) -> Floats:
        """`values` has a row for each case, with a value for each part."""
        return np.hstack([one.columns([row[at] for row in values]) for at, one in enumerate(self.codings)])
