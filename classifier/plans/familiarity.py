"""Whether a unit is like those that a model learnt from, told from its samples' distances.

A distance is in units of the model's limit, so a sample beyond 1 is unlike them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from statistics import median

from classifier.plans.recipes import Plan
from classifier.plans.votes import Aggregation

LEAST_PATIENTS = 5  # Fewer give no steady limit, and their summary would be too near to their own features.


@dataclass(frozen=True)
class Verdict:
    distance: float | None = None
    accepted: bool = False  # it is familiar only because its site was accepted
    nearest: list[int] = field(default_factory=list)  # ids of training samples, for an unfamiliar unit

    @property
    def familiar(self) -> bool | None:
        """None where no check could be made. The call then stands."""
        return self.accepted or is_familiar(self.distance)


def unit_distance(distances: Iterable[float | None]) -> float | None:
    """The median, so that a fold or a speck of dust in one tile does not cost an image its call."""
    each = list(distances)
    known = [one for one in each if one is not None]
    return median(known) if known and len(known) == len(each) else None


def deciding_distance(plan: Plan, scored: Sequence[tuple[float, float | None]]) -> float | None:
    """From each sample's score and distance. Where one slide gives a case its score, that slide is judged."""
    if scored and plan.of_slides and plan.aggregation is Aggregation.MAX:
        return max(scored, key=itemgetter(0))[1]
    return unit_distance(distance for _score, distance in scored)


def is_familiar(distance: float | None) -> bool | None:
    return None if distance is None else distance <= 1
