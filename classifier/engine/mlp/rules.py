"""The four rules that end a training, and which of its iterations is kept."""

import math
from dataclasses import dataclass, field

from classifier.engine.training import Point
from classifier.plans.stopping import Stopped

LEAST_GRADIENT = 1e-6
PATIENCE = 6


@dataclass
class History:
    limit: int
    curve: list[Point] = field(default_factory=list)
    stopped: Stopped | None = None
    best: float = math.inf
    steps_since_best: int = 0

    def record(self, loss: float, tune_loss: float | None, gradient: float, moved: bool) -> bool:
        """Call it at the start and after each iteration. Says whether these are the weights to keep."""
        iteration = len(self.curve)
        self.curve.append(Point(iteration, loss, tune_loss))
        is_best = tune_loss is None or tune_loss < self.best
        if is_best:
            self.best, self.steps_since_best = math.inf if tune_loss is None else tune_loss, 0
        elif moved:  # a refused step tried no new weights on the tuning patients
            self.steps_since_best += 1

        if loss <= 0:
            self.stopped = Stopped.ZERO_ERROR
        elif gradient <= LEAST_GRADIENT:
            self.stopped = Stopped.GRADIENT
        elif self.steps_since_best >= PATIENCE:
            self.stopped = Stopped.VALIDATION
        elif iteration >= self.limit:
            self.stopped = Stopped.LIMIT
        return is_best
