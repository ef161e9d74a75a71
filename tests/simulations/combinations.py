"""A combination's held-out figures, against what its final regression does on a large new cohort."""

from functools import partial

import numpy as np
from scipy.special import expit

from classifier.engine.stacking.nesting import Stacks, cross_validate
from classifier.engine.stacking.stack import Diagnosis, Risk
from classifier.engine.stacking.terms import Coding, Terms
from classifier.metrics import FoldFit, Folds
from classifier.metrics.between_fits import with_variance_between_fits
from classifier.metrics.clusters import Clusters
from classifier.metrics.quantiles import Z95
from classifier.metrics.survival.concordance import concordance, concordance_difference
from classifier.metrics.survival.times import Times
from classifier.metrics.within_folds import held_out_auc
from tests.simulations.situations import Situation, Target, covers

FOLDS, NEW_CASES = 5, 3000


def cohort(count, effects, for_risk, rng):
    x = rng.normal(size=(count, len(effects)))
    if not for_risk:
        return x, Diagnosis(rng.random(count) < expit(x @ effects - 0.7))
    ends = [rng.exponential(15 / np.exp(x @ effects)), rng.exponential(30, count), rng.uniform(1, 10, count)]
    return x, Risk(Times.of(np.min(ends, axis=0), *(np.argmin(ends, axis=0) == [[0], [1]])), 5)


def times_of(target):
    return target.times if isinstance(target, Risk) else Times.of(~target.positive, target.positive)


def combined(count, effects, for_risk, rng):
    """The last part is meaningless."""
    (x, target), terms = cohort(count, effects, for_risk, rng), Terms([Coding()] * len(effects))
    patients, folds = np.arange(count), np.empty(count, dtype=int)
    events = target.times.event if for_risk else target.positive
    folds[np.argsort(events, kind="stable")] = patients % FOLDS + 1
    scored = cross_validate(terms, x, dict.fromkeys(range(1, FOLDS + 1), x), target, patients, folds)
    scores, without = np.array([(one.score, one.without[-1]) for one in scored]).T
    fits = Folds.of(FoldFit(one, count - count // FOLDS, comparable=False) for one in folds)
    factor, clusters, times = fits.variance_factor(patients), Clusters.of(patients), times_of(target)
    found = with_variance_between_fits(concordance(times, scores, clusters, folds), factor)
    found = found if for_risk else held_out_auc(target.positive, scores, patients, fits)
    adds, _p = concordance_difference(times, scores, without, clusters, folds)
    adds = with_variance_between_fits(adds, factor, (-1, 1))

    final, (new, answers) = (
        Stacks.fit(terms, x, target, patients).whole,
        cohort(NEW_CASES, effects, for_risk, rng),
    )
    true, measure = (
        concordance(times_of(answers), final.pushes(new).sum(axis=1), Clusters.of(range(NEW_CASES))).value,
        "C" if for_risk else "AUC",
    )
    return {
        (measure, Target.COVERS): covers(found, true),
        ("ratio", Target.COVERS): abs(final.coefficients[0] - effects[0]) <= Z95 * final.errors[0],
        (measure, Target.BIAS): found.value - true,
        ("the meaningless part adds", Target.FALSE_BETTER): adds.defined and adds.low > 0,
    }


SITUATIONS = [
    Situation(title, partial(combined, *design), studies=300)
    for title, design in {
        "A diagnosis from three parts, 150 patients": (150, [0.9, 0.6, 0], False),
        "A diagnosis from three meaningless parts, 150 patients": (150, [0, 0, 0], False),
        "A risk from three parts, 150 patients, some 45 events": (150, [0.7, 0.4, 0], True),
        "A risk from three meaningless parts, 150 patients": (150, [0, 0, 0], True),
    }.items()
]
