from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Times:
    """How long each unit was followed, and how that ended. With neither flag, the unit is censored."""

    time: Floats
    event: Flags
    competing: Flags

    @classmethod
    def of(cls, time: ArrayLike, event: ArrayLike, competing: ArrayLike = False) -> Self:
        happened = np.asarray(event, dtype=bool)
        return cls(np.asarray(time, dtype=float), happened, ~happened & np.asarray(competing, dtype=bool))

    def __len__(self) -> int:
        return len(self.time)

    def among(self, chosen: Flags | Indices) -> "Times":
        return Times(self.time[chosen], self.event[chosen], self.competing[chosen])
