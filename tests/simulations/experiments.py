"""An experiment on simulated features: the product's splits, fits and calibration, and the true figures."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from classifier.engine.calibration import Calibration
from classifier.engine.linear.regression import fit_probe
from classifier.metrics import FoldFit, Folds, figure_of_merit, paired_difference, performance
from classifier.plans.recipes import Plan
from classifier.plans.splitting.protocols import BySite
from classifier.plans.splitting.splits import Cohort, LabelledSample
from classifier.plans.splitting.trainings import Training, train_and_tune
from classifier.plans.votes import calibrated_threshold


@dataclass(frozen=True)
class Features:
    """Normal with SD 1, half of whose variance is the patient's. The classes' means lie `signal` apart."""

    width: int
    signal: float

    @property
    def gap(self):
        return np.full(self.width, self.signal / self.width**0.5)

    def draw(self, rng, truth, patients):
        own = rng.normal(size=(patients.max() + 1, self.width))[patients]
        return (own + rng.normal(size=own.shape)) / 2**0.5 + np.outer(truth - 0.5, self.gap)

    def true_figures(self, head):
        apart, offset = np.array([head.weights @ self.gap, head.bias]) / np.linalg.norm(head.weights)
        se, sp = ndtr(apart / 2 + offset), ndtr(apart / 2 - offset)
        return {"balanced_accuracy": (se + sp) / 2, "auc": ndtr(apart / 2**0.5), "d": figure_of_merit(se, sp)}


class Experiment:
    """One entry for each unit. `sites` is by patient."""

    def __init__(self, rng, truth, patients, sites=None, **options):
        self.truth, self.patients = truth, patients
        self.plan = Plan(seed=int(rng.integers(2**32)), **options)
        self.cohort = Cohort(
            LabelledSample(int(one), positive, "" if sites is None else str(sites[one]))
            for one, positive in zip(patients, truth, strict=True)
        )
        self.split = self.cohort.split(self.plan.protocol, self.plan.seed)
        comparable = not isinstance(self.plan.protocol, BySite)
        fits = {one: FoldFit(f.number, len(f.train), comparable) for f in self.split for one in f.test}
        self.all_folds = Folds.of(fits.get(one) for one in patients)
        self.tested = self.all_folds.numbers > 0
        self.folds = self.all_folds.among(self.tested)
        self.threshold = self.plan.threshold
        if self.plan.calibrated:
            self.threshold = calibrated_threshold(self.threshold, truth.mean(), [False, True])

    @classmethod
    def of(cls, rng, patients, prevalence=0.5, units=1, **options):
        index = np.repeat(np.arange(patients), units)
        return cls(rng, index < round(prevalence * patients), index, **options)

    def fits(self, features):
        """Each fold's rows, its head, and its calibration or None."""
        for fold in self.split:
            train, tune = map(
                self._rows, train_and_tune(self.plan, self.cohort, fold.test, Training(fold.number, 1))
            )
            head, calibration = fit_probe(features[train], self.truth[train]), None
            if self.plan.calibrated:
                calibration = Calibration.fit(
                    head.probabilities(features[tune]),
                    self.truth[tune].astype(int),
                    [False, True],
                    cut=self.plan.threshold,
                    threshold=self.threshold,
                )
            yield self._rows(fold.test), head, calibration

    def scores(self, features):
        """Of the tested units."""
        scores = np.zeros(len(features))
        for rows, head, calibration in self.fits(features):
            found = head.probabilities(features[rows])
            scores[rows] = (calibration(found) if calibration else found)[:, 1]
        return scores[self.tested]

    def refit(self, features):
        return fit_probe(features, self.truth)

    def performance(self, scores):
        truth, patients = self.truth[self.tested], self.patients[self.tested]
        return performance(truth, scores >= self.threshold, patients, scores, self.folds)

    def lead(self, first, second):
        truth, patients = self.truth[self.tested], self.patients[self.tested]
        return paired_difference(
            truth, first >= self.threshold, second >= self.threshold, patients, self.folds
        )

    def _rows(self, patients):
        return np.isin(self.patients, list(patients))
