"""A model from a file. Nobody knows whom it has seen, so it runs on images but gives a study no scores."""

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


def calibrated_threshold_of(loaded: LoadedModel) -> float:
    """For a model whose file states none: where its calibration takes the threshold of its plan."""
    # It loads the solvers, which a page seldom needs.
    from classifier.engine.calibration import read_calibration

    if not loaded.calibration:
        return loaded.plan.threshold
    cut, sides = loaded.plan.threshold, np.array(loaded.positive_classes)
    # Exact for two classes. Grades are taken to share their side equally.
    raw = np.where(sides, cut / max(sides.sum(), 1), (1 - cut) / max((~sides).sum(), 1))
    return float(np.clip(loaded.scores(read_calibration(loaded.calibration)(raw)), 1e-9, 1 - 1e-9))
