"""A model from a file. A lead says whom it has seen, and only a validation gives a study its scores."""

from typing import Any

import numpy as np
from django.db.models import Q

from annotations.services.records.shared_pictures import linked_patients
from classifier.models import Dataset, Experiment, Learner, Learnt, LoadedModel, Predictor
from classifier.services.predictors.provider import Seen
from classifier.services.predictors.runnable import Runnable
from classifier.services.predictors.trained import Trained
from classifier.services.training.final_fit import FinalFit, TrainingSamples
from oralsite.linking import with_linked


class Loaded(Runnable):
    def __init__(self, predictor: Predictor) -> None:
        super().__init__(predictor)
        self.model = self.loaded = predictor.loadedmodel

    def trained_as(self) -> Experiment | None:
        """An experiment of this project with its weights, or else its samples, and so with its patients."""
        # Weights are named by their content.
        content = self.loaded.weights.rpartition("/")[2]
        same = Q(fits__learner=Learner.MODEL, fits__fold=None, fits__weights__endswith=content)
        finished = Experiment.objects.filter(project=self.loaded.project_id).finished().order_by("pk")
        return (
            finished.filter(same).first()
            or finished.filter(dataset__sha256=self.loaded.training_data["sha256"]).first()
        )

    def seen(self) -> Seen | None:
        """Those of its original, and all that any of its validations declared."""
        known = Trained(original).seen() if (original := self.trained_as()) else None
        declaring = self.predictor.validations.filter(learnt_from__in=[Learnt.NONE, Learnt.SOME])
        if self.at:
            declaring = declaring.filter(created_at__lte=self.at)
        if not declaring.exists():
            return known
        declared = set(declaring.values_list("learnt_patients", flat=True)) - {None}
        patients = with_linked(declared, linked_patients(self.loaded.project))
        return Seen(patients | known.patients, known.images) if known else Seen(patients, frozenset())

    def datasets(self) -> list[Dataset]:
        return [original.dataset] if (original := self.trained_as()) else []

    @property
    def heat_limit(self) -> float:
        return self.loaded.heat_limit

    def final_fit(self) -> FinalFit:
        loaded = self.loaded
        samples = TrainingSamples(**loaded.training_data)
        return FinalFit(loaded.plan, loaded.weights, loaded.calibration, loaded.environment, samples)

    def card(self) -> str:
        return self.loaded.card

    def files(self) -> set[str]:
        return {self.loaded.weights}

    def threshold_at(self, miss_cost: float) -> float:
        return self.loaded.threshold_at(miss_cost)


def settle_threshold(loaded: LoadedModel, stated: float | None = None) -> None:
    """A file of the first release states none. It is then where the calibration takes the plan's."""
    if loaded.calibration:
        loaded.threshold = stated or _calibrated_threshold(loaded, loaded.calibration)
        loaded.calibration |= {"threshold": loaded.threshold}
        loaded.save(update_fields=["threshold", "calibration"])


def _calibrated_threshold(loaded: LoadedModel, calibration: dict[str, Any]) -> float:
    # It loads the solvers, which a page seldom needs.
    from classifier.engine.calibration import read_calibration

    cut, sides = loaded.plan.threshold, np.array(loaded.positive_classes)
    # Exact for two classes. Grades are taken to share their side equally.
    raw = np.where(sides, cut / max(sides.sum(), 1), (1 - cut) / max((~sides).sum(), 1))
    return float(np.clip(loaded.scores(read_calibration(calibration)(raw)), 1e-9, 1 - 1e-9))
