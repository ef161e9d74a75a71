from django.urls import reverse

from raters.models import Assignment, Read
from raters.services.reading.queue import queue_of
from raters.services.reading.reads import Answers, submit_read
from raters.services.reading.setting_aside import set_aside
from tests.raters.studies import H, S, add_cases, add_study


def first_in_line(study):
    return Assignment.objects.get(pk=queue_of(study.raters.get())[0]["id"])


def read_next(study):
    submit_read(assignment=(assignment := first_in_line(study)), answers=Answers(S))
    return assignment


def test_a_case_set_aside_stays_unread_and_comes_last_and_the_lead_is_told(project, lead, rater, as_user):
    add_cases(project, H, S, H)
    study, leader = add_study(project, rater), as_user(lead)
    broken, *others = Assignment.objects.all()
    for _ in range(2):
        reply = as_user(rater).post(reverse("api-reading-aside", args=[broken.pk])).json()
    assert [one["alias"] for one in reply["queue"]] == [one.alias for one in (*others, broken)]
    assert (Read.objects.count(), project.audit_entries.filter(action="study.picture_failed").count()) == (
        0,
        1,
    )
    assert "picture of 1 case" in leader.get(reverse("study", args=[study.pk])).text
    listed = leader.get(reverse("study-cases", args=[study.pk])).context["rows"]
    assert listed[0] == (broken.study_case, ["Rater A"])
    assert [read_next(study) for _ in range(3)] == [*others, broken]
    assert "could not load" not in leader.get(reverse("study", args=[study.pk])).text


def test_neither_a_practice_case_nor_a_scored_one_holds_up_the_next_round(project, rater):
    add_cases(project, H, S, H)
    study = add_study(project, rater, practice=1, unaided_rounds=2, washout_days=0)
    for _ in range(2):
        set_aside(assignment=first_in_line(study))
    assert [read_next(study).round.number for _ in range(5)] == [1, 2, 0, 1, 2]
    assert queue_of(study.raters.get()) == []


def test_the_first_read_of_a_repeated_case_is_the_one_made_first(project, rater):
    add_cases(project, H, S)
    study = add_study(project, rater, repeats=1)
    repeated = first_in_line(study)
    set_aside(assignment=repeated)
    order = [read_next(study) for _ in range(3)]
    assert [one.repeat for one in order if one.study_case == repeated.study_case] == [0, 1]
