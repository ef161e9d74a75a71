"""What studies, dashboards and inference may ask of a model. Each origin overrides what it can give."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from annotations.models import Image
from classifier.metrics import FoldFit
from classifier.models import Dataset, Learner, Predictor, Validation
from classifier.plans.heat import Evidence
from classifier.plans.outputs import Output
from classifier.plans.votes import threshold_for
from classifier.plans.windows import Window
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.training.final_fit import FinalFit


@dataclass(frozen=True)
class Seen:
    """Ids of what had a say in a model. Images too, since one may have moved to another patient since."""

    patients: frozenset[int]
    images: frozenset[int]

    def covers(self, image: Image) -> bool:
        return image.case.patient_id in self.patients or image.pk in self.images


class Basis(StrEnum):
    FOLD = "fold"
    LOCKED_TEST = "locked_test"
    VALIDATION = "validation"
    SHEET = "sheet"
    COHORT = "cohort"  # a combination's validation


@dataclass(frozen=True)
class Source:
    """Where a unit's score came from."""

    basis: Basis
    validation: Validation | None = None


class Provider:
    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor
        self.at: datetime | None = None

    def as_of(self, at: datetime | None) -> Self:
        """Without the validations, declarations and accepted sites that came after that time."""
        earlier = type(self)(self.predictor)
        earlier.at = at
        return earlier

    @property
    def output(self) -> Output:
        """What its `scores` are. With CALL, `probabilities` only mark the grade that it named."""
        return Output.PROBABILITY

    def validated_at(self) -> list[datetime]:
        """When each of its validations ended, the earliest first."""
        return [at for one in self.predictor.validations.finished(self.at) if (at := one.finished_at)]

    def seen(self) -> Seen | None:
        """None where nobody knows."""
        return None

    def datasets(self) -> list[Dataset]:
        """Those of this project that it learnt from. What flatters them flatters it."""
        return []

    def scores(self, unit: str) -> dict[Any, float]:
        """By the unit's id, and only from a fit that never saw the unit's patient. Some units have none."""
        return {}

    def sources(self, unit: str) -> dict[Any, Source]:
        """Of each of `scores`."""
        return {}

    def cohorts(self) -> list[ScoredCohort]:
        """The sets of patients that it has results on. Its page opens on the first."""
        return []

    def probabilities(self, unit: str) -> dict[Any, list[float]]:
        """Of each of the predictor's `grades`, like `scores`. Empty for a model of two sides."""
        return {}

    def unfamiliar(self, unit: str, *, at: datetime | None = None) -> set[Any]:
        """Those of `scores` that are unlike what it learnt from, as that stood `at` a time, or else now."""
        return set()

    def folds(self, unit: str) -> dict[Any, FoldFit]:
        """The fit behind each of `scores`. A unit that the model itself scored is not in it."""
        return {}

    def baselines(self, unit: str) -> dict[Learner, dict[Any, float]]:
        """Their scores, like `scores`: on the same folds, and for the same threshold."""
        return {}

    @property
    def takes_costs(self) -> bool:
        """Whether its scores are probabilities, so that a cost of a miss gives a threshold."""
        return self.output is Output.PROBABILITY

    def threshold_at(self, miss_cost: float) -> float:
        """For another cost of a miss, in false alarms."""
        return threshold_for(miss_cost)

    @property
    def is_tested(self) -> bool:
        """Whether it has any such score."""
        return bool(self.scores(self.predictor.unit))

    def scorable(self, unit: str) -> set[Any]:
        """The ids of the units that have such a score, or can still get one."""
        return set(self.scores(unit))

    def heat_maps(self, image: Image, within: Window | None = None) -> list[tuple[Window, Evidence]]:
        """The evidence behind `scores`."""
        return []

    @property
    def has_heat_maps(self) -> bool:
        """Whether its origin gives any."""
        return type(self).heat_maps is not Provider.heat_maps

    @property
    def maps_tiles(self) -> bool:
        """Whether an image has one heat map with a value for each tile, and so has suspicious places."""
        return False

    @property
    def heat_limit(self) -> float:
        """The evidence at which its heat maps saturate."""
        return 1

    def final_fit(self) -> FinalFit | None:
        """What runs on new images, and what a model file holds. None for a model without weights."""
        return None

    def card(self) -> str:
        """In Markdown: what it is, what it learnt from, and how well it did."""
        return ""

    def files(self) -> set[str]:
        """The storage names that go when it is deleted."""
        return set()

    def why_kept(self) -> str:
        """Why its origin does not let it be deleted now, or else an empty text."""
        return ""

    def delete(self) -> None:
        self.predictor.delete()
