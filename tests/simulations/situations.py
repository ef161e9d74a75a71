"""A situation is one simulated study; repeated, it says how often each thing happened."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from statistics import fmean

import numpy as np


class Target(Enum):
    """What is counted, and the least and the most that its mean over the studies may be."""

    COVERS = ("covers", 0.93, 1)
    FALSE_BETTER = ("false “better”", 0, 0.04)
    FALSE_WORSE = ("false “worse”", 0, 0.04)
    KNOWN_LIMIT = ("false “worse”, a known limit", 0, 0.07)
    FALSE_NO_WORSE = ("false “no worse”", 0, 0.04)
    FALSE_FINDING = ("p below 0.05", 0, 0.065)
    FOUND = ("found", 0.85, 1)
    BIAS = ("bias", -0.02, 0.02)
    WILSON = ("covers, exempt", 0.85, 1)

    def is_met(self, mean, allowance=0):
        _, least, most = self.value
        return least - allowance <= mean <= most + allowance


@dataclass(frozen=True)
class Situation:
    """`study(rng)` gives {(what, target): outcome}. An outcome is true or false, or for BIAS an error."""

    title: str
    study: Callable
    studies: int = 2000

    def outcomes(self, studies=None, seed=0):
        rng, found = np.random.default_rng([seed, *self.title.encode()]), defaultdict(list)
        for _ in range(studies or self.studies):
            for key, outcome in self.study(rng).items():
                found[key].append(float(outcome))
        return found

    def means(self, studies=None, seed=0):
        return {key: fmean(each) for key, each in self.outcomes(studies, seed).items()}


def covers(estimate, truth):
    return estimate.defined and estimate.low <= truth <= estimate.high
