"""A model from a file. Nobody knows whom it has seen, so it runs on images but gives a study no scores."""

from typing import Any

import numpy as np

from classifier.models import LoadedModel, Predictor
from classifier.services.predictors.provider import Provider
from classifier.services.training.final_fit import FinalFit, TrainingSamples


class Loaded(Provider):
    def __init__(self, predictor: Predictor) -> None:
        super().__init__(predictor)
        self.loaded = predictor.loadedmodel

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
