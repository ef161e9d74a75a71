"""The features of frozen samples, for the check. Asking for any loads torch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Self

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from classifier import storage
from classifier.engine.arrays import Features
from classifier.engine.errors import EngineError
from classifier.engine.familiarity.summary import Patients, Summary, summarise
from classifier.engine.training import Rows
from classifier.models import Dataset, Predictor, Sample
from classifier.plans.familiarity import unit_distance
from classifier.services.datasets.examples import sources_of
from oralsite.progress import Progress

if TYPE_CHECKING:
    from classifier.engine.familiarity.features import Extractor


@dataclass(frozen=True)
class Described:
    """A row for each sample, or a handful of rows for a whole slide."""

    features: Features
    owners: Rows  # the place of each row's sample, rising
    persons: Patients

    def only(self, samples: NDArray[np.bool_]) -> Self:
        rows = samples[self.owners]
        return replace(
            self, features=self.features[rows], owners=self.owners[rows], persons=self.persons[rows]
        )

    def summary(self) -> Summary | None:
        return summarise(self.features, self.persons)

    def distances(self, summary: Summary) -> list[float | None]:
        """One for each sample."""
        rows = zip(self.owners.tolist(), summary.distances(self.features).tolist(), strict=True)
        return [
            unit_distance(one for _owner, one in each) for _sample, each in groupby(rows, key=itemgetter(0))
        ]


class SampleFeatures:
    def __init__(self, project_id: int, progress: Progress) -> None:
        self.folders, self.progress = storage.folders(project_id), progress

    @cached_property
    def extractor(self) -> "Extractor | None":
        """None without the pretrained weights. A model that needs none must still train and run."""
        from classifier.engine.familiarity.features import load_extractor

        try:
            return load_extractor(self.folders.weights)
        except EngineError:
            return None

    def of(self, samples: Sequence[Sample]) -> Described:
        """They are of one dataset."""
        assert self.extractor
        size = samples[0].dataset.size if samples else 0
        message = _("Checking for unfamiliar images")
        each = [sources_of(one, size) for one in samples]
        owners = np.repeat(np.arange(len(samples)), np.array([len(some) for some in each], np.intp))
        features = self.extractor.cached(
            [one for some in each for one in some],
            self.folders.cache,
            lambda share: self.progress(share, message),
        )
        return Described(features, owners, persons_of(samples)[owners])


def persons_of(samples: Iterable[Sample]) -> Patients:
    return np.array([one.person for one in samples], np.int64)


def training_samples(predictor: Predictor) -> list[Sample]:
    """Those that still exist here. A loaded model has some where the project holds its dataset."""
    datasets = Dataset.objects.filter(project=predictor.project_id)
    if loaded := getattr(predictor, "loadedmodel", None):
        dataset = datasets.filter(sha256=loaded.training_data["sha256"]).exclude(experiments=None).first()
    else:
        dataset = datasets.filter(experiments=predictor.pk).first()
    return list(dataset.samples.filter(locked=False).select_related("image", "case")) if dataset else []
