import pytest

from oralsite.refusal import Refusal
from raters.models import Read
from raters.services.closing.close import close_study
from raters.services.closing.ratings import study_ratings
from raters.services.reading.reads import Answers, submit_read
from tests.raters.studies import H, S, add_cases, add_study, assignments_of


@pytest.fixture
def study(project, rater):
    add_cases(project, H)
    return add_study(project, rater)


@pytest.fixture
def assignment(study, rater):
    [assignment] = assignments_of(study, rater)
    return assignment


@pytest.mark.parametrize("answers", [Answers(S, 3, "Drop-shaped ridges"), Answers(None)])
def test_a_double_submit_counts_once(assignment, answers):
    first = submit_read(assignment=assignment, answers=answers)
    assert submit_read(assignment=assignment, answers=answers) == first == Read.objects.get()


def test_a_read_never_changes(assignment):
    submit_read(assignment=assignment, answers=Answers(S))
    with pytest.raises(Refusal, match="first answer stands"):
        submit_read(assignment=assignment, answers=Answers(H))
    assert Read.objects.get().grade == S


@pytest.mark.parametrize(
    "answers",
    [
        Answers("mild"),
        Answers(""),
        Answers(S, confidence=9),
        Answers(S, features=[0]),
        Answers(S, aided=True),
    ],
)
def test_an_answer_off_the_form_is_refused(assignment, answers):
    with pytest.raises(Refusal):
        submit_read(assignment=assignment, answers=answers)


def test_closing_stops_a_read_that_was_already_under_way(study, assignment):
    assert assignment.round.study.is_open
    close_study(study=study, actor=None)
    with pytest.raises(Refusal, match="closed"):
        submit_read(assignment=assignment, answers=Answers(S))


def test_not_even_the_lead_sees_an_answer_before_closing(study, assignment, lead, rater):
    read = submit_read(assignment=assignment, answers=Answers(S))
    assert not Read.objects.visible_to(lead)
    with pytest.raises(Refusal, match="hidden"):
        study_ratings(study)
    close_study(study=study, actor=lead)
    assert list(Read.objects.visible_to(lead)) == [read]
    assert not Read.objects.visible_to(rater)
