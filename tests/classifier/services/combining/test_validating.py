import pytest

from annotations.models import Case, Patient
from annotations.services.records.erasure import erase_patient
from annotations.services.records.frozen import is_frozen
from classifier.models import Combination, CombinedCohort
from classifier.services.combining.coefficients import final_stack
from classifier.services.combining.documents import as_json, as_text, figures_of
from classifier.services.datasets.locks import lock_patients
from classifier.services.evaluation.looks import looks_at_locked
from classifier.services.evaluation.tried import models_tried
from classifier.services.predictors.deletion import delete_predictor
from classifier.services.predictors.origins import provider_of
from oralsite.refusal import Refusal
from tests.classifier.cohort import add_cohort, join_site, train
from tests.classifier.combinations import add_cases, combine, follow, import_scores, telling_scores, validate


def test_a_validation_runs_the_trained_part_on_the_new_site_and_applies_the_frozen_regression(project):
    add_cohort(project, patients=10)
    for number, patient in enumerate(project.patients.all()):
        Patient.objects.filter(pk=patient.pk).update(age=40 + 7 * number % 30)
    model = train(project, recipe="texture")
    combination = combine(project, experiments=[model.pk], fields=["age"])
    stack, south = final_stack(combination), join_site(project)
    found = validate(combination, sites=[south])

    own = provider_of(model).scores("case")
    assert [row.values for row in found.rows] == [[own[row.case_id], None] for row in found.rows]
    assert (found.rank().value, found.rank().n, model.validations.get().name) == (1, 4, "South")
    assert "between fits" not in found.rank().method
    assert final_stack(Combination.objects.get()) == stack
    assert len(provider_of(combination).scores("case")) == 14
    assert len(provider_of(combination).as_of(combination.development.finished_at).scores("case")) == 10


def test_asking_again_gives_the_same_validation_until_the_cases_change(project):
    add_cases(project)
    combination, south = combine(project, fields=["age", "sex"]), add_cases(project, 20, "South", seed=1)
    first = validate(combination).cohort.stored
    assert (first.name, first.left_out) == ("South", {"learnt": 60})
    assert validate(combination).cohort.stored == first
    Patient.objects.filter(pk=south[0].patient_id).update(sex="other")
    again = validate(combination)
    assert (again.cohort.title, as_json(again)["lacking"]) == ("South (2)", 1)
    with pytest.raises(Refusal, match=r"None of these cases.*learnt from the patient \(60\)"):
        validate(combination, sites=[project.sites.get(name="North")])


def test_a_new_case_without_follow_up_gets_its_risk_and_is_in_no_figure(project):
    follow(project, add_cases(project, 80))
    combination, (new,) = combine(project, fields=["ki67"], horizon=5), add_cases(project, 1, "South")
    found = validate(combination, cases=[new.pk])
    assert 0 < provider_of(combination).scores("case")[new.pk] < 1
    assert as_json(found)["case"]["c_index"]["n"] == 0
    assert "a score but no answer" in as_text(found)


def test_locked_patients_are_scored_only_on_request_and_that_is_a_look(project):
    cases = add_cases(project)
    lock_patients(project=project, patients=[one.patient for one in cases[:10]], actor=None)
    combination = combine(project, fields=["age"])
    with pytest.raises(Refusal, match=r"Locked patient \(10\)"):
        validate(combination)
    assert looks_at_locked(project).count == 0
    assert validate(combination, include_locked=True).cohort.is_locked
    assert looks_at_locked(project).count == 1
    with pytest.raises(Refusal, match="run on locked patients"):
        delete_predictor(predictor=combination, actor=None)


def test_a_part_stays_while_its_combination_does_and_a_deleted_one_still_counts_as_tried(project):
    cases = add_cases(project, 20)
    model = import_scores(project, telling_scores(project, cases))
    combination = combine(project, experiments=[model.pk], fields=["age"])
    with pytest.raises(Refusal, match="is a part of"):
        delete_predictor(predictor=model, actor=None)
    assert models_tried(project, [cases[0].patient_id]) == 2
    delete_predictor(predictor=combination, actor=None)
    delete_predictor(predictor=model, actor=None)
    assert models_tried(project, [cases[0].patient_id]) == 2
    assert not CombinedCohort.objects.exists()


def test_its_cases_are_frozen_and_an_erased_patient_leaves_a_mark_and_no_row(project):
    first, *_others = add_cases(project, 20)
    combination = combine(project, fields=["age"])
    assert is_frozen(Case.objects.get(pk=first.pk))
    erase_patient(patient=first.patient, typed=first.patient.pseudonym, actor=None)
    found = figures_of(combination.development)
    assert found.rank().n == 19
    assert "erased after it was fitted (n = 1)" in as_text(found)
