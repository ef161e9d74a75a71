import pytest

from annotations.models import Case, FollowUp
from classifier.models import Combination
from classifier.services.combining.documents import as_text, figures_of
from oralsite.refusal import Refusal
from tests.classifier.combinations import add_cases, combine, follow, import_scores, start, telling_scores


def add_column(cases, name, value_of):
    for number, case in enumerate(cases):
        case.extra[name] = str(value_of(case, number))
    Case.objects.bulk_update(cases, ["extra"])


def is_severe(case):
    return case.reference == "severe"


@pytest.mark.parametrize(
    ("name", "value_of", "why"),
    [
        ("Malignant transformation", lambda case, number: number % 3, "tells the diagnosis"),
        ("code", lambda case, number: 7 * is_severe(case), "answer in disguise"),
        ("lab", lambda case, number: "AB"[is_severe(case) ^ (number == 0)], "answer in disguise"),
        ("index", lambda case, number: 10 * is_severe(case) + number / 100, "answer in disguise"),
        ("depth", lambda case, number: number if is_severe(case) else "", "is filled in gives the answer"),
        ("seen", lambda case, number: f"2020-01-{1 + number % 28:02}", "is a date"),
        ("note", lambda case, number: f"remark {number}", "more than 12 different values"),
        ("arm", lambda case, number: 3, "the same in all"),
    ],
)
def test_a_column_that_is_the_answer_in_disguise_or_of_no_use_is_refused(project, name, value_of, why):
    add_column(add_cases(project), name, value_of)
    with pytest.raises(Refusal, match=why):
        start(project, fields=["age", name])
    assert not Combination.objects.exists()
    assert not project.jobs.exists()


@pytest.mark.parametrize(
    ("asked", "why"),
    [
        ({"fields": ["reference"]}, "tells the diagnosis"),
        ({"fields": ["reference_source"]}, "source of the reference follows from the diagnosis"),
        ({"fields": ["height"]}, "Choose from: age, sex"),
        ({}, "Choose from 1 to 20"),
        ({"fields": ["age"], "window": 3}, "Give its horizon too"),
        ({"fields": ["age"], "horizon": float("nan")}, "Give a horizon"),
        ({"fields": ["age"], "horizon": 0.25}, "end before the horizon"),
        ({"fields": ["age"], "horizon": 5, "follow_up": "2031"}, "names no version"),
        ({"fields": ["age"], "horizon": 5}, r"There are 0 and 0.*No follow-up \(12\)"),
    ],
)
def test_a_request_that_cannot_work_says_why(project, asked, why):
    add_cases(project, 12)
    with pytest.raises(Refusal, match=why):
        start(project, **asked)


def test_a_risk_refuses_the_outcome_and_the_length_of_follow_up_under_any_name_and_takes_a_grade(project):
    cases = add_cases(project, 80)
    follow(project, cases)
    courses = {one.case_id: one for one in FollowUp.objects.all()}
    add_column(
        cases, "x1", lambda case, number: (courses[case.pk].transformation is not None) + number / 1000
    )
    add_column(cases, "x2", lambda case, number: courses[case.pk].days * (1 + number % 5 / 10))
    add_column(cases, "WHO grade", lambda case, number: ["mild", "severe"][is_severe(case)])
    for name, why in {"x1": "answer in disguise", "x2": "length of follow-up"}.items():
        with pytest.raises(Refusal, match=why):
            start(project, fields=[name], horizon=5)
    with pytest.raises(Refusal, match="followed that long"):
        start(project, fields=["age"], horizon=20)
    assert start(project, fields=["WHO grade"], horizon=5).parts.get().levels == [
        ["mild", "mild"],
        ["severe", "severe"],
    ]


def test_too_few_patients_and_a_model_without_scores_are_refused(project):
    north, _south = add_cases(project, 9), add_cases(project, 12, "South")
    model = import_scores(project, telling_scores(project, north))
    with pytest.raises(Refusal, match="There are 4 and 5"):
        start(project, fields=["age"], sites=["North"])
    with pytest.raises(Refusal, match="“Elsewhere” has no score for any of these cases"):
        start(project, experiments=[model.pk], fields=["age"], sites=["South"])


def test_a_copy_of_the_references_source_is_refused_and_a_strong_honest_number_is_not(project):
    cases = add_cases(project)
    for number, case in enumerate(cases):
        case.reference_source = "clinical" if number % 4 == 0 else "biopsy"
    Case.objects.bulk_update(cases, ["reference_source"])
    add_column(cases, "route", lambda case, number: len(case.reference_source))
    add_column(cases, "p53", lambda case, number: 24 * is_severe(case) + number / 2)
    with pytest.raises(Refusal, match="repeats the source of the reference"):
        start(project, fields=["route"])
    assert "“p53” alone all but gives the answer" in as_text(
        figures_of(combine(project, fields=["p53"]).development)
    )


def test_a_marker_that_happens_to_part_a_small_cohort_is_only_suspect(project):
    add_column(add_cases(project, 20), "p53", lambda case, number: 24 * is_severe(case) + number / 2)
    found = figures_of(combine(project, fields=["p53"]).development)
    assert "“p53” alone all but gives the answer" in as_text(found)
