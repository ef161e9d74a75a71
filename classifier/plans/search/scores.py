"""From the confusion counts of realisations to their spread, and to the one that is kept."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Self

from classifier.metrics import Counts, figure_of_merit

MISS_COSTS = (1, 2)


@dataclass(frozen=True)
class Spread:
    """Over the realisations in which the figure is defined."""

    mean: float | None
    sd: float | None
    best: float | None

    @classmethod
    def of(cls, values: Iterable[float | None]) -> Self:
        known = [value for value in values if value is not None]
        if not known:
            return cls(None, None, None)
        return cls(fmean(known), stdev(known) if len(known) > 1 else None, max(known))


@dataclass(frozen=True)
class Summary:
    accuracy: Spread
    sensitivity: Spread
    specificity: Spread
    d: Spread
    realisations: int
    n: int  # units tested in a realisation, on average

    @classmethod
    def of(cls, each: Sequence[Counts]) -> Self:
        return cls(
            Spread.of(_share(one.tp + one.tn, one.n) for one in each),
            Spread.of(_share(one.tp, one.positives) for one in each),
            Spread.of(_share(one.tn, one.negatives) for one in each),
            Spread.of(map(d_of, each)),
            len(each),
            round(fmean(one.n for one in each)),
        )


def d_of(counts: Counts) -> float | None:
    if not (counts.positives and counts.negatives):
        return None
    d = float(figure_of_merit(counts.tp / counts.positives, counts.tn / counts.negatives))
    return None if math.isnan(d) else d


def selection_key(counts: Counts, brier: float, realisation: int) -> tuple[float, float, int]:
    """The highest is kept. A few tuning patients give many ties in D, which the Brier score settles."""
    return round(d_of(counts) or 0, 12), -brier, -realisation


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
