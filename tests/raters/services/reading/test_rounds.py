import pytest

from classifier.models import Prediction
from oralsite.refusal import Refusal
from raters.models import Aid, Assignment
from raters.services.closing.close import close_study
from raters.services.closing.ratings import study_ratings
from raters.services.design.drafts import draft_study
from raters.services.design.opening import obstacles
from raters.services.reading.progress import progress_of
from raters.services.reading.reads import Answers, submit_read
from raters.stats import AIDED, Sitting
from tests.raters.studies import H, S, add_cases, add_model, add_study, finish_round, next_assignment


def test_the_washout_runs_for_each_rater_and_case(project, rater, other, clock):
    add_cases(project, H, S)
    study = add_study(project, rater, other, unaided_rounds=2)
    early = next_assignment(study, rater)
    submit_read(assignment=early, answers=Answers(S))
    clock.advance(days=5)
    finish_round(study, rater)
    clock.advance(days=8)
    assert next_assignment(study, rater) is None
    assert progress_of(study)[0].rounds[1].waits_until

    clock.advance(days=1)
    again = next_assignment(study, rater)
    assert (again.round.number, again.study_case) == (2, early.study_case)
    assert again.alias != early.alias
    waiting = Assignment.objects.pending().exclude(pk=again.pk).get(round__number=2)
    with pytest.raises(Refusal, match="not open to you"):
        submit_read(assignment=waiting, answers=Answers(S))
    assert next_assignment(study, other).round.number == 1


def test_repeats_hide_behind_aliases_and_practice_is_not_scored(project, rater):
    add_cases(project, *[H, S] * 5)
    study = add_study(project, rater, repeats=3, practice=1, selection={"size": 9})
    shown = list(Assignment.objects.all())
    assert [one.study_case.practice for one in shown] == [True] + [False] * 12
    assert len({one.alias for one in shown}) == 13
    first = {one.study_case_id: one.position for one in shown if not one.repeat}
    assert all(one.position - first[one.study_case_id] >= 3 for one in shown if one.repeat)
    finish_round(study, rater)
    close_study(study=study, actor=None)
    table = study_ratings(study).table
    assert (len(table.units), len(table.rows), table.sittings) == (9, 12, [Sitting(1), Sitting(1, repeat=1)])


def test_no_patient_is_both_practised_on_and_scored(project, rater):
    add_cases(project, H, S, H)
    study = add_study(project, rater, practice=2)
    assert (study.cases.scored().count(), study.cases.count(), study.flow["for_practice"]) == (1, 3, 2)


def test_help_comes_only_after_the_locked_answer_and_only_from_a_held_out_fit(project, rater):
    seen, unseen = add_cases(project, H, S)
    model = add_model(project, {seen: 0.9, unseen: 0.8}, trained_on=[seen])
    add_study(project, rater, model=model, aid=Aid.AFTER)
    plain, helped = (Assignment.objects.get(study_case__case=case) for case in (seen, unseen))
    assert (plain.steps, helped.steps) == ([False], [False, True])
    with pytest.raises(Refusal, match="out of turn"):
        submit_read(assignment=helped, answers=Answers(S, aided=True))
    submit_read(assignment=helped, answers=Answers(H))
    assert helped in Assignment.objects.pending()
    submit_read(assignment=helped, answers=Answers(S, aided=True))
    assert list(helped.reads.order_by("pk").values_list("grade", "aided")) == [(H, False), (S, True)]
    assert helped not in Assignment.objects.pending()


def test_an_aided_round_of_its_own_pairs_with_the_round_before(project, rater):
    model = add_model(project, dict.fromkeys(add_cases(project, H, S), 0.7))
    study = add_study(project, rater, model=model, aid=Aid.ALONGSIDE, washout_days=0)
    finish_round(study, rater, H)
    assert next_assignment(study, rater).is_aided_now
    finish_round(study, rater, S)
    close_study(study=study, actor=None)
    after, before = study_ratings(study).table.with_and_without(AIDED)
    assert (after.calls.tolist(), before.calls.tolist()) == ([[1, 1]], [[0, 0]])


def test_a_model_without_predictions_cannot_help(project, rater):
    [case] = add_cases(project, H)
    with pytest.raises(Refusal, match="cannot help"):
        add_study(project, rater, model=add_model(project, {case: 0.2}, trained_on=[case]), aid=Aid.AFTER)


def test_a_draft_can_open_once_its_model_has_scored_the_cases(project, rater):
    add_cases(project, H, S)
    model = add_model(project, dict.fromkeys(project.cases.all(), 0.9))
    scored = list(Prediction.objects.all())
    Prediction.objects.all().delete()
    study = draft_study(project=project, name="Early", raters=[rater], model=model, aid=Aid.AFTER, actor=None)
    assert "no held-out prediction" in next(obstacles(study))
    Prediction.objects.bulk_create(scored)
    assert list(obstacles(study)) == []
