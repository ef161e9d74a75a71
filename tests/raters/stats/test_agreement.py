import pytest

from raters.stats import AIDED, Rating, Sitting
from raters.stats.agreement import change_in_agreement, on_calls, on_grades, pairs_on_calls, with_themselves
from raters.stats.variability import leaning
from tests.raters.stats.tables import MARKS, panel, table


@pytest.mark.parametrize(
    ("answers", "why"),
    [
        ({"ana": "sss", "ben": "sss"}, "same answer"),
        ({"ana": "sssn", "ben": "sss."}, "same answer"),
        ({"ana": "sns", "model": "+-+"}, "two raters"),
        ({"ana": "sns", "ben": "? ?"}, "two raters"),
        ({"ana": "sn..", "ben": "..sn"}, "Nothing was graded"),
        ({"ana": "sns", "ben": "snn", "patients": "aaa"}, "one patient"),
        ({}, "two raters"),
    ],
)
def test_a_coefficient_says_why_it_is_undefined(answers, why):
    for found in (on_grades(panel(**answers)), on_calls(panel(**answers))):
        for name in ("fleiss_kappa", "krippendorff_alpha_nominal"):
            assert found[name].value is None
            assert why in found[name].why


def test_two_who_always_give_one_answer_have_no_cohens_kappa():
    assert "same answer" in pairs_on_calls(panel(ana="sss", model="+++"))[0, 1].why


def test_grades_can_differ_while_everyone_says_positive():
    found = panel(ana="smsm", ben="smss")
    assert on_grades(found)["fleiss_kappa"].value == pytest.approx(7 / 15)
    assert "same answer" in on_calls(found)["fleiss_kappa"].why


@pytest.mark.parametrize("gap", [".", " ", "?"])
def test_a_skipped_case_a_blank_and_cannot_assess_are_missing_not_a_category(gap):
    with_gaps = panel(ana=f"snsnm{gap}", ben=f"snnnm{gap}", cy=gap * 6)
    assert on_grades(with_gaps) == on_grades(panel(ana="snsnm", ben="snnnm"))


def test_a_grade_that_nobody_uses_leaves_plain_kappa_alone():
    wide, narrow = (panel(ana="snsns", ben="snnns", **scale) for scale in ({}, {"scale": ("none", "severe")}))
    assert on_grades(wide)["fleiss_kappa"] == on_grades(narrow)["fleiss_kappa"]


def test_perfect_agreement_on_a_few_cases_is_not_certainty():
    agreeing = panel(ana="sn" * 5, ben="sn" * 5)
    for kappa in (on_grades(agreeing)["fleiss_kappa"], pairs_on_calls(agreeing)[0, 1]):
        assert (kappa.value, kappa.low, kappa.high) == pytest.approx((1, 2 * 0.722467 - 1, 1), abs=1e-5)


@pytest.mark.parametrize("name", ["fleiss_kappa", "gwet_ac2_linear", "percent_agreement"])
def test_copies_of_a_patients_unit_add_no_certainty(name):
    ana, ben = "snsnmmsnsn", "snnnmssnsm"
    once = on_grades(panel(ana=ana, ben=ben))[name]
    copied = on_grades(panel(ana=ana * 4, ben=ben * 4, patients="abcdefghij" * 4))[name]
    assert (copied.value, copied.low, copied.high) == pytest.approx((once.value, once.low, once.high))


def again(rater, marks, **sitting):
    return [Rating(str(unit), rater, MARKS[mark], **sitting) for unit, mark in enumerate(marks)]


def test_help_that_brings_raters_together_raises_kappa():
    aided = [*again("ana", "snsnsnsn", condition=AIDED), *again("ben", "snsnsnss", condition=AIDED)]
    both = table(ana="snsnsnsn", ben="ssnnsnss", more=aided)
    after, before, change = change_in_agreement(both.panel(Sitting(1, AIDED)), both.panel())
    assert change.value == pytest.approx(after.value - before.value)
    assert change.low < change.value > 0.4


def test_hidden_repeats_set_a_rater_against_themself():
    [found] = with_themselves(table(ana="snsnm", ben="snsnm", more=again("ana", "snnn", repeat=1)))
    assert (found.rater, found.kappa["unweighted"].n) == ("ana", 4)
    assert found.kappa["unweighted"].value == pytest.approx(0.5)


def test_leaning_is_in_grades_above_the_others():
    assert leaning(panel(ana="mmss", ben="nnmm", cy="nnm."), 0).value == 1
