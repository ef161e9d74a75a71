"""A model from a file. Nobody knows whom it has seen, so it runs on images but gives a study no scores."""

from classifier.models import Predictor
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
