"""What an experiment reports from its folds, against the true figures of its final refit."""

from functools import partial

import numpy as np

from classifier.metrics import paired_difference, performance
from classifier.plans.count_baseline import scores_from_counts
from classifier.plans.results import Comparison, as_best_pair
from classifier.plans.votes import Aggregation, unit_scores
from tests.simulations.experiments import Experiment, Features
from tests.simulations.situations import Situation, Target, covers

NAMES = {"balanced_accuracy": "balanced accuracy", "auc": "AUC", "d": "D"}


def intervals(rng, kind, **design):
    experiment = Experiment.of(rng, **design)
    features = kind.draw(rng, experiment.truth, experiment.patients)
    found = experiment.performance(experiment.scores(features))
    truth = kind.true_figures(experiment.refit(features))
    return {(NAMES[name], Target.COVERS): covers(getattr(found, name), truth[name]) for name in NAMES}


def equal_models(rng, kind, **design):
    experiment = Experiment.of(rng, **design)
    both = [kind.draw(rng, experiment.truth, experiment.patients) for _ in range(2)]
    lead = experiment.lead(*map(experiment.scores, both))
    ours, theirs = (kind.true_figures(experiment.refit(one))["balanced_accuracy"] for one in both)
    return {
        ("difference", Target.COVERS): covers(lead, ours - theirs),
        ("difference", Target.FALSE_BETTER): lead.low > 0,
    }


def useless_model(rng, kind, **design):
    experiment = Experiment.of(rng, **design)
    found = experiment.performance(experiment.scores(kind.draw(rng, experiment.truth, experiment.patients)))
    return {
        ("AUC", Target.BIAS): found.auc.value - 0.5,
        ("AUC", Target.COVERS): covers(found.auc, 0.5),
        ("balanced accuracy", Target.COVERS): covers(found.balanced_accuracy, 0.5),
    }


def two_sites(rng, kind, sizes=(60, 60), prevalences=(0.3, 0.7), shift=1.5):
    """One site's stain looks more like disease, though it has less of it."""
    sites = np.repeat([0, 1], sizes)
    truth = np.concatenate([np.arange(n) < n * share for n, share in zip(sizes, prevalences, strict=True)])
    experiment = Experiment(rng, truth, np.arange(len(truth)), sites, protocol="site")
    unstained = kind.draw(rng, truth, experiment.patients)
    features = unstained + np.outer(sites == 0, shift * kind.gap / kind.signal)
    area = experiment.performance(experiment.scores(features)).auc
    of_the_fits = np.mean([kind.true_figures(head)["auc"] for _rows, head, _ in experiment.fits(features)])
    return {
        ("AUC within a site, against its fit's", Target.BIAS): area.value - of_the_fits,
        ("AUC within a site", Target.COVERS): covers(
            area, kind.true_figures(experiment.refit(features))["auc"]
        ),
    }


def more_regions_in_positives(rng, cases=60):
    """No region's score says anything of the diagnosis, yet their highest does."""
    design = Experiment.of(rng, cases)
    truth, patients, folds = design.truth, design.patients, design.folds
    counts = 1 + rng.poisson(np.where(truth, 3, 0.5))
    of_case = np.repeat(patients, counts)
    scores = [
        np.array(list(unit_scores(of_case, 0.7 * rng.random(len(of_case)), Aggregation.MAX).values()))
        for _learner in ("model", "colour")
    ]
    scores.append(scores_from_counts(counts, truth, folds.numbers, np.ones(cases, dtype=bool)))
    model, colour, count = (performance(truth, one >= 0.5, patients, one, folds) for one in scores)
    lead = paired_difference(truth, scores[0] >= 0.5, scores[2] >= 0.5, patients, folds)
    found = Comparison(model, colour, count=count, advantage_over_count=lead)
    return {("the warning", Target.FOUND): found.loses_to_count}


def calibrated(rng, kind, **design):
    experiment = Experiment.of(rng, calibrated=True, **design)
    features, truth = kind.draw(rng, experiment.truth, experiment.patients), experiment.truth
    raw, scores = np.zeros((2, len(truth)))
    for rows, head, calibration in experiment.fits(features):
        raw[rows], scores[rows] = (
            head.scores(features[rows]),
            calibration(head.probabilities(features[rows]))[:, 1],
        )
    before = performance(truth, raw >= experiment.plan.threshold, experiment.patients, raw)
    after = experiment.performance(scores)
    return {
        ("sensitivity, against the raw scores'", Target.BIAS): after.sensitivity.value
        - before.sensitivity.value,
        ("AUC, against the raw scores'", Target.BIAS): after.auc.value - before.auc.value,
        ("mean score, against the prevalence", Target.BIAS): scores.mean() - truth.mean(),
    }


def best_of_ten(rng, kind, tried=10, **design):
    """Colour is as able as each of the ten."""
    experiment = Experiment.of(rng, **design)
    truth = experiment.truth[experiment.tested]
    each = [kind.draw(rng, experiment.truth, experiment.patients) for _ in range(tried + 1)]
    colour, *scores = map(experiment.scores, each)
    right = [(one >= 0.5) == truth for one in scores]
    worst, *_, best = np.argsort([one[truth].mean() + one[~truth].mean() for one in right])
    model, lead = experiment.performance(scores[best]), experiment.lead(scores[best], colour)
    found = Comparison(model, experiment.performance(colour), advantage=lead).as_best_of(tried)
    true_figure = kind.true_figures(experiment.refit(each[best + 1]))["balanced_accuracy"]
    apart = as_best_pair(experiment.lead(scores[best], scores[worst]), tried)
    return {
        ("balanced accuracy", Target.COVERS): covers(found.model.balanced_accuracy, true_figure),
        ("against colour", Target.FALSE_BETTER): found.clearly_beats_colour,
        ("against the worst", Target.FALSE_BETTER): apart.low > 0,
    }


SITUATIONS = [
    Situation(
        "Five folds of 30 patients; a weak model of 300 features",
        partial(intervals, kind=Features(300, 2), patients=30),
        500,
    ),
    Situation(
        "Five folds of 200 patients; a strong model of 6 features",
        partial(intervals, kind=Features(6, 2.5), patients=200),
        400,
    ),
    Situation(
        "Five folds of 40 patients with 4 images each, a quarter positive",
        partial(intervals, kind=Features(50, 1.5), patients=40, units=4, prevalence=0.25),
        400,
    ),
    Situation(
        "A hold-out of 30% of 100 patients",
        partial(intervals, kind=Features(50, 1.5), patients=100, protocol="holdout"),
        800,
    ),
    Situation(
        "Two equal models on five folds of 60 patients",
        partial(equal_models, kind=Features(20, 1), patients=60),
        400,
    ),
    Situation(
        "Leave one out of 20 patients; a useless model of 300 features",
        partial(useless_model, kind=Features(300, 0), patients=20, protocol="leave-one-out"),
        500,
    ),
    Situation("Site against site, with different stains", partial(two_sites, kind=Features(6, 1.3)), 600),
    Situation("A useless model, and more regions in positive cases", more_regions_in_positives, 600),
    Situation(
        "Calibrated to a prevalence of 20%, in 150 patients",
        partial(calibrated, kind=Features(20, 1.5), patients=150, prevalence=0.2),
        200,
    ),
    Situation(
        "The best of ten equal models, on a hold-out of 60 patients",
        partial(best_of_ten, kind=Features(6, 1.3), patients=200, protocol="holdout"),
        500,
    ),
]
