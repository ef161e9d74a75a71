"""Counts the pairs of units in which it is known whose event came first, without listing them."""

from dataclasses import dataclass

import numpy as np

from classifier.metrics.arrays import Floats, Indices
from classifier.metrics.survival.times import Times


@dataclass(frozen=True, eq=False)
class Pairs:
    """For each unit: its pairs as the `earlier` and as the `later`, and how many the score put `right`."""

    earlier: Indices
    later: Indices
    right: Floats


def count_pairs(times: Times, scores: Floats, strata: Indices) -> Pairs:
    """A unit censored on the day of an event outlasted it. Two events on one day are no pair.

    Equal scores count as half right.
    """
    ranks = np.unique(scores, return_inverse=True)[1]
    width = 2 * len(times)
    first = strata * width
    keys = first + 2 * np.unique(times.time, return_inverse=True)[1] + ~times.event
    order = np.argsort(keys)
    events = order[times.event[order]]

    after = np.searchsorted(keys[order], keys, "right")
    end = np.where(times.event, np.searchsorted(keys[order], first + width), after)
    start, before = np.searchsorted(keys[events], first), np.searchsorted(keys[events], keys)
    outscored = _count_below(ranks[order], after, end, ranks)
    outscored_by = before - start - _count_below(ranks[events], start, before, ranks)
    return Pairs(end - after, before - start, outscored + outscored_by)


def _count_below(values: Indices, start: Indices, end: Indices, limits: Indices) -> Floats:
    """For each query, how many of `values[start:end]` are below its limit, an equal one counting half.

    A wavelet matrix: each pass settles one bit for all queries, so the work grows as n log n.
    """
    below = np.zeros(len(limits))
    for bit in reversed(range(int(limits.max(initial=0)).bit_length())):
        low, high_limit = (values >> bit) & 1 == 0, (limits >> bit) & 1 == 1
        lows = np.concatenate([[0], np.cumsum(low)])
        below += np.where(high_limit, lows[end] - lows[start], 0)
        start, end = (np.where(high_limit, lows[-1] + at - lows[at], lows[at]) for at in (start, end))
        values = np.concatenate([values[low], values[~low]])
    return below + (end - start) / 2
