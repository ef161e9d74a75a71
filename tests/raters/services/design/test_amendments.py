import pytest

from classifier.services.predictors.deletion import why_kept
from oralsite.refusal import Refusal
from raters.models import Comparison, Read
from raters.services.closing.close import close_study
from raters.services.closing.ratings import study_ratings
from raters.services.closing.visibility import take_interim_look
from raters.services.design.amendments import amend_comparison, exclude_case
from raters.services.design.drafts import revise_draft
from raters.services.reading.reads import Answers, submit_read
from tests.raters.studies import H, S, add_cases, add_model, add_study, finish_round, next_assignment


@pytest.fixture
def study(project, rater):
    model = add_model(project, dict.fromkeys(add_cases(project, H, S), 0.4))
    return add_study(project, rater, model=model, comparison=Comparison.MODEL)


def test_only_a_logged_amendment_changes_the_comparison(study, lead):
    assert (study.threshold, study.name in why_kept(study.model)) == (0.5, True)
    with pytest.raises(Refusal, match="amendment"):
        revise_draft(study=study, threshold=0.3)
    with pytest.raises(Refusal, match="needs a reason"):
        amend_comparison(study=study, reason=" ", actor=lead, threshold=0.3)
    amend_comparison(study=study, reason="Typo", actor=lead, threshold=0.3)
    close_study(study=study, actor=lead)
    amend_comparison(study=study, reason="Reviewer 2", actor=lead, margin=5)
    logged = study.amendments.values_list("change", "after_answers")
    assert list(logged) == [("Threshold: 0.5 → 0.3.", False), ("Margin: none → 5.0.", True)]
    assert study_ratings(study, [study.model]).table.panel().calls[1].tolist() == [1, 1]


def test_an_excluded_case_is_neither_shown_nor_scored_and_keeps_its_reads(study, rater):
    first = next_assignment(study, rater)
    submit_read(assignment=first, answers=Answers(S))
    for entry in study.cases.all():
        exclude_case(entry=entry, reason="Wrong slide", actor=None)
    assert next_assignment(study, rater) is None
    close_study(study=study, actor=None)
    assert (study_ratings(study).table.rows, Read.objects.count()) == ([], 1)


def test_an_interim_look_shows_one_lead_the_answers_up_to_then(study, rater, lead, outsider):
    submit_read(assignment=next_assignment(study, rater), answers=Answers(S))
    take_interim_look(study=study, reason="Safety check", actor=lead)
    finish_round(study, rater)
    assert len(study_ratings(study, viewer=lead).table.rows) == 1
    assert study.project.audit_entries.filter(action="study.unblinded", actor=lead).exists()
    for viewer in (None, outsider, rater):
        with pytest.raises(Refusal, match="hidden"):
            study_ratings(study, viewer=viewer)
