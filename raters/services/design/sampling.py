"""A seeded random sample that keeps the mix of its strata."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

Stratum = tuple[Any, ...]


def stratified_sample(strata: Mapping[int, Stratum], size: int, seed: int) -> list[int]:
    """`size` of the keys, shared out by each stratum's first part, then within that by the next."""
    return sorted(_draw(strata, size, np.random.default_rng(seed)))


def _draw(strata: Mapping[int, Stratum], size: int, random: np.random.Generator) -> list[int]:
    if not all(strata.values()):
        return random.permutation(sorted(strata))[:size].tolist()
    members: dict[Any, dict[int, Stratum]] = defaultdict(dict)
    for key, (name, *rest) in strata.items():
        members[name][key] = tuple(rest)
    quota = {name: size * len(members[name]) / len(strata) for name in sorted(members)}
    # None is missing while there is room for it.
    taken = dict.fromkeys(quota, 1 if size >= len(quota) else 0)
    for _ in range(size - sum(taken.values())):
        taken[max(quota, key=lambda name: quota[name] - taken[name])] += 1
    return [key for name in quota for key in _draw(members[name], taken[name], random)]
