"""The four cells of a confusion matrix."""

from dataclasses import dataclass
from typing import Self

from classifier.metrics.arrays import Flags


@dataclass(frozen=True)
class Counts:
    tp: int
    fn: int
    tn: int
    fp: int

    @classmethod
    def of(cls, truth: Flags, called: Flags) -> Self:
        return cls(
            tp=int((truth & called).sum()),
            fn=int((truth & ~called).sum()),
            tn=int((~truth & ~called).sum()),
            fp=int((~truth & called).sum()),
        )

    @property
    def positives(self) -> int:
        return self.tp + self.fn

    @property
    def negatives(self) -> int:
        return self.tn + self.fp

    @property
    def n(self) -> int:
        return self.positives + self.negatives
