"""Published rating tables, and the answers that R gives for them."""

import csv
import json

import pytest

from tests.shared_data import shared


def expected(data_set):
    return json.loads(shared("ratings/expected.json").read_text())[data_set]


def sheet(name, **where):
    with shared(f"ratings/{name}.csv").open(newline="") as file:
        return [row for row in csv.DictReader(file) if where.items() <= row.items()]


def assert_meets(estimate, answer, interval="ci95"):
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx(
        (answer["value"], *answer[interval]), abs=1e-6
    )


def assert_same_error(estimate, answer, error="se"):
    """For an interval that improves on R's: the value and the standard error are still R's."""
    assert (estimate.value, estimate.se) == pytest.approx((answer["value"], answer[error]), abs=1e-6)


def assert_holds(estimate, answer):
    """For an interval that is widened from R's."""
    assert_same_error(estimate, answer)
    low, high = answer["ci95"]
    assert estimate.low < max(low, -1) + 1e-6
    assert estimate.high > min(high, 1) - 1e-6
