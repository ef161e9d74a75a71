"""What a model costs to score one sample."""

import statistics
import timeit
from dataclasses import dataclass

import numpy as np

from classifier.engine.training import Model
from classifier.plans.recipes import Plan

TIMINGS = 5


@dataclass(frozen=True)
class Cost:
    flops: int
    parameters: int
    seconds: float  # from decoded pixels to probabilities, alone in its batch


def measure(plan: Plan, model: Model) -> Cost:
    sample = np.random.default_rng(0).integers(0, 256, (plan.size, plan.size, 3), dtype=np.uint8)
    # The first call also chooses kernels and fills caches.
    _, *seconds = timeit.repeat(lambda: model.probabilities([sample]), number=1, repeat=1 + TIMINGS)
    return Cost(model.flops(sample), model.parameters, statistics.median(seconds))
