"""All that it takes to run a trained model, or to write its file."""

from dataclasses import dataclass
from typing import Any

from classifier.models import Experiment, Learner
from classifier.plans.recipes import Plan


@dataclass(frozen=True)
class TrainingSamples:
    sha256: str
    kind: str
    size: int
    microns_per_pixel: float | None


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
    return TrainingSamples(dataset.sha256, dataset.kind, dataset.size, dataset.microns_per_pixel)
