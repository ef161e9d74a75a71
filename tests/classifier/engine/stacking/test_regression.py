import numpy as np
import pytest

from classifier.engine.stacking.regression import Cox, logistic
from classifier.engine.stacking.stack import Diagnosis, Risk, fit_stack
from classifier.engine.stacking.terms import Coding, Terms
from classifier.metrics.clusters import Clusters
from classifier.metrics.survival.curves import cumulative_incidence
from classifier.metrics.survival.times import Times


def cohort(count=300, seed=0):
    """The first column raises the event's hazard, the second that of death."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 2))
    event, death = random.exponential(6 / np.exp(0.7 * x[:, 0])), random.exponential(9 / np.exp(x[:, 1]))
    time = np.minimum.reduce([event, death, random.uniform(1, 15, count)])
    return x, time, time == event, time == death


def fitted(x, target):
    every = np.ones(x.shape[1], dtype=bool)
    return fit_stack(x, target, Clusters.of(range(len(x))), used=every, is_number=every)


def test_without_a_penalty_the_cox_regression_is_that_of_statsmodels_with_efrons_ties():
    from statsmodels.duration.hazard_regression import PHReg

    x, time, event, _died = cohort()
    theirs, ours = PHReg(np.ceil(time), x, event, ties="efron").fit(), Cox(x, np.ceil(time), event).fit(0)
    assert ours.coefficients == pytest.approx(theirs.params, abs=1e-6)
    assert np.sqrt(np.diag(ours.inverse)) == pytest.approx(theirs.bse, abs=1e-6)


def test_the_logistic_regression_is_scikit_learns_ridge():
    from sklearn.linear_model import LogisticRegression

    x, _time, event, _died = cohort(80)
    theirs = LogisticRegression(C=1, tol=1e-12).fit(x, event)
    assert logistic(x, event).coefficients == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=1e-5)


def test_a_patients_copies_do_not_narrow_a_coefficients_interval():
    x, time, event, _died = cohort()
    once = Cox(x, time, event).fit().errors(Clusters.of(range(300)))
    thrice = Cox(*(np.repeat(one, 3, axis=0) for one in (x, time, event))).fit()
    assert thrice.errors(Clusters.of(np.repeat(range(300), 3))) == pytest.approx(once, rel=0.12)


def test_the_risk_is_the_true_cumulative_incidence_where_deaths_compete():
    x, time, event, died = cohort(20_000)
    stack, at = fitted(x, Risk(Times.of(time, event, died), 5)), np.array([[0, 0], [1, 0], [1, 2.0]])
    own, dying = np.exp(0.7 * at[:, 0]) / 6, np.exp(at[:, 1]) / 9
    assert stack.scores(at) == pytest.approx(
        own / (own + dying) * (1 - np.exp(-5 * (own + dying))), abs=0.015
    )


def test_a_part_that_is_the_same_for_all_leaves_the_observed_risk():
    _x, time, event, died = cohort()
    times, same = Times.of(time, event, died), np.full((300, 1), 0.1)
    observed = cumulative_incidence(times, Clusters.of(range(300))).risk_by(5).value
    assert fitted(same, Risk(times, 5)).scores(same[:1]) == pytest.approx(observed, abs=0.005)


def test_the_unit_of_a_number_changes_no_score_and_a_lacking_one_counts_as_the_mean():
    x, _time, event, _died = cohort()
    x[::7, 0] = np.nan
    stack, other_unit = fitted(x, Diagnosis(event)), x * [1e6, 1e-4] + 5
    assert fitted(other_unit, Diagnosis(event)).scores(other_unit) == pytest.approx(stack.scores(x))
    assert stack.scores(x[:1]) == pytest.approx(stack.scores(np.array([[np.nanmean(x[:, 0]), x[0, 1]]])))


def test_a_perfect_part_keeps_a_finite_coefficient():
    x = np.arange(20.0)[:, None]
    scores = fitted(x, Diagnosis(x[:, 0] > 9)).scores(x)
    assert 0 < scores[0] < 0.1
    assert 0.9 < scores[-1] < 1


def test_a_choice_has_a_column_for_each_level_but_the_first_and_an_unknown_level_is_lacking():
    terms = Terms([Coding(["never", "former", "current"]), Coding(is_probability=True)])
    found = terms.columns([["never", 0.5], ["current", None], ["chews", 1.0]])
    np.testing.assert_allclose(found, [[0, 0, 0], [0, 1, np.nan], [np.nan, np.nan, np.log(9999)]])
