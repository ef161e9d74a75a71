"""Where the usual formula misleads, from images to the page, the card and the routes."""

import json
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from django.urls import reverse

from classifier import storage
from classifier.engine.texture.recipe import load
from classifier.metrics import performance
from classifier.models import Experiment, Learner, Lock, Prediction
from classifier.services.datasets.examples import source_of
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.evaluation.performance import HeldOutCohort, score_experiment
from classifier.services.inference.model_files import load_model_file, write_model
from classifier.services.predictors.origins import provider_of
from tests.classifier.cohort import SIDE, add_cohort, tissue, train
from tests.factories import add_image, add_region, noise, run_jobs


def texture(project, **options):
    return train(project, recipe="texture", **options)


def case_calls(experiment, locked):
    return HeldOutCohort(experiment, locked=locked).calls("case", experiment.threshold)["model"]


def as_if_independent(calls):
    columns = [(one.truth, one.called, one.case.pk, one.score) for one in calls]
    return performance(*zip(*columns, strict=True))


def test_folds_widen_the_intervals_and_locked_patients_do_not(project):
    add_cohort(project, patients=16)
    for patient in project.patients.filter(pseudonym__in=["P0", "P1", "P2", "P3"]):
        Lock.objects.create(patient=patient)
    experiment = texture(project, protocol="kfold:3")
    evaluate_locked(experiment, None)
    run_jobs()

    plain = as_if_independent(case_calls(experiment, locked=False))
    for found in (
        experiment.headline.model,
        HeldOutCohort(experiment, locked=False).results(0.499).units["case"].model,
    ):
        assert 1 - found.balanced_accuracy.low == pytest.approx(2.5**0.5 * (1 - plain.balanced_accuracy.low))
        assert found.sensitivity == plain.sensitivity
    locked = as_if_independent(case_calls(experiment, locked=True))
    assert experiment.evaluations.get().headline.model == locked


def test_site_against_site_ranks_no_case_against_another_site_s(project, lead, as_user):
    for number in range(12):
        severe, site = number % 2, "North" if number < 6 else "South"
        pixels = tissue(severe, number)
        add_image(project, patient=f"P{number}", site=site, diagnosis=project.scale[severe], pixels=pixels)
    experiment = texture(project, protocol="site")
    for one in Prediction.objects.filter(fit__learner=Learner.MODEL):
        Prediction.objects.filter(pk=one.pk).update(score=0.3 * one.fit.fold + 0.1 * one.score)
    assert as_if_independent(case_calls(experiment, locked=False)).auc.value == 0.75
    assert score_experiment(experiment).units["case"].model.auc.value == 1
    assert "Within each site" in as_user(lead).get(reverse("experiment", args=[experiment.pk])).text


def test_leaving_one_out_does_not_make_a_useless_site_worse_than_chance(project):
    for number in range(12):
        severe, site = number % 3 == 0, "North" if number < 6 else "South"
        pixels = tissue(severe, number)
        add_image(project, patient=f"P{number}", site=site, diagnosis=project.scale[severe], pixels=pixels)
    site = texture(project, protocol="leave-one-out").headline.site
    assert (site.auc.value, site.balanced_accuracy.value) == pytest.approx((0.5, 0.5))


@pytest.mark.slow
def test_more_tiles_in_positives_show_as_a_baseline_only_where_the_highest_counts(project, lead, as_user):
    for number in range(12):
        severe = number % 2
        pixels = noise(SIDE * (1 + 3 * severe), SIDE)
        add_image(project, patient=f"P{number}", diagnosis=project.scale[severe], pixels=pixels)
    by_median, by_highest = texture(project), texture(project, aggregation="max")
    assert by_median.headline.count is None
    assert by_highest.results.units["sample"].count is None
    assert (by_highest.headline.count.balanced_accuracy.value, by_highest.headline.count.auc.value) == (1, 1)

    warning, client = "does not clearly beat the number of", as_user(lead)
    for experiment, warned in ((by_median, False), (by_highest, True)):
        assert (warning in client.get(reverse("experiment", args=[experiment.pk])).text) == warned
        assert (warning in provider_of(experiment).card()) == warned
        assert (Learner.COUNT in provider_of(experiment).baselines("case")) == warned


def test_more_outlines_in_positive_cases_show_as_a_baseline_for_cases_and_not_for_regions(project):
    labels = {label.grade: label for label in project.labels.all()}
    for number in range(8):
        grade = project.scale[number % 2]
        image = add_image(project, patient=f"P{number}", diagnosis=grade, pixels=noise(4 * SIDE, SIDE))
        for place in range(1 + 2 * (number % 2)):
            add_region(image, (SIDE * place, 0, SIDE * (place + 1) - 2, SIDE - 2), label=labels[grade])
    units = texture(project, samples="regions").results.units
    assert units["case"].count.balanced_accuracy.value == 1
    assert units["region"].count is None


@pytest.mark.parametrize("miss_cost", [1, 3])
def test_calibration_to_a_low_prevalence_keeps_every_call(project, lead, as_user, miss_cost):
    for number in range(15):
        add_image(
            project, patient=f"P{number}", diagnosis=project.scale[number < 5], pixels=noise(SIDE, SIDE)
        )
    options = {"training_share": 70, "tuning_share": 30, "miss_cost": miss_cost}
    experiment = texture(project, calibrated=True, **options)
    assert experiment.threshold == pytest.approx(1 / (1 + 2 * miss_cost))

    # Without their calibration, the fits' own weights give the calls that were asked for.
    for call in case_calls(experiment, locked=False):
        weights = experiment.fits.get(learner=Learner.MODEL, fold=call.fold).weights
        model = load(experiment.plan, storage.read_weights(weights), None)
        [[_, raw]] = model.probabilities([source_of(call.sample, SIDE).read()])
        assert call.called == (raw >= 1 / (1 + miss_cost))
    assert experiment.headline.colour.counts == texture(project, miss_cost=miss_cost).headline.colour.counts

    tried = as_user(lead).get(f"/api/experiments/{experiment.pk}/results/", {"miss_cost": 2}).json()
    assert tried["threshold"] == pytest.approx(1 / 5)
    write_model(predictor=experiment, target=(file := BytesIO()), actor=None)
    assert load_model_file(project=project, source=file, actor=None).threshold == experiment.threshold


def test_a_calibrated_file_of_the_first_release_is_called_where_its_plan_asked(project):
    add_cohort(project)
    write_model(predictor=texture(project, miss_cost=3), target=(file := BytesIO()), actor=None)
    with ZipFile(file) as new, ZipFile(released := BytesIO(), "w") as old:
        facts = json.loads(new.read("model.json"))
        del facts["threshold"]
        facts |= {"version": 1, "calibration": {"slope": 2, "offsets": [0, np.log(1 / 4)]}}
        for name in new.namelist():
            old.writestr(name, json.dumps(facts) if name == "model.json" else new.read(name))
    # Odds of 1 to 3, squared and quartered.
    assert load_model_file(project=project, source=released, actor=None).threshold == pytest.approx(1 / 37)


@pytest.mark.slow
def test_later_models_widen_the_verdict_and_leave_the_stored_intervals(project, lead, as_user):
    add_cohort(project, patients=20)
    client, first = as_user(lead), texture(project, protocol="kfold:5")
    Prediction.objects.filter(fit__learner=Learner.COLOUR).update(score=0)
    Experiment.objects.update(stored_results=score_experiment(first).as_json())

    def shown():
        page = client.get(reverse("experiment", args=[first.pk])).text
        return page, client.get(f"/api/experiments/{first.pk}/results/").json()

    page, alone = shown()
    assert "clearly ahead" in page
    assert "Models tried" not in page
    second, _third = texture(project, seed=1), texture(project, seed=2)
    page, among_three = shown()
    assert "Models tried on these patients: 3." in page
    assert "clearly ahead" not in page
    assert "3 models were tried" in provider_of(first).card()
    assert among_three["units"] == alone["units"]
    assert (alone["models_tried"], among_three["models_tried"]) == (1, 3)
    lead_alone, lead_among = (one["simultaneous"]["advantage"] for one in (alone, among_three))
    assert lead_alone == alone["units"]["case"]["advantage"]
    reach = [one["value"] - one["ci95"][0] for one in (lead_alone, lead_among)]
    assert reach[1] / reach[0] == pytest.approx(2.394 / 1.96, abs=0.001)

    pair = client.get(f"/api/experiments/{first.pk}/against/{second.pk}/").json()
    assert pair["simultaneous"]["difference"]["ci95"][0] < pair["difference"]["ci95"][0]
