import json
from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command

from annotations.models import Case, Patient
from annotations.services.follow_up.recording import Course, record_follow_up
from annotations.services.follow_up.versions import name_version
from annotations.services.records.merging import merge_patients
from classifier.engine.stacking import nesting
from classifier.models import Learnt
from classifier.services.combining import refits
from classifier.services.combining.cautions import cautions
from classifier.services.combining.coefficients import terms_in
from classifier.services.combining.documents import as_json, as_text, figures_of
from classifier.services.datasets.declarations import Declared
from classifier.services.datasets.locks import lock_patients
from classifier.services.predictors.comparing import pair
from classifier.services.predictors.origins import provider_of
from frontend.reporting.combination.results import finding
from oralsite.refusal import Refusal
from tests.classifier.cohort import add_cohort, train
from tests.classifier.combinations import (
    YEAR,
    add_cases,
    combine,
    follow,
    import_scores,
    start,
    telling_scores,
)
from tests.factories import run_jobs


def results(combination):
    return figures_of(combination.development)


def test_two_telling_parts_beat_each_alone_and_a_meaningless_one_adds_nothing(project):
    model = import_scores(project, telling_scores(project, add_cases(project, 200)))
    found = as_json(results(combine(project, experiments=[model.pk], fields=["Ki-67", "shoe"])))
    scores, ki67, shoe = found["parts"]
    assert [scores["experiment"], ki67["name"]] == [model.pk, "ki67"]
    assert found["case"]["auc"]["value"] > max(one["case"]["auc"]["value"] for one in found["parts"]) + 0.02
    assert min(scores["adds"]["value"], ki67["adds"]["value"]) > 0.02
    assert shoe["adds"]["ci95"][0] < 0 < shoe["adds"]["ci95"][1]
    assert shoe["case"]["auc"]["ci95"][0] < 0.5 < shoe["case"]["auc"]["ci95"][1]


def test_no_score_that_a_fold_learns_from_saw_that_folds_patients(project, monkeypatch):
    """Each refit's score is replaced by its number, which then shows up in the regressions' columns."""
    add_cohort(project, patients=15, cases_each=2)
    model, saw, learnt = train(project, recipe="texture", calibrated=True), [], []
    real_trainer, real_fit = refits.trainer_of, nesting.Stacks.fit

    def marking(experiment, data):
        trainer = real_trainer(experiment, data)
        outcomes = trainer.train

        def marked(tasks, watcher):
            for one in outcomes(tasks, watcher):
                saw.append(data.patients_in(np.append(one.task.train, one.task.tune)))
                yield one

        trainer.train = marked
        return trainer

    def spying(terms, x, target, patients):
        learnt.append((set(patients.tolist()), {round(100 / (1 + np.exp(-one))) for one in x[:, 0]}))
        return real_fit(terms, x, target, patients)

    monkeypatch.setattr(refits, "trainer_of", marking)
    monkeypatch.setattr(refits, "calibration_for", lambda *_: lambda test: np.full_like(test, len(saw) / 100))
    monkeypatch.setattr(nesting.Stacks, "fit", spying)
    combination = combine(project, experiments=[model.pk])

    everyone = set(project.patients.values_list("pk", flat=True))
    assert (len(saw), len(learnt)) == (15, 6)
    for patients, numbers in learnt[:5]:
        assert len(everyone - patients) == 3
        assert len(numbers) == 4
        assert all(saw[number - 1] <= patients for number in numbers)
    for row in combination.development.rows.all():
        assert row.case.patient_id not in saw[round(100 * row.values[0]) - 1]


def test_a_case_that_lacks_a_part_is_scored_and_counted_and_one_that_lacks_all_is_left_out(project):
    cases = add_cases(project)
    model = import_scores(project, telling_scores(project, cases[10:]))
    Case.objects.filter(pk__in=[one.pk for one in cases[8:14]]).update(extra={"ki67": "n/a"})
    found = results(combine(project, experiments=[model.pk], fields=["ki67"]))
    document = as_json(found)
    assert (document["cases"], document["lacking"], document["left_out"]) == (58, 12, {"no_part": 2})
    assert [one["lacking"] for one in document["parts"]] == [8, 4]
    assert {one["case"]["auc"]["n"] for one in [document, *document["parts"]]} == {58}
    assert "8 of 58 cases lack “Elsewhere”" in as_text(found)


def test_the_lead_over_the_best_part_is_on_the_cases_that_have_it(project):
    cases = add_cases(project, 200)
    sure = import_scores(project, {one: 0.9 if one.reference == "severe" else 0.1 for one in cases[:100]})
    found = results(combine(project, experiments=[sure.pk], fields=["ki67"]))
    assert found.rank().value > found.best_part.rank.value + 0.03
    present = found.best_part.where_present
    assert (found.best_part.part.label, present.alone.value, present.alone.n) == ("Elsewhere", 1, 100)
    assert "It beats its best part" not in finding(found).detail
    rare = import_scores(project, {one: 0.9 if one.reference == "severe" else 0.1 for one in cases[:20]})
    assert results(combine(project, experiments=[rare.pk], fields=["ki67"])).best_part.part.field == "ki67"


def test_the_folds_fits_break_no_tie_of_a_choice(project):
    add_cases(project, 200)
    Patient.objects.filter(age__gt=57).update(tobacco="current")
    Patient.objects.filter(age__lte=57).update(tobacco="never")
    right = [(one.patient.age > 57) == (one.reference == "severe") for one in project.cases.all()]
    assert results(combine(project, fields=["tobacco"])).rank().value == pytest.approx(np.mean(right))


def test_what_is_assumed_of_a_part_that_cannot_be_refitted_is_said_and_its_own_patients_stay_out(project):
    cases = add_cases(project)
    declared = Declared(Learnt.SOME, patients=[one.patient for one in cases[:6]])
    known = import_scores(project, telling_scores(project, cases), "Known", declared=declared)
    combination = combine(project, experiments=[known.pk], fields=["age"])
    assert combination.development.left_out == {"learnt": 6}
    assert "learnt from none of these patients, as was declared" in as_text(results(combination))
    assert len(provider_of(combination).seen().patients) == 60

    unknown = combine(project, experiments=[import_scores(project, telling_scores(project, cases)).pk])
    assert "Nobody has declared that" in as_text(results(unknown))
    assert provider_of(unknown).seen() is None


def test_locked_excluded_and_other_sites_cases_stay_out(project):
    cases = add_cases(project)
    add_cases(project, 10, "South")
    lock_patients(project=project, patients=[one.patient for one in cases[:4]], actor=None)
    Case.objects.filter(pk=cases[4].pk).update(exclusion_reason="Blurred")
    Case.objects.filter(pk=cases[5].pk).update(reference="")
    combination = combine(project, fields=["age"], sites=["north"])
    assert combination.development.left_out == {"locked": 4, "excluded": 1, "no_reference": 1}
    assert set(provider_of(combination).scores("case")) == {one.pk for one in cases[6:]}
    assert provider_of(combination).scores("image") == {}


def test_it_warns_below_ten_events_for_each_term(project):
    add_cases(project, 40)
    warned = [
        any("fewer than ten events" in one for one in cautions(results(combine(project, fields=fields))))
        for fields in (["age", "sex"], ["age", "sex", "ki67"])
    ]
    assert warned == [False, True]


def test_ratios_are_for_a_round_step_of_a_number_and_against_the_first_level_of_a_choice(project):
    add_cases(project, 1000)
    age, sex = terms_in(combine(project, fields=["age", "sex"]))
    assert (age.step, sex.step) == ("for each rise of 10 years", "Male against Female")
    assert age.ratio.low < np.exp(10 * 10 / 8**2) < age.ratio.high
    assert sex.ratio.low < 1 < sex.ratio.high


def test_later_edits_do_not_reach_it_and_a_merge_across_its_folds_withdraws_that_patient(project):
    add_cases(project)
    started = start(project, fields=["age"])
    Patient.objects.update(age=40)
    run_jobs()
    assert results(started).rank().value > 0.7
    first, second = (started.development.rows.filter(fold=fold)[0].case.patient for fold in (1, 2))
    merge_patients(kept=first, other=second, actor=None)
    assert results(started).rank().n == 58


def test_a_combination_as_a_part_stands_for_its_own_parts(project):
    add_cases(project)
    both = combine(project, experiments=[combine(project, fields=["age", "sex"]).pk], fields=["age", "ki67"])
    assert [one.field for one in both.parts.all()] == ["age", "ki67", "sex"]


def test_a_risk_counts_those_at_risk_is_calibrated_and_keeps_its_version_of_follow_up(project):
    cases = add_cases(project, 300)
    follow(project, cases[2:])
    record_follow_up(case=cases[1], course=Course(90, transformation=90), actor=None)
    name_version(project=project, name="First", actor=None)
    record_follow_up(case=cases[0], course=Course(9 * YEAR), actor=None)
    combination = combine(
        project, fields=["ki67", "age", "reference", "treatment"], horizon=5, follow_up="first"
    )
    found = as_json(results(combination))
    assert (found["left_out"], combination.positive) == (
        {"early": 1, "no_follow_up": 1},
        ["transformation within 5 years"],
    )
    assert found["case"]["c_index"]["n"] == 298
    assert found["case"]["c_index"]["ci95"][0] > 0.6
    assert found["calibration"]["observed_to_expected"]["value"] == pytest.approx(1, abs=0.05)
    assert found["coefficients"][1]["death_coefficient"] > 0.05
    assert "censoring" in found["case"]["sensitivity"]["method"]


def test_two_models_of_one_risk_are_compared_with_their_censored_cases_and_a_diagnosis_is_not(project):
    follow(project, add_cases(project, 200))
    telling, useless = (combine(project, fields=[name], horizon=5) for name in ("ki67", "shoe"))
    paired = pair(telling, useless)
    assert paired.ours == provider_of(telling).cohorts()[0].headline.model
    assert paired.difference.value == pytest.approx(
        paired.ours.balanced_accuracy.value - paired.theirs.balanced_accuracy.value
    )
    assert paired.difference.low > 0
    of_diagnosis = combine(project, fields=["age"])
    with pytest.raises(Refusal, match="do not predict the same thing"):
        pair(telling, of_diagnosis)
    tried = [as_json(results(one))["models_tried"] for one in (of_diagnosis, telling)]
    assert tried == [1, 3]


def test_the_command_gives_the_experiment_its_figures_and_its_parts(project, monkeypatch):
    monkeypatch.setattr("classifier.management.commands.combine.wait_for", lambda job, progress: run_jobs())
    model, printed = import_scores(project, telling_scores(project, add_cases(project))), StringIO()
    call_command(
        "combine", "Tongue", f"--experiments={model.pk}", "--fields=age, ki67", "--json", stdout=printed
    )
    found = json.loads(printed.getvalue())
    assert found["experiment"] == project.predictors.get(name="Elsewhere + Age + ki67").pk
    assert {"value", "ci95"} <= found["case"]["auc"].keys() & found["case"]["balanced_accuracy"].keys()
    assert [one["name"] for one in found["parts"]] == ["Elsewhere", "age", "ki67"]
