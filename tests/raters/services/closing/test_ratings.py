from annotations.services.records.references import set_reference
from oralsite.projects.models import User
from raters.services.closing.ratings import study_ratings
from raters.stats import Call
from raters.stats.disagreement import by_disagreement
from tests.factories import add_image
from tests.raters.studies import H, S, add_cases, add_model, closed_study


def test_the_table_holds_reads_gaps_and_the_pinned_reference(project, rater):
    first, *_ = add_cases(project, H, S, "")
    study = closed_study(project, {rater: [S, None]})
    set_reference(case=first, reference=S, source="review", actor=None)
    table = study_ratings(study).table
    assert [(unit.reference, unit.reference_version) for unit in table.units] == [
        (H, 1),
        (S, 1),
        (None, None),
    ]
    assert table.panel().grades.tolist() == [[1, -2, -1]]


def test_a_form_with_its_own_scale_meets_the_reference_by_side(project, rater):
    add_cases(project, H, S)
    study = closed_study(project, {rater: ["mild", S]}, scale=["none", "mild", S], positive=["mild", S])
    assert [unit.reference for unit in study_ratings(study).table.units] == [Call.NEGATIVE, Call.POSITIVE]


def test_a_model_is_never_scored_on_a_patient_it_trained_on(project, rater):
    seen, unseen = add_cases(project, S, S)
    study = closed_study(project, {rater: [S, S]})
    panel = study_ratings(
        study, [add_model(project, {seen: 0.9, unseen: 0.25}, trained_on=[seen])]
    ).table.panel()
    assert (panel.calls[1].tolist(), panel.scores[1, 1]) == ([-1, 0], 0.25)


def test_namesakes_stay_apart(project, rater, other):
    [case] = add_cases(project, S)
    User.objects.filter(pk=other.pk).update(name=rater.name)
    study = closed_study(project, {rater: [S], other: [H]})
    table = study_ratings(study, [add_model(project, {case: 0.9}, name=rater.name)]).table
    assert table.raters == {"Rater A": "human", "Rater A (2)": "human", "Rater A (3)": "model"}


def test_one_pseudonym_at_two_sites_is_two_patients(project, rater):
    for site in ("North", "South"):
        add_image(project, patient="P1", diagnosis=S, site=site)
    assert (
        len({unit.patient for unit in study_ratings(closed_study(project, {rater: [S, S]})).table.units}) == 2
    )


def test_split_cases_come_first_then_those_all_got_wrong(project, rater, other):
    right, wrong, split = add_cases(project, S, S, S)
    ratings = study_ratings(closed_study(project, {rater: [S, H, H], other: [S, H, S]}))
    assert [ratings.entries[place].case for place in by_disagreement(ratings.table.panel())] == [
        split,
        wrong,
        right,
    ]
