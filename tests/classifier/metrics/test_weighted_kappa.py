import numpy as np
import pytest
from sklearn import metrics

from classifier.metrics import FoldFit, Folds, confusion_matrix, weighted_kappa


def graded(seed, units=60, grades=5):
    rng = np.random.default_rng(seed)
    reference = rng.choice([0, 1, 3, grades - 1], units)  # one grade of the scale is never the reference
    return reference, np.clip(reference + rng.integers(-1, 2, units), 0, grades - 1)


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("seed", range(5))
def test_values_are_those_of_scikit_learn(seed):
    reference, given = graded(seed)
    right = metrics.cohen_kappa_score(reference, given, labels=range(5), weights="quadratic")
    assert weighted_kappa(reference, given, 5, range(60)).value == pytest.approx(right)
    counts = metrics.confusion_matrix(reference, given, labels=range(5))
    assert (confusion_matrix(reference, given, 5) == counts).all()


def test_units_without_a_grade_or_a_reference_are_left_out():
    reference, given = graded(0)
    found = weighted_kappa([*reference, -1, 4], [*given, 0, -2], 5, range(62))
    assert found == weighted_kappa(reference, given, 5, range(60))


def test_copies_of_a_patients_unit_add_no_certainty():
    reference, given = graded(0)
    once = weighted_kappa(reference, given, 5, range(60))
    often = weighted_kappa(np.tile(reference, 4), np.tile(given, 4), 5, np.tile(range(60), 4))
    assert (often.n, often.value) == (240, pytest.approx(once.value))
    assert width(often) == pytest.approx(width(once), rel=0.02)


def test_a_small_error_beside_one_gross_error_hardly_moves_the_interval():
    reference = [0] * 16 + [2] * 12 + [3] * 4
    gross, both = list(reference), list(reference)
    gross[16] = both[16] = 0
    both[-1] = 2
    one, two = (weighted_kappa(reference, given, 4, range(32)) for given in (gross, both))
    assert (one.low, two.low) == (pytest.approx(0.68, abs=0.04), pytest.approx(0.68, abs=0.04))


def test_grades_from_five_folds_have_the_variance_between_fits():
    reference, given = graded(0)
    folds = Folds.of(FoldFit(1 + place % 5, 48) for place in range(60))
    plain, crossed = (weighted_kappa(reference, given, 5, range(60), one) for one in (None, folds))
    assert width(crossed) == pytest.approx(1.5 * width(plain))


@pytest.mark.parametrize(
    ("reference", "patients", "why"),
    [([-1, -1], "ab", "No case"), ([0, 2], "aa", "one patient"), ([2, 2], "ab", "same reference grade")],
)
def test_an_undefined_kappa_says_why(reference, patients, why):
    assert why in weighted_kappa(reference, [0, 2], 3, list(patients)).why
