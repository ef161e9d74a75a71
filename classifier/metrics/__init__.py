"""How well calls match a reference, each number with its n and its 95% interval. Needs no Django."""

from classifier.metrics.agreement.reference import confusion_matrix, weighted_kappa
from classifier.metrics.between_fits import FoldFit, Folds
from classifier.metrics.confusion import Counts
from classifier.metrics.estimate import Estimate
from classifier.metrics.figure_of_merit import D_CHANCE_BAND, figure_of_merit
from classifier.metrics.paired import paired_difference
from classifier.metrics.performance import Performance, performance

__all__ = [
    "D_CHANCE_BAND",
    "Counts",
    "Estimate",
    "FoldFit",
    "Folds",
    "Performance",
    "confusion_matrix",
    "figure_of_merit",
    "paired_difference",
    "performance",
    "weighted_kappa",
]
