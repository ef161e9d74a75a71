import numpy as np
import pytest

from classifier.metrics import paired_difference, performance


def calls(random, truth, accuracy, luck):
    """Half of a caller's luck is shared, as two models find the same cases hard."""
    own = np.where(random.random(len(truth)) < 0.5, luck, random.random(len(truth)))
    return truth == (own < accuracy)


def test_it_is_the_difference_of_the_two_balanced_accuracies():
    random, truth, patients = np.random.default_rng(0), np.arange(90) < 20, np.arange(90)
    first, second = (calls(random, truth, accuracy, random.random(90)) for accuracy in (0.9, 0.6))
    ours, theirs = (performance(truth, one, patients).balanced_accuracy.value for one in (first, second))
    assert paired_difference(truth, first, second, patients).value == pytest.approx(ours - theirs)


@pytest.mark.parametrize(("units", "ours", "theirs"), [(16, 0.95, 0.8), (40, 0.8, 0.8), (120, 0.85, 0.7)])
def test_the_interval_holds_the_true_difference(units, ours, theirs):
    random, truth, held = np.random.default_rng(1), np.arange(units) % 2 == 0, []
    for _ in range(200):
        luck = random.random(units)
        first, second = (calls(random, truth, accuracy, luck) for accuracy in (ours, theirs))
        found = paired_difference(truth, first, second, np.arange(units))
        held.append(found.low <= ours - theirs <= found.high)
    assert np.mean(held) >= 0.92


def test_equal_calls_leave_doubt_and_copies_within_a_patient_do_not_lessen_it():
    truth, patients = np.arange(16) % 2 == 0, np.arange(16)
    once = paired_difference(truth, truth, truth, patients)
    copied = paired_difference(*(np.repeat(one, 10) for one in (truth, truth, truth, patients)))
    assert once.low < -0.1
    assert once.high > 0.1
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


def test_one_class_has_no_difference():
    assert not paired_difference([True, True], [True, True], [True, False], [1, 2]).defined
