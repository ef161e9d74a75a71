import math

import pytest

from classifier.metrics import Estimate


def test_json_holds_the_value_its_interval_and_its_n():
    estimate = Estimate(0.8, 0.6, 0.9, 31, method="Wilson")
    assert estimate.as_json() == {"value": 0.8, "ci95": [0.6, 0.9], "n": 31, "method": "Wilson"}
    assert Estimate.from_json(estimate.as_json()) == estimate


def test_undefined_json_says_why():
    estimate = Estimate.undefined("No positives.", 4)
    assert estimate.as_json() == {"value": None, "ci95": None, "n": 4, "why": "No positives."}
    assert Estimate.from_json(estimate.as_json()) == estimate


@pytest.mark.parametrize(
    "fields",
    [
        (math.nan, 0, 1, 3),
        (0.5, None, None, 3),
        (None, None, None, 3),
        (0.9, 0, 0.8, 3),
        (0, 0, 0, 3, "None."),
    ],
)
def test_a_bare_number_or_a_silent_gap_is_refused(fields):
    with pytest.raises(ValueError, match="estimate"):
        Estimate(*fields)
