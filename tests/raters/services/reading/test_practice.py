"""Practice shows a rater references, which their later reads must own up to."""

import pytest
from django.urls import reverse

from annotations.models import Case
from raters.models import Read
from raters.services.design.blinding import exposed_cases
from raters.services.reading.reads import Answers, submit_read
from tests.factories import add_image
from tests.raters.studies import H, S, add_cases, add_study, finish_round, next_assignment


def flags_in(study, rater):
    reads = Read.objects.filter(assignment__rater__study=study, assignment__rater__user=rater)
    return dict(reads.exclude(exposure="").values_list("assignment__study_case__case", "exposure"))


@pytest.mark.parametrize("cleared", [False, True])
def test_a_practice_case_and_its_patients_others_are_flagged_in_a_later_study(project, rater, other, cleared):
    add_cases(project, H, S, H)
    first = add_study(project, rater, other, practice=1)
    practised = first.cases.get(practice=True).case
    if cleared:
        Case.objects.filter(pk=practised.pk).update(reference="")
    submit_read(assignment=next_assignment(first, rater), answers=Answers(S))
    sibling = add_image(project, patient=practised.patient.pseudonym, case="Second biopsy", diagnosis=S).case
    later = add_study(project, rater, other)
    assert exposed_cases(later) == {later.raters.get(user=rater).pk: 2}
    for one in (rater, other):
        finish_round(later, one)
    assert flags_in(later, rater) == {practised.pk: "reference", sibling.pk: "patient"}
    assert flags_in(later, other) == {}


def test_a_late_practice_answer_shows_no_reference(project, lead, rater, as_user):
    add_cases(project, H, S)
    study = add_study(project, rater, practice=1)
    assignment = next_assignment(study, rater)
    as_user(lead).post(reverse("study-close", args=[study.pk]))
    reply = as_user(rater).post(
        reverse("api-reading-read", args=[assignment.pk]), {"grade": S}, "application/json"
    )
    assert reply.json().keys() == {"detail", "late"}
    finish_round(later := add_study(project, rater), rater)
    assert flags_in(later, rater) == {}


def test_a_practice_case_can_be_zoomed_beside_its_reference(project, rater, as_user):
    add_cases(project, H, S)
    assignment = next_assignment(add_study(project, rater, practice=1), rater)
    submit_read(assignment=assignment, answers=Answers(S))
    assert (
        as_user(rater).get(reverse("api-reading-tile", args=[assignment.pk, 0, 0, 0, 0])).status_code == 200
    )
