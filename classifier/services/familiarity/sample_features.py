"""The features of frozen samples, for the check. Asking for any loads torch."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from django.utils.translation import gettext as _

from classifier import storage
from classifier.engine.arrays import Features
from classifier.engine.errors import EngineError
from classifier.engine.familiarity.summary import Patients
from classifier.models import Dataset, Predictor, Sample
from classifier.services.datasets.examples import source_of
from oralsite.progress import Progress

if TYPE_CHECKING:
    from classifier.engine.familiarity.features import Extractor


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

    def of(self, samples: Sequence[Sample]) -> Features:
        """They are of one dataset."""
        assert self.extractor
        size = samples[0].dataset.size if samples else 0
        message = _("Checking for unfamiliar images")
        sources = [source_of(one, size) for one in samples]
        return self.extractor.cached(sources, self.folders.cache, lambda share: self.progress(share, message))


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
