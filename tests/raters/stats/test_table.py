import math

import pytest

from raters.stats import AIDED, Rating, RatingsTable, Sitting
from tests.raters.stats.tables import table


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (Rating("0", "ana", "sever", round=2), "'sever' is not on the scale"),
        (Rating("0", "ana", "mild"), "two reads"),
        (Rating("0", "ben", "mild"), "does not list"),
        (Rating("0", "ana", "mild", math.inf, round=2), "finite"),
    ],
)
def test_rows_that_contradict_the_table_are_refused(row, message):
    with pytest.raises(ValueError, match=message):
        table(ana="n", more=[row])


@pytest.mark.parametrize(("scale", "positive"), [("ab", "ab"), ("ab", "c"), ("aab", "b"), (["a", " "], "a")])
def test_a_scale_must_part_into_positive_and_negative(scale, positive):
    with pytest.raises(ValueError, match="scale"):
        RatingsTable([], {}, [], list(scale), list(positive))


def test_only_the_earliest_unaided_read_counts_unless_another_is_asked_for():
    more = [
        Rating("0", "ana", "none", round=3),
        Rating("0", "ana", "mild", round=2),
        Rating("0", "ana", "severe", round=2, repeat=1),
        Rating("0", "ana", "severe", round=3, condition=AIDED),
    ]
    ratings = table(ana=" ", model="+", more=more)
    assert ratings.panel().grades[0, 0] == 1
    aided = ratings.panel(Sitting(3, AIDED))
    assert (aided.grades[0, 0], aided.calls[1, 0]) == (2, 1)
    assert [one.grades[0, 0] for one in ratings.with_and_without(AIDED)] == [2, 0]


def test_one_raters_extra_round_moves_nobody_elses_pairs():
    more = [
        Rating("0", "ana", "mild", round=2),
        Rating("0", "ana", "severe", round=2, condition=AIDED),
        Rating("0", "ben", "severe", round=2, condition=AIDED),
        Rating("0", "cy", "severe", round=1, condition=AIDED),
        Rating("0", "cy", "mild", round=2),
    ]
    after, before = table(ana="n", ben="n", cy="n", more=more).with_and_without(AIDED)
    assert (after.grades[:, 0].tolist(), before.grades[:, 0].tolist()) == ([2, 2, 2], [1, 0, 0])
