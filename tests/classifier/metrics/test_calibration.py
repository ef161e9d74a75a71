import numpy as np
import pytest
from scipy.special import expit, logit

from classifier.metrics.calibration import calibration_intercept, calibration_slope
from classifier.metrics.clusters import Clusters
from classifier.metrics.net_benefit import net_benefit
from classifier.metrics.proportion import Proportion

# 2 of 10 are positive at a score of 0.1, and 7 of 10 at 0.9. With two scores the fit has a closed form.
TRUTH, SCORES = np.repeat([True, False, True, False], [2, 8, 7, 3]), np.repeat([0.1, 0.9], 10)
APART = Clusters.of(range(20))


def test_the_slope_and_its_error_are_those_of_the_two_by_two_table():
    found, spread = calibration_slope(TRUTH, SCORES, APART), 2 * logit(0.9)
    assert found.value == pytest.approx((logit(0.7) - logit(0.2)) / spread)
    assert found.se == pytest.approx(np.sqrt(1 / 2 + 1 / 8 + 1 / 7 + 1 / 3) / spread)


@pytest.mark.parametrize("scores", [SCORES, SCORES.round(), SCORES / 1000])
def test_the_intercept_brings_the_mean_score_to_the_share_of_positives(scores):
    found = calibration_intercept(TRUTH, scores, APART)
    assert expit(logit(scores.clip(1e-6, 1 - 1e-6)) + found.value).mean() == pytest.approx(9 / 20)


def test_scores_that_separate_the_classes_have_no_slope():
    assert "do not overlap" in calibration_slope(TRUTH, 0.2 + 0.6 * TRUTH, APART).why
    assert "two positive and two negative" in calibration_intercept(SCORES > 0, SCORES, APART).why


def test_copies_of_a_patients_unit_add_no_certainty():
    once = calibration_slope(TRUTH, SCORES, APART)
    copied = calibration_slope(np.tile(TRUTH, 4), np.tile(SCORES, 4), Clusters.of(np.arange(80) % 20))
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high), abs=0.03)


def test_net_benefit_charges_false_positives_at_the_odds_of_the_threshold():
    assert net_benefit(TRUTH, SCORES > 0.5, 0.2, APART, Proportion(TRUTH, APART)).value == pytest.approx(
        7 / 20 - 3 / 20 / 4
    )
    nobody = net_benefit(TRUTH, SCORES > 1, 0.2, APART, Proportion(TRUTH, APART))
    assert nobody.low < nobody.value == 0 < nobody.high
