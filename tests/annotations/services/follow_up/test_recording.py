from datetime import date, timedelta

import pytest
from django.utils import timezone

from annotations.models import Treatment
from annotations.services.follow_up.at_risk import (
    Endpoint,
    NotAtRisk,
    Outcome,
    RiskRule,
    carcinoma_among,
    outcomes_of,
)
from annotations.services.follow_up.recording import Course, Stale, record_follow_up, record_follow_ups
from annotations.services.follow_up.versions import name_version
from annotations.sheets.follow_up.course import DAYS_PER_MONTH, TREATMENTS, ImpossibleCourse
from oralsite.refusal import Refusal
from tests.annotations.services.follow_up.recorded import record, recorded


def test_a_named_version_never_moves_even_if_the_clock_goes_back(project, cases, monkeypatch):
    record(cases[0], 400)
    record(cases[1], 400)
    version = name_version(project=project, name="First", actor=None)
    earlier = timezone.now() - timedelta(hours=1)
    monkeypatch.setattr(timezone, "now", lambda: earlier)
    record(cases[0], 900, transformation=900)
    record_follow_up(case=cases[1], course=None, actor=None)
    record_follow_ups(project=project, courses={cases[2].pk: Course(5)}, actor=None)
    later = name_version(project=project, name="Second", actor=None)
    assert recorded(project, version) == {"C1": Course(400), "C2": Course(400)}
    assert recorded(project, later) == {"C1": Course(900, transformation=900), "C3": Course(5)}


def test_a_version_needs_follow_up_and_a_name_of_its_own(project, cases):
    with pytest.raises(Refusal, match="nothing to name"):
        name_version(project=project, name="First", actor=None)
    record(cases[0], 400)
    name_version(project=project, name="First", actor=None)
    with pytest.raises(Refusal, match="already"):
        name_version(project=project, name=" first ", actor=None)


def test_only_a_change_makes_a_revision_and_a_stale_one_is_refused(cases):
    assert [record(cases[0], 400), record(cases[0], 400.0)] == [True, False]
    with pytest.raises(Stale):
        record_follow_up(case=cases[0], course=Course(500), actor=None, seen=0)
    assert cases[0].follow_ups.get().days == 400


def test_the_audit_trail_holds_no_date_and_no_outcome(project, cases):
    record(cases[0], 777, date(2011, 1, 1), transformation=555)
    record_follow_ups(project=project, courses={cases[1].pk: Course(777)}, actor=None)
    name_version(project=project, name="First", actor=None)
    entries = project.audit_entries.filter(action__startswith="follow_up").order_by("pk")
    assert [one.detail for one in entries] == [{"revision": 1}, {"cases": 1}, {"number": 1}]


@pytest.mark.parametrize(
    ("course", "part"),
    [
        (Course(float("nan")), "days"),
        (Course(float("inf"), date(2020, 1, 1)), "days"),
        (Course(100, recurrence=101), "recurrence"),
        (Course(100, treatment="prayer"), "treatment"),
        (Course(0, date(2099, 1, 1)), "start"),
    ],
)
def test_an_impossible_course_names_its_part(course, part):
    with pytest.raises(ImpossibleCourse) as fault:
        course.checked()
    assert fault.value.part == part


def test_the_sheets_and_the_model_know_the_same_treatments():
    assert tuple(Treatment.values) == TREATMENTS


@pytest.mark.parametrize(
    ("course", "reference", "expected"),
    [
        (None, "mild", NotAtRisk.NO_FOLLOW_UP),
        (Course(900), "OSCC", NotAtRisk.CARCINOMA),
        (Course(900, transformation=0), "mild", NotAtRisk.CARCINOMA),
        (Course(900, transformation=184), "mild", NotAtRisk.EARLY),
        (Course(900, transformation=6 * DAYS_PER_MONTH), "mild", NotAtRisk.EARLY),
        (Course(900, transformation=1), "mild", NotAtRisk.EARLY),
        (Course(900, transformation=190, death=900), "mild", Outcome(190, True, False, "")),
        (Course(900, recurrence=100, treatment="laser"), "mild", Outcome(900, False, False, "laser")),
        (Course(900, death=30), "mild", Outcome(30, False, True, "")),
    ],
)
def test_who_is_at_risk(project, cases, course, reference, expected):
    record_follow_up(case=cases[0], course=course, actor=None)
    found = outcomes_of(project, {cases[0].pk: reference}, RiskRule(("OSCC",)), at=None)
    assert found.at_risk | found.left_out == {cases[0].pk: expected}


def test_the_rule_can_drop_the_window_and_count_recurrence(project, cases):
    record(cases[0], 900, transformation=100, recurrence=50)
    found = outcomes_of(project, {cases[0].pk: ""}, RiskRule((), 0, Endpoint.RECURRENCE), at=None)
    assert found.at_risk[cases[0].pk] == Outcome(50, True, False, "")


def test_carcinoma_is_proposed_by_its_name():
    scale = [
        "no cancer",
        "severe",
        "carcinoma in situ",
        "potentially malignant",
        "OSCC",
        "Carcinoma invasivo",
    ]
    assert carcinoma_among(scale) == ("OSCC", "Carcinoma invasivo")
