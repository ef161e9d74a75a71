import numpy as np
import pytest

from classifier.metrics import FoldFit, Folds, paired_difference, performance
from classifier.metrics.within_folds import NO_PAIRS, held_out_auc, held_out_roc

PATIENTS = np.arange(100)
TRUTH = PATIENTS % 2 == 0
SCORES = np.random.default_rng(0).normal(TRUTH.astype(float))
FIVE = Folds.of(FoldFit(1 + one % 5, 80) for one in PATIENTS)
SITES = Folds.of(FoldFit(1 + (one >= 30), 70 if one < 30 else 30, comparable=False) for one in PATIENTS)


def width(estimate):
    return estimate.high - estimate.low


def test_the_variance_grows_as_nadeau_and_bengio_have_it():
    # Their (1/k + tested/trained) times the variance between folds, over the usual 1/k times that.
    assert FIVE.variance_factor(PATIENTS) == pytest.approx((1 / 5 + 20 / 80) * 5)
    one_fold = FIVE.numbers == 1
    assert FIVE.among(one_fold).variance_factor(PATIENTS[one_fold]) == pytest.approx(1 + 20 / 80)
    thrice = np.repeat(PATIENTS, 3)
    assert FIVE.among(thrice).variance_factor(thrice) == pytest.approx(2.25)


def test_folds_widen_all_but_single_proportions_and_move_no_value():
    plain, folded = (performance(TRUTH, SCORES > 0.5, PATIENTS, SCORES, folds) for folds in (None, FIVE))
    for name in ("balanced_accuracy", "d", "auc", "f1"):
        assert getattr(folded, name).value == getattr(plain, name).value
        assert width(getattr(folded, name)) == pytest.approx(1.5 * width(getattr(plain, name)))
    for name in ("sensitivity", "specificity", "accuracy", "ppv", "npv"):
        assert getattr(folded, name) == getattr(plain, name)
    plain, folded = (paired_difference(TRUTH, SCORES > 0, SCORES > 1, PATIENTS, one) for one in (None, FIVE))
    assert width(folded) == pytest.approx(1.5 * width(plain))


def test_units_that_the_refit_scored_are_not_widened():
    columns = (TRUTH, SCORES > 0.5, PATIENTS, SCORES)
    assert performance(*columns, Folds.of([None] * 100)) == performance(*columns)


@pytest.mark.parametrize("decimals", [0, 6])
def test_site_against_site_counts_pairs_within_a_site_and_the_curve_agrees(decimals):
    scores = SCORES.round(decimals) + 5 * SITES.numbers
    pairs = [
        (np.sign(scores[one] - scores[other]) + 1) / 2
        for one in PATIENTS[TRUTH]
        for other in PATIENTS[~TRUTH]
        if SITES.numbers[one] == SITES.numbers[other]
    ]
    assert held_out_auc(TRUTH, scores, PATIENTS, SITES).value == pytest.approx(np.mean(pairs))
    across, up = held_out_roc(TRUTH, scores, SITES).T
    assert np.trapezoid(up, across) == pytest.approx(np.mean(pairs))
    assert (across[0], up[0], across[-1], up[-1]) == pytest.approx((0, 0, 1, 1))


def test_sites_of_one_class_each_give_no_auc_and_say_why():
    truth = SITES.numbers == 1
    assert held_out_auc(truth, SCORES, PATIENTS, SITES).why == NO_PAIRS
    assert held_out_roc(truth, SCORES, SITES) is None
