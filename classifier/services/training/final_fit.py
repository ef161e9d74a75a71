"""All that it takes to run a trained model, or to write its file."""

from dataclasses import dataclass
from statistics import median
from typing import Any

from django.db.models import F, QuerySet

from annotations.geometry.repair import from_geojson
from classifier.models import Dataset, Experiment, Learner, Sample
from classifier.plans.recipes import Plan, SampleKind
from classifier.plans.windows import covering

CUTOUTS_MEASURED = 25


@dataclass(frozen=True)
class TrainingSamples:
    sha256: str
    kind: str
    size: int
    microns_per_pixel: float | None
    region_origins: dict[str, int] | None = None  # None in a model file of an earlier release
    labels: list[str] | None = None  # of the polygons; "" stands for none
    cutout_size: int | None = None  # in the pixels of a sample
    graded_regions: bool | None = None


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
    regions = (dataset.region_origins, labels_in(dataset), _cutout_size(dataset), dataset.graded_regions)
    return TrainingSamples(*facts, *regions)


def labels_in(dataset: Dataset) -> list[str]:
    """Those that its polygons had when it was frozen, under their present names."""
    if dataset.kind not in (SampleKind.PATCHES, SampleKind.REGIONS):
        return []
    names = _as_frozen(dataset).order_by().values_list("region__revisions__label__name", flat=True)
    return sorted(name or "" for name in names.distinct())


def _cutout_size(dataset: Dataset) -> int | None:
    if dataset.kind != SampleKind.CUTOUTS:
        return None
    some = _as_frozen(dataset).values_list("region__revisions__geometry", "width")[:CUTOUTS_MEASURED]
    sizes = [covering(*from_geojson(square).bounds).width * dataset.size / width for square, width in some]
    return round(median(sizes)) if sizes else None


def _as_frozen(dataset: Dataset) -> QuerySet[Sample]:
    return dataset.samples.filter(region__revisions__version=F("region_version"))
