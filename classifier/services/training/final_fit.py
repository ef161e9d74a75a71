"""All that it takes to run a trained model, or to write its file."""

from dataclasses import dataclass
from typing import Any

from django.db.models import F

from classifier.models import Dataset, Experiment, Learner
from classifier.plans.recipes import Plan, SampleKind


@dataclass(frozen=True)
class TrainingSamples:
    sha256: str
    kind: str
    size: int
    microns_per_pixel: float | None
    region_origins: dict[str, int] | None = None  # None in a model file of an earlier release
    labels: list[str] | None = None  # of the polygons; "" stands for none


@dataclass(frozen=True)
class FinalFit:
    plan: Plan
    weights: str  # a storage name
    calibration: dict[str, Any] | None
    environment: dict[str, Any] | None
    samples: TrainingSamples

    @property
    def slide_microns(self) -> float | None:
        """Microns per pixel of its tiles, for a model of whole slides that has a scale."""
        return self.samples.microns_per_pixel if self.plan.of_slides else None


def final_fit_of(experiment: Experiment) -> FinalFit:
    experiment.require_finished()
    fit = experiment.fits.get(learner=Learner.MODEL, fold=None)
    return FinalFit(experiment.plan, fit.weights, fit.calibration, fit.environment, samples_of(experiment))


def samples_of(experiment: Experiment) -> TrainingSamples:
    dataset = experiment.dataset
    facts = (dataset.sha256, dataset.kind, dataset.size, dataset.microns_per_pixel)
    return TrainingSamples(*facts, dataset.region_origins, labels_in(dataset))


def labels_in(dataset: Dataset) -> list[str]:
    """Those that its polygons had when it was frozen, under their present names."""
    if dataset.kind not in (SampleKind.PATCHES, SampleKind.REGIONS):
        return []
    frozen = dataset.samples.filter(region__revisions__version=F("region_version")).order_by()
    return sorted(
        name or "" for name in frozen.values_list("region__revisions__label__name", flat=True).distinct()
    )
