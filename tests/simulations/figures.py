"""The intervals of one rater or model, of the majority, and of agreement."""

from functools import cache, partial

import numpy as np
from scipy.special import expit, ndtr, ndtri
from scipy.stats import binom, multivariate_normal

from classifier.metrics import figure_of_merit, performance, weighted_kappa
from classifier.metrics.calibration import calibration_intercept, calibration_slope
from classifier.metrics.clusters import Clusters
from classifier.metrics.net_benefit import net_benefit
from classifier.metrics.proportion import Proportion
from raters.stats import agreement
from raters.stats.scoreboard import score_majority
from tests.simulations.panels import Design
from tests.simulations.situations import Situation, Target, covers


def one_model(design, specificity, rng):
    """`design.model` is its sensitivity."""
    sensitivity, truth = design.model, design.truth
    scores = design.seen(np.where(truth, sensitivity, specificity), design.ease(rng), rng)
    found = performance(truth, scores > 0, design.patient_of, scores)
    targets = {
        "auc": ndtr((ndtri(sensitivity) + ndtri(specificity)) / np.sqrt(2)),
        "d": figure_of_merit(sensitivity, specificity),
        "balanced_accuracy": (sensitivity + specificity) / 2,
    }
    outcomes = {(name, Target.COVERS): covers(getattr(found, name), one) for name, one in targets.items()}
    return outcomes | {("sensitivity", Target.WILSON): covers(found.sensitivity, sensitivity)}


@cache
def true_agreement(design):
    both_right = multivariate_normal(cov=[[1, design.shared], [design.shared, 1]], seed=0)
    differ = 2 * (design.rater - both_right.cdf([ndtri(design.rater)] * 2))
    positive = np.where(design.truth, design.rater, 1 - design.rater).mean()
    chance = 2 * positive * (1 - positive)
    kappa = 1 - differ / chance
    return {
        "raw": 1 - differ,
        "Fleiss": kappa,
        "AC1": 1 - differ / (1 - chance),
        "alpha": kappa,
        "Cohen": kappa,
    }


def raters_agree(design, rng):
    panel = design.table(rng).panel()
    found = [*agreement.on_calls(panel).values(), agreement.pairs_on_calls(panel)[0, 1]]
    targets = true_agreement(design).items()
    return {
        (name, Target.COVERS): covers(one, true) for (name, true), one in zip(targets, found, strict=True)
    }


def grades_of(cases, noise, rng):
    severity = rng.normal(size=cases)
    return (np.digitize(one, [-0.6, 0, 0.6, 1.2]) for one in (severity, rng.normal(severity, noise)))


@cache
def true_weighted_kappa(noise):
    reference, given = grades_of(2_000_000, noise, np.random.default_rng(0))
    by_chance = reference.var() + given.var() + (reference.mean() - given.mean()) ** 2
    return 1 - np.mean((reference - given) ** 2) / by_chance


def against_the_reference(cases, noise, rng):
    found = weighted_kappa(*grades_of(cases, noise, rng), 5, np.arange(cases))
    return {("weighted kappa", Target.COVERS): covers(found, true_weighted_kappa(noise))}


@cache
def true_majority(design):
    """With a tie settled by a coin."""
    ease, weights = np.polynomial.hermite_e.hermegauss(60)
    right = ndtr((ndtri(design.rater) + np.sqrt(design.shared) * ease) / np.sqrt(1 - design.shared))
    half = design.raters // 2
    return np.average(
        binom.sf(half, design.raters, right) + binom.pmf(half, design.raters, right) / 2, weights=weights
    )


def majority(design, rng):
    found, true = score_majority(design.table(rng).panel()).performance, true_majority(design)
    return {
        ("accuracy", Target.BIAS): found.accuracy.value - true,
        ("accuracy", Target.COVERS): covers(found.accuracy, true),
        ("balanced_accuracy", Target.COVERS): covers(found.balanced_accuracy, true),
    }


def probabilities(cases, slope, rng):
    """The true log odds lie evenly around 0, so the true intercept is 0 at any slope."""
    log_odds, clusters = rng.normal(0, 1.5, cases), Clusters.of(np.arange(cases))
    truth, scores = rng.random(cases) < expit(log_odds), expit(log_odds / slope)
    grid = np.linspace(-8, 8, 4001)
    weights = np.exp(-((grid / 1.5) ** 2) / 2)
    gain = np.average((expit(grid / slope) >= 0.3) * (expit(grid) - expit(-grid) * 3 / 7), weights=weights)
    return {
        ("slope", Target.COVERS): covers(calibration_slope(truth, scores, clusters), slope),
        ("intercept", Target.COVERS): covers(calibration_intercept(truth, scores, clusters), 0),
        ("net benefit", Target.COVERS): covers(
            net_benefit(truth, scores >= 0.3, 0.3, clusters, Proportion(truth, clusters)), gain
        ),
    }


def model_of(title, patients, sensitivity, specificity, **more):
    return Situation(title, partial(one_model, Design(patients, sensitivity, 0, **more), specificity))


def raters_of(title, patients, accuracy, **more):
    return Situation(title, partial(raters_agree, Design(patients, 0, accuracy, models=0, **more)))


SITUATIONS = [
    model_of("AUC 0.98, 100 cases", 100, 0.95, 0.9),
    model_of("AUC 0.98, 300 cases, 20% positive", 300, 0.95, 0.9, prevalence=0.2),
    model_of("D near the corner: Se 0.95, Sp 0.90, 31 cases", 31, 0.95, 0.9),
    model_of("D near the corner: Se 0.97, Sp 0.97, 60 cases", 60, 0.97, 0.97),
    model_of("Se 0.80, Sp 0.70, 31 cases", 31, 0.8, 0.7),
    model_of("Se 0.85, Sp 0.80, 30 patients × 4", 30, 0.85, 0.8, units_each=4),
    raters_of("Kappa 0.86, 31 cases, 5 raters", 31, 0.96),
    raters_of("Kappa 0.86, 31 cases, 2 raters", 31, 0.96, raters=2),
    raters_of("Kappa 0.76, 100 cases, 20% positive, 3 raters", 100, 0.95, raters=3, prevalence=0.2),
    raters_of("Kappa 0.46, 100 cases, 3 of 5 raters each", 100, 0.8, raters_each=3),
    raters_of("Kappa 0.46, 30 patients × 4", 30, 0.8, units_each=4),
    Situation(
        "Five grades against the reference, kappa 0.92, 31 cases", partial(against_the_reference, 31, 0.3)
    ),
    Situation(
        "Five grades against the reference, kappa 0.64, 60 cases", partial(against_the_reference, 60, 1)
    ),
    Situation("A majority of 4, 100 cases", partial(majority, Design(100, 0, 0.8, raters=4, models=0))),
    Situation("A majority of 2, 40 cases", partial(majority, Design(40, 0, 0.8, raters=2, models=0))),
    Situation("Calibrated scores, 60 cases", partial(probabilities, 60, 1)),
    Situation("Overconfident scores, slope 0.4, 120 cases", partial(probabilities, 120, 0.4)),
]
