import json
import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from classifier.metrics import D_CHANCE_BAND, Performance, figure_of_merit, performance

ESTIMATES = ("sensitivity", "specificity", "accuracy", "balanced_accuracy", "d", "auc")


def calls(tp, fn, tn, fp):
    cells = [tp, fn, tn, fp]
    return np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 0, 1], cells), np.arange(sum(cells))


def test_a_perfect_rater_keeps_honest_intervals():
    truth, called, patients = calls(16, 0, 15, 0)
    result = performance(truth, called, patients, scores=called)
    square_and_add = 1 - math.hypot(1 - result.sensitivity.low, 1 - result.specificity.low) / 2
    assert result.balanced_accuracy.low == pytest.approx(square_and_add, abs=1e-4)
    assert 0.9 < result.d.low < 0.95
    assert 0.85 < result.auc.low < 0.92
    assert result.auc.value == result.auc.high == 1


def test_full_separation_of_a_large_cohort_keeps_an_auc_interval():
    truth, called, patients = calls(100, 0, 100, 0)
    assert 0.97 < performance(truth, called, patients, scores=called).auc.low < 0.995


def test_a_perfect_sensitivity_still_adds_its_doubt_to_balanced_accuracy():
    few, many = (performance(*calls(tp, 0, 160, 40)).balanced_accuracy for tp in (5, 500))
    assert few.low < many.low - 0.15


def test_the_bootstrap_agrees_with_the_normal_interval_in_a_large_cohort():
    balanced = performance(*calls(800, 200, 300, 200)).balanced_accuracy
    half = 1.96 * math.sqrt(0.8 * 0.2 / 1000 + 0.6 * 0.4 / 500) / 2
    assert balanced.method == "bootstrap of patients"
    assert (balanced.low, balanced.high) == pytest.approx((0.7 - half, 0.7 + half), abs=0.002)


def test_the_bootstrap_depends_on_neither_the_run_nor_the_order_of_units():
    truth, called, patients = calls(30, 10, 25, 15)
    assert performance(truth, called, patients) == performance(truth[::-1], called[::-1], patients)


@pytest.mark.parametrize("cells", [(30, 10, 25, 15), (16, 0, 13, 2)])
def test_copies_of_a_patients_unit_add_no_certainty(cells):
    truth, called, patients = calls(*cells)
    columns = (truth, called, patients, called + np.random.default_rng(1).normal(size=len(truth)))
    once, copied = performance(*columns), performance(*(np.repeat(column, 5) for column in columns))
    for name in ESTIMATES:
        one, other = getattr(once, name), getattr(copied, name)
        assert (other.low, other.high) == pytest.approx((one.low, one.high))
        assert other.n == 5 * one.n


def test_unrelated_units_of_a_patient_count_nearly_in_full():
    right = np.random.default_rng(2).random(1000) < 0.8
    apart = performance(np.ones(1000), right, np.arange(1000)).sensitivity
    together = performance(np.ones(1000), right, np.arange(1000) // 5).sensitivity
    assert 1 <= (together.high - together.low) / (apart.high - apart.low) < 1.15


def test_a_shift_shared_by_a_patients_lesion_and_normal_mucosa_lowers_the_aucs_error():
    truth, patients = np.tile([1, 0], 60), np.arange(120) // 2
    scores = np.random.default_rng(3).normal(size=60)[patients] + 0.5 * truth
    paired, apart = (performance(truth, truth, who, scores).auc for who in (patients, np.arange(120)))
    assert paired.se < apart.se / 2


def test_one_class_leaves_the_rest_undefined_with_the_reason():
    result = performance([1, 1, 1], [1, 0, 1], ["a", "b", "c"], [0.9, 0.2, 0.8])
    assert result.sensitivity.value == pytest.approx(2 / 3)
    for estimate in (result.specificity, result.balanced_accuracy, result.d, result.auc):
        assert estimate.value is None
        assert "negative by the reference" in estimate.why


def test_d_is_undefined_when_every_call_is_wrong():
    result = performance(*calls(0, 4, 0, 4))
    assert result.balanced_accuracy.value == 0
    assert "both zero" in result.d.why


def test_the_chance_band_spans_every_way_of_guessing():
    guesses = np.linspace(0, 1, 101)
    d = figure_of_merit(guesses, 1 - guesses)
    assert (d.min(), d.max()) == pytest.approx(D_CHANCE_BAND)


@pytest.mark.parametrize(
    ("called", "scores", "message"),
    [([1], None, "one entry"), ([0.9, 0.1], None, "true and false"), ([1, 0], [0.3, math.nan], "missing")],
)
def test_malformed_input_is_refused(called, scores, message):
    with pytest.raises(ValueError, match=message):
        performance([1, 0], called, ["a", "b"], scores)


@pytest.mark.filterwarnings("error")
@settings(deadline=None, derandomize=True, database=None, max_examples=150)
@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 12), st.integers(0, 3)), max_size=50))
def test_any_cohort_gives_real_intervals_or_reasons_and_survives_json(units):
    result = performance(*([unit[column] for unit in units] for column in range(4)))
    for name in ESTIMATES:
        estimate = getattr(result, name)
        assert estimate.why or 0 <= estimate.low < estimate.high - 1e-3 < 1
    assert Performance.from_json(json.loads(json.dumps(result.as_json(), allow_nan=False))) == result


@pytest.mark.parametrize(("se", "sp"), [(0.96, 0.96), (0.95, 0.9), (0.9, 0.9)])
def test_near_the_corner_d_and_balanced_accuracy_cover_the_truth(se, sp):
    covered = np.zeros(2)
    for found, cleared in product(range(10, 16), range(11, 17)):
        result = performance(*calls(found, 15 - found, cleared, 16 - cleared))
        pairs = ((result.balanced_accuracy, (se + sp) / 2), (result.d, figure_of_merit(se, sp)))
        chance = binom.pmf(found, 15, se) * binom.pmf(cleared, 16, sp)
        covered += [chance * (one.low <= truth <= one.high) for one, truth in pairs]
    assert covered.min() > 0.95
