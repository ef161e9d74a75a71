"""The figures with many digits are those of R's survival package, for the same sixty units."""

import numpy as np
import pytest
import scipy

from classifier.metrics.clusters import Clusters
from classifier.metrics.delong import auc
from classifier.metrics.survival.concordance import NO_PAIRS, ONE_EVENT, concordance, concordance_difference
from classifier.metrics.survival.curves import BEYOND_FOLLOW_UP, cumulative_incidence, kaplan_meier
from classifier.metrics.survival.horizon import NO_CASES, auc_at, sensitivity_and_specificity, weights_at
from classifier.metrics.survival.log_rank import log_rank
from classifier.metrics.survival.times import Times
from classifier.metrics.wilson import wilson
from tests.classifier.metrics.published import assert_holds

UNIT = np.arange(60)
TIME, STATUS = UNIT * 7 % 13, np.array([0, 1, 1, 0, 2, 1, 0])[UNIT % 7]
TIMES = Times.of(TIME, STATUS == 1, STATUS == 2)
GRADE, SCORE = UNIT * 5 % 4 - (TIME > 6), UNIT * 11 % 17 - TIME
ALONE, PATIENTS = Clusters.of(UNIT), Clusters.of(UNIT // 3 + (UNIT % 10 == 0) * 20)


@pytest.mark.parametrize(
    ("found", "value", "se"),
    [
        (lambda: concordance(TIMES, GRADE, ALONE), 0.6595052083, 0.0545204350),
        (lambda: concordance(TIMES, GRADE, PATIENTS), 0.6595052083, 0.0510601162),
        (lambda: concordance(TIMES, SCORE, PATIENTS, UNIT // 30), 0.7672872340, 0.0579094477),
        (lambda: concordance_difference(TIMES, GRADE, SCORE, PATIENTS)[0], -0.0983072917, 0.0574172421),
    ],
)
def test_c_is_rs_with_ties_time_zero_patients_and_strata(found, value, se):
    assert (found().value, found().se) == pytest.approx((value, se), abs=1e-9)


def test_curves_are_rs():
    free, risk = kaplan_meier(TIMES, ALONE).event_free_at(8), cumulative_incidence(TIMES, ALONE).risk_by(8)
    assert free.numbers == pytest.approx((0.6082003469, 0.4460377176, 0.7361961503), abs=1e-9)
    assert risk.numbers == pytest.approx((0.3686964525, 0.2336550166, 0.5042150350), abs=1e-9)


def test_clustered_curves_have_rs_error_and_hold_rs_limits():
    free = kaplan_meier(TIMES, PATIENTS).event_free_at(8)
    assert_holds(free, {"value": 0.6082003469, "se": 0.0640281975, "ci95": [0.4709583730, 0.7200959424]})
    assert cumulative_incidence(TIMES, PATIENTS).risk_by(8).se == pytest.approx(0.0619109596)


def test_the_whole_curve_is_scipys():
    data = scipy.stats.CensoredData.right_censored(TIME, ~TIMES.event)
    theirs, ours = scipy.stats.ecdf(data).sf, kaplan_meier(TIMES, ALONE)
    limits = theirs.confidence_interval(method="log-log")
    assert 1 - ours.risk == pytest.approx(theirs.probabilities)
    assert 1 - ours.high == pytest.approx(limits.low.probabilities)
    assert ours.at_risk_at([0, 8, 12.5]).tolist() == [60, np.sum(TIME >= 8), 0]


def test_log_rank_is_rs_and_clusters_by_patient():
    plain, robust = log_rank(TIMES, GRADE, ALONE), log_rank(TIMES, GRADE, PATIENTS)
    assert (plain.chi_squared, robust.chi_squared) == pytest.approx((27.9245488529, 13.3571627912))
    assert (plain.df, plain.clustered, robust.clustered) == (4, False, True)


def test_a_group_that_left_before_any_event_adds_no_degree_of_freedom():
    times = Times.of([1, 2, 3, 4, 5], [0, 1, 1, 0, 1])
    assert log_rank(times, [0, 1, 2, 1, 2], Clusters.of(range(5))).df == 1


def test_copies_of_a_case_add_no_certainty():
    twice, patients = TIMES.among(np.tile(UNIT, 2)), Clusters.of(np.tile(UNIT, 2))
    for figure in (
        lambda times, scores, clusters: concordance(times, scores, clusters),
        lambda times, scores, clusters: auc_at(times, scores, clusters, 8),
        lambda times, scores, clusters: sensitivity_and_specificity(times, scores > 2, clusters, 8)[0],
        lambda times, scores, clusters: sensitivity_and_specificity(times, scores > 2, clusters, 8)[1],
    ):
        once = figure(TIMES, SCORE, ALONE)
        assert figure(twice, np.tile(SCORE, 2), patients).numbers == pytest.approx(once.numbers)


def test_the_weights_give_the_curves_risk():
    status = weights_at(TIMES, 8)
    assert status.weights[status.case].sum() / 60 == pytest.approx(0.3686964525)
    assert status.control[TIMES.competing].all()
    assert not status.weights[(STATUS == 0) & (TIME < 8)].any()


def test_sensitivity_follows_from_the_two_curves_by_bayes_theorem():
    sides = [GRADE > 1, GRADE <= 1]
    ill = [
        one.sum() * cumulative_incidence(TIMES.among(one), ALONE.among(one)).risk_by(8).value for one in sides
    ]
    sensitivity, specificity = sensitivity_and_specificity(TIMES, sides[0], ALONE, 8)
    assert sensitivity.value == pytest.approx(ill[0] / sum(ill))
    assert specificity.value == pytest.approx((sides[1].sum() - ill[1]) / (60 - sum(ill)))


def test_without_censoring_the_horizons_figures_are_the_usual_ones():
    times, ill = Times.of(TIME, np.ones(60)), TIME <= 4
    assert auc_at(times, SCORE, ALONE, 4).value == pytest.approx(auc(ill, SCORE, ALONE).value)
    found = sensitivity_and_specificity(times, SCORE > 5, ALONE, 4)[0]
    assert (found.low, found.high) == pytest.approx(wilson(np.mean(SCORE[ill] > 5), ill.sum()))


def test_follow_up_that_stops_at_the_horizon_reaches_it():
    times, clusters = Times.of([2, 5, 5, 5], [1, 0, 0, 0]), Clusters.of(range(4))
    assert auc_at(times, [3, 1, 2, 4], clusters, 5).value == pytest.approx(2 / 3)
    assert auc_at(times, [3, 1, 2, 4], clusters, 5.1).why == BEYOND_FOLLOW_UP
    assert kaplan_meier(times, clusters).risk_by(5.1).why == BEYOND_FOLLOW_UP
    assert concordance(times, [3, 1, 2, 4], clusters).why == ONE_EVENT


def test_no_events_give_reasons_and_a_risk_that_may_not_be_zero():
    times = Times.of(TIME, np.zeros(60))
    assert concordance(times, SCORE, ALONE).why == NO_PAIRS
    assert auc_at(times, SCORE, ALONE, 5).why == NO_CASES
    assert log_rank(times, GRADE, ALONE).p is None
    assert kaplan_meier(times, ALONE).risk_by(5).numbers == (0, 0, 1 - 0.025 ** (1 / np.sum(TIME >= 5)))


def test_no_units_give_reasons():
    times, clusters = Times.of([], []), Clusters.of([])
    assert not concordance(times, [], clusters).defined
    assert not cumulative_incidence(times, clusters).risk_by(1).defined
    assert not auc_at(times, [], clusters, 1).defined
    assert not sensitivity_and_specificity(times, [], clusters, 1)[0].defined
    assert log_rank(times, [], clusters).why
