import pytest

from classifier.plans.votes import Aggregation, is_positive, unit_score, unit_scores


@pytest.mark.parametrize(("aggregation", "expected"), [("median", 0.2), ("mean", 0.4), ("max", 0.9)])
def test_each_aggregation(aggregation, expected):
    assert unit_score([0.9, 0.1, 0.2], Aggregation(aggregation)) == pytest.approx(expected)


def test_the_default_follows_the_majority_where_the_mean_would_not():
    assert is_positive(unit_score([0.6, 0.6, 0.0]))


def test_a_tied_vote_goes_to_the_more_confident_side():
    assert is_positive(unit_score([0.4, 0.9]))
    assert not is_positive(unit_score([0.1, 0.6]))


def test_a_unit_without_samples_has_no_prediction():
    assert unit_score([]) is None


def test_samples_are_pooled_by_unit_in_any_order():
    assert unit_scores("abab", [0.1, 0.7, 0.3, 0.5], Aggregation.MAX) == {"a": 0.3, "b": 0.7}


def test_the_call_is_positive_from_the_threshold_up():
    assert is_positive(0.5)
    assert not is_positive(0.4)
    assert is_positive(0.4, threshold=1 / 3)
