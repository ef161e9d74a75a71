"""A model's calls on one set of patients: those of its folds, the locked ones, a validation or a sheet."""

from abc import ABC, abstractmethod
from functools import cached_property

from classifier.models import Dataset, Learner, OperatingPoint, Predictor, Sample
from classifier.models.targets import PredictionTarget
from classifier.plans.results import Comparison, Results
from classifier.services.evaluation.calls import Calls, by_site, compare


class ScoredCohort(ABC):
    """All that a results page, a sheet of scores or a comparison of two models asks for."""

    kind: str  # which sections its page adds
    takes_costs = True  # whether its scores can be called again at another cost of a miss
    is_locked = False
    maybe_seen = False  # nobody can say that the model never saw these patients

    def __init__(self, predictor: Predictor, point: OperatingPoint, dataset: Dataset | None = None) -> None:
        """`point` was fixed before it was scored. A cohort with a dataset has samples, and so heat maps."""
        self.predictor, self.point, self.dataset = predictor, point, dataset

    @property
    def key(self) -> str:
        """Names it in an address."""
        return self.kind

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    def target(self) -> PredictionTarget:
        """The scale of its references."""
        return self.dataset or self.predictor

    @property
    def unit(self) -> str:
        return self.predictor.unit

    @property
    @abstractmethod
    def units(self) -> list[str]:
        """Those that it has calls for, its own among them."""

    @abstractmethod
    def calls(self, unit: str, threshold: float) -> Calls:
        """The model's at `threshold`, and any baselines' at equal costs."""

    @property
    def threshold_caution(self) -> str:
        """Empty unless its threshold was adopted when results on these patients could be seen."""
        return ""

    def holds(self, sample: Sample) -> bool:
        return self.dataset is not None and sample.dataset_id == self.dataset.pk

    def results(self, threshold: float) -> Results:
        each = {unit: self.calls(unit, threshold) for unit in self.units}
        units = {unit: compare(calls) for unit, calls in each.items()}
        return Results(units, [], by_site(each[self.unit]), [], heat_limit=1)

    @cached_property
    def headline(self) -> Comparison:
        return compare(self.calls(self.unit, self.point.threshold))

    @cached_property
    def patients(self) -> set[int]:
        return {one.case.patient_id for one in self.calls(self.unit, self.point.threshold)[Learner.MODEL]}
