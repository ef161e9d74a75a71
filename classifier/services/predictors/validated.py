"""What one validation gives for each unit."""

from collections import defaultdict
from typing import Any, NamedTuple
from uuid import UUID

from classifier.models import Validation
from classifier.models.stored_plans import HasPlan
from classifier.plans.familiarity import is_familiar, unit_distance
from classifier.plans.votes import with_odds_times
from classifier.services.evaluation.sample_scores import (
    COLUMNS,
    probabilities_by_unit,
    scores_by_unit,
    unit_of,
)
from classifier.services.predictors.provider import Seen


class ValidatedSample(NamedTuple):
    pk: int
    case_id: int
    image_id: int
    region_id: UUID | None
    score: float
    probabilities: list[float] | None
    colour: float | None
    distance: float | None
    patient_id: int


class ValidationScores:
    """By the unit's id. A patient whom the model turns out to have `seen` after all has none."""

    def __init__(self, validation: Validation, model: HasPlan, seen: Seen | None) -> None:
        self.validation, self.dataset, self.model = validation, validation.dataset, model
        self.aggregation = model.plan.aggregation
        rows = validation.scores.order_by("sample").values_list(
            *COLUMNS, "colour", "distance", "sample__case__patient"
        )
        scored = [ValidatedSample(*row) for row in rows]
        self.withdrawn = {
            one.patient_id
            for one in scored
            if seen and (one.patient_id in seen.patients or one.image_id in seen.images)
        }
        self.samples: list[Any] = [one for one in scored if one.patient_id not in self.withdrawn]

    def scores(self, unit: str) -> dict[Any, float]:
        return self._by_unit([one.score for one in self.samples], unit)

    def probabilities(self, unit: str) -> dict[Any, list[float]]:
        return probabilities_by_unit(self.dataset, self.aggregation, self.samples, unit)

    def colours(self, unit: str) -> dict[Any, float]:
        """On the scale of the model's threshold. Empty for a model without that baseline."""
        scores = [one.colour for one in self.samples]
        found = {} if None in scores else self._by_unit(scores, unit)
        return {key: with_odds_times(score, self.model.prior_odds) for key, score in found.items()}

    def familiar(self, unit: str) -> dict[Any, bool | None]:
        """As it was measured, whatever site has been accepted. None where it could not be checked."""
        units = defaultdict(list)
        for one in self.samples:
            units[unit_of(one, unit)].append(one.distance)
        return {key: is_familiar(unit_distance(each)) for key, each in units.items() if key is not None}

    def sites(self, unit: str) -> dict[Any, int]:
        """The id of each unit's site at the time."""
        return {unit_of(one, unit): self.dataset.sites[one.case_id].pk for one in self.samples}

    def _by_unit(self, scores: list[float], unit: str) -> dict[Any, float]:
        found = scores_by_unit(self.dataset, self.aggregation, self.samples, scores, unit)
        return {key: score for key, score in found.items() if key is not None}
