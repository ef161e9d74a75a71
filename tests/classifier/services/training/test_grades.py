import json
from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score

from classifier.models import Prediction
from classifier.plans.errors import PlanError
from classifier.plans.heat import unpack
from classifier.services.evaluation.by_grade import by_grade, cohort_by_grade
from classifier.services.evaluation.calls import UnitCall
from classifier.services.predictors.origins import provider_of
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from tests.classifier.cohort import SIDE, graded_project, queue, tissue, train
from tests.classifier.sheets import import_sheet, sheet_of
from tests.factories import add_image, add_region, run_jobs

TEXTURE = {"recipe": "texture", "grades": True}


@pytest.fixture
def rare(lead):
    return graded_project(lead, none=4, mild=4, moderate=1, severe=4)


@pytest.mark.parametrize("recipe", ["probe", "texture"])
def test_a_grade_of_one_patient_is_learnt_where_a_fit_has_it_and_the_maps_are_exact(rare, recipe):
    model = train(rare, recipe=recipe, grades=True, tuned_penalty=True)
    assert model.grades == ["none", "mild", "moderate", "severe"]
    for one in Prediction.objects.filter(fit__experiment=model, fit__learner="model"):
        odds = np.exp(unpack(one.evidence).mean(axis=(0, 1), dtype=float))
        assert odds / odds.sum() == pytest.approx(one.probabilities, abs=1e-3)
        learnt = one.fit.training_patients.filter(cases__reference="moderate").exists()
        assert (one.probabilities[2] > 1e-9) == learnt
        assert (one.score >= 0.5) == (one.sample.label != "none")


def test_a_softmax_still_needs_every_grade_in_every_fit(rare):
    with pytest.raises(PlanError, match="Only one patient has moderate"):
        queue(rare, **TEXTURE, unordered=True)


def test_each_side_is_still_needed(lead):
    with pytest.raises(PlanError, match="Only one patient has negative"):
        queue(graded_project(lead, none=1, mild=3, severe=3), **TEXTURE)


def test_calibration_moves_the_threshold_to_the_prevalence(rare):
    assert queue(rare, **TEXTURE, calibrated=True).threshold == pytest.approx(9 / 13)


def test_five_grades_reach_the_provider_the_page_and_the_route_and_agree_with_the_side(lead, as_user):
    project = graded_project(lead, none=4, mild=2, moderate=2, severe=2, carcinoma=2)
    model, browser = train(project, **TEXTURE), as_user(lead)
    provider = provider_of(model)
    scores, probabilities = provider.scores("case"), provider.probabilities("case")
    assert probabilities.keys() == set(project.cases.values_list("pk", flat=True))
    assert {pk: sum(each[1:]) for pk, each in probabilities.items()} == pytest.approx(scores)

    for cost in (1, 100):
        found = browser.get(reverse("api-experiment-results", args=[model.pk]), {"miss_cost": cost}).json()
        given = [
            model.grade(scores[case.pk] >= found["threshold"], probabilities[case.pk])
            for case in project.cases.all()
        ]
        truth = [case.reference for case in project.cases.all()]
        kappa = cohen_kappa_score(truth, given, labels=project.scale, weights="quadratic")
        assert found["by_grade"]["weighted_kappa"]["value"] == pytest.approx(kappa, abs=1e-3)
        counts = np.array(found["by_grade"]["confusion"])
        assert counts.sum(axis=1).tolist() == [4, 2, 2, 2, 2]
        assert counts[:, 1:].sum() == sum(score >= found["threshold"] for score in scores.values())
    address = reverse("experiment", args=[model.pk])
    row, cells = browser.get(address).context["by_grade"].cells[-1]
    for grade, count in cells:
        listed = browser.get(address, {"reference": row.reference, "grade": grade}).context["page"]
        assert [(one.reference, one.grade) for one in listed] == [("carcinoma", grade)] * count
    assert (model.name, "Weighted kappa" in provider.card()) == ("Texture on tiles, grades", True)


def test_outlines_of_normal_mucosa_and_of_low_and_high_risk_are_graded_each_by_itself(lead):
    grades = ("normal", "low risk", "high risk")
    project = create_project(name="Risk", scale=Scale(grades, grades[1:]), lead=lead)
    labels = {label.grade: label for label in project.labels.all()}
    for number in range(8):
        high = number % 2
        lesion = tissue(True) if high else tissue(True).repeat(2, 0).repeat(2, 1)[:SIDE, :SIDE]
        pixels = np.hstack([tissue(False, number), lesion])
        image = add_image(project, patient=f"P{number}", diagnosis=grades[1 + high], pixels=pixels)
        add_region(image, (0, 0, SIDE, SIDE), label=labels["normal"])
        add_region(image, (SIDE, 0, 2 * SIDE, SIDE), label=labels[grades[1 + high]])
    provider = provider_of(train(project, **TEXTURE, samples="regions"))
    found = cohort_by_grade(provider.cohorts()[0], 0.5)
    assert [row.called for row in found.rows] == [[8, 0, 0], [0, 4, 0], [0, 0, 4]]
    # The normal mucosa beside a lesion does not dilute its case's grade.
    likeliest = {pk: grades[np.argmax(each)] for pk, each in provider.probabilities("case").items()}
    assert likeliest == dict(project.cases.values_list("pk", "reference"))


def test_the_command_gives_the_kind_and_the_grades(rare, monkeypatch):
    monkeypatch.setattr("classifier.management.commands.train.wait_for", lambda job, progress: run_jobs())
    output = StringIO()
    options = f"--recipe texture --grades --samples grid --size {SIDE} --protocol kfold:2 --json"
    call_command("train", rare.name, *options.split(), stdout=output)
    found = json.loads(output.getvalue())
    assert (found["kinds"], found["by_grade"]["grades"]) == (["histology"], rare.scale)
    assert found["by_grade"]["weighted_kappa"]["n"] == 13


def test_a_grade_that_was_never_learnt_has_its_row_and_a_call_without_a_grade_is_counted():
    pairs = [("none", "none"), ("mild", "mild"), ("moderate", "severe"), ("severe", None), ("", "mild")]
    common = {"case": None, "site": "", "score": 0.5, "called": True, "truth": True}
    calls = [
        UnitCall(key=key, person=key, reference=reference, grade=grade, **common)
        for key, (reference, grade) in enumerate(pairs)
    ]
    scale, learnt = ["none", "mild", "moderate", "severe", "carcinoma"], ["none", "mild", "severe"]
    found = by_grade(calls, scale, learnt)
    assert (found.grades, found.never_learnt, found.ungraded) == (scale[:4], ["moderate"], 1)
    assert [row.called for row in found.rows] == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]]
    assert (found.right, found.too_high, found.too_low) == (2, 1, 0)
    assert by_grade(calls[3:], scale, learnt) is None


def test_a_sheet_of_grades_gets_the_same_table_and_has_no_settings_to_copy(lead, as_user):
    project, browser = graded_project(lead, none=2, mild=2, severe=2), as_user(lead)
    given = ("none", "mild", "mild", "mild", "none", "severe")
    import_sheet(project, sheet_of(project.cases.order_by("pk"), *given, header="predicted grade"))
    model = project.predictors.get()
    found = browser.get(reverse("api-experiment-results", args=[model.pk])).json()["by_grade"]
    assert found["confusion"] == [[1, 1, 0], [0, 2, 0], [1, 0, 1]]
    assert "<strong>4 of 6</strong>" in browser.get(reverse("experiment", args=[model.pk])).text
    assert browser.get(reverse("experiment-new", args=[project.pk]), {"copy": model.pk}).status_code == 404
