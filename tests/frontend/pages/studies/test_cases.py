import pytest
from django.urls import reverse

from annotations.models import Sighting
from oralsite.projects.roles import Role
from oralsite.projects.services.members import set_member
from raters.models import Assignment, Read
from raters.services.reading.reads import Answers, submit_read
from tests.factories import with_token
from tests.raters.studies import H, S, add_cases, add_study, assignments_of, finish_round


@pytest.fixture
def study(project, rater):
    add_cases(project, H, S, H)
    return add_study(project, rater)


def logged(project, action):
    return project.audit_entries.filter(action=action).count()


def test_the_lead_lists_the_cases_without_an_answer_and_excludes_one(project, study, lead, rater, as_user):
    first, *_ = assignments_of(study, rater)
    submit_read(assignment=first, answers=Answers(None, comment="Folded section"))
    client = as_user(lead)
    page = client.get(reverse("study-cases", args=[study.pk])).text
    assert [text in page for text in ("C000", "C002", "Folded section", "Cannot assess")] == [1, 1, 0, 0]
    client.get(reverse("api-study-cases", args=[study.pk]))
    assert logged(project, "study.cases_listed") == 2
    exclusion = reverse("study-case-exclude", args=[study.pk, first.study_case_id])
    assert "Wrong slide" in client.post(exclusion, {"reason": "Wrong slide"}, follow=True).text
    assert (study.cases.scored().count(), study.amendments.get().reason) == (2, "Wrong slide")


@pytest.mark.parametrize("typed", ["BCD-234", "bcd234", " bCd – 234 ", "Case BCD-234"])
def test_an_alias_is_found_however_it_is_typed(project, study, lead, rater, as_user, typed):
    quoted = assignments_of(study, rater)[1]
    elsewhere = assignments_of(add_study(project, rater), rater)[0]
    Assignment.objects.filter(pk__in=[quoted.pk, elsewhere.pk]).update(alias="BCD-234")
    page = as_user(lead).get(reverse("study-cases", args=[study.pk]), {"alias": typed}).text
    assert "For Rater A, BCD-234 is <b>C001</b> (Round 1)." in page
    assert "C000" not in page
    [found] = with_token(lead).post(reverse("api-study-alias", args=[study.pk]), {"alias": typed}).json()
    assert (found["case"], logged(project, "study.alias_looked_up")) == (quoted.study_case.case_id, 2)


@pytest.mark.parametrize("typed", ["AAA-000", "-", "é"])
def test_an_unknown_alias_is_said_to_be_so(study, lead, as_user, typed):
    assert (
        "No case of this study"
        in as_user(lead).get(reverse("study-cases", args=[study.pk]), {"alias": typed}).text
    )


def test_a_lead_who_reads_is_marked_for_the_cases_that_they_chose_to_see(project, lead, as_user):
    set_member(project=project, user=lead, roles=[Role.LEAD, Role.RATER], site=None, actor=None)
    add_cases(project, H, S, H)
    study, client = add_study(project, lead), as_user(lead)
    address, quoted = reverse("study-cases", args=[study.pk]), assignments_of(study, lead)[1]
    assert "C000" not in client.get(address).text
    client.get(address, {"alias": quoted.alias})
    finish_round(study, lead)
    assert Read.objects.get(exposure="reference").assignment == quoted
    assert "C000" in client.get(address, {"page": 1}).text
    assert Sighting.objects.filter(user=lead).count() == 3
