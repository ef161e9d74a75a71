"""From the request to the scores, and what becomes of them."""

import pytest
from django.urls import reverse

from annotations.services.archiving.reading import open_archive
from annotations.services.archiving.unpacking import import_as_new_project
from annotations.services.records.erasure import erase_patient
from annotations.services.removing.sites import merge_sites
from classifier.models import Dataset, Validation, accepted_sites
from classifier.services.evaluation.tried import models_tried
from classifier.services.inference.runs import start_run
from classifier.services.predictors.deletion import delete_predictor
from classifier.services.predictors.operating_points import adopt_point
from classifier.services.predictors.origins import provider_of
from classifier.services.training import explaining
from classifier.services.validation import scoring
from classifier.services.validation.accepting import accept_site, revoke_acceptance
from classifier.services.validation.deletion import delete_validation
from classifier.services.validation.starting import cancel_validation
from oralsite.progress import no_progress
from oralsite.projects import audit
from oralsite.refusal import Refusal
from tests.annotations.services.exporting.exporting import exported
from tests.classifier.cohort import SIDE, add_cohort, join_site, train
from tests.classifier.services.familiarity.strangers import add_stranger
from tests.classifier.services.validation.validating import (
    loaded_into,
    measured,
    queued,
    summary_of,
    validate,
)
from tests.factories import add_image, noise, run_jobs


def accept(validation, site):
    return accept_site(validation=validation, site=site, reason="It holds there.", actor=None)


def test_it_gives_the_final_models_scores_and_moves_none_of_the_folds(project, model, south):
    before = provider_of(model).scores("image")
    validation, run = validate(model), start_run(predictor=model, scope="new", actor=None)
    run_jobs()
    provider = provider_of(model)
    assert provider.scores("image") == pytest.approx(
        before | dict(run.findings.values_list("image", "score"))
    )
    assert [one.key for one in provider.cohorts()] == ["folds", validation.cohort_key]
    assert provider.baselines("case")["colour"].keys() == provider.scores("case").keys()
    assert all(provider.heat_maps(image) for image in project.images.all())


def test_the_same_request_gives_the_same_validation_until_the_threshold_or_the_data_change(
    project, model, south
):
    first = validate(model, south)
    assert (validate(model, south), Dataset.objects.count()) == (first, 2)
    adopt_point(predictor=model, name="Screening", miss_cost=3, actor=None)
    second = validate(model, south)
    assert [one.point.threshold for one in provider_of(model).cohorts()] == [0.5, 0.5, 0.25]
    join_site(project, patients=1, first=104)
    third = validate(model, south)
    sources = [one.validation for one in provider_of(model).sources("case").values()]
    assert [sources.count(one) for one in (first, second, third)] == [4, 0, 1]


def test_one_that_was_cut_short_gives_no_score_and_goes_on_where_it_stopped(model, south, monkeypatch):
    read, reading = [], explaining.sources_of

    def failing_once(sample, size):
        read.append(sample.pk)
        if len(read) == 3:
            raise Refusal("The disk went away.")
        return reading(sample, size)

    monkeypatch.setattr(scoring, "SAMPLES_AT_ONCE", 2)
    monkeypatch.setattr(explaining, "sources_of", failing_once)
    stopped = queued(model, south)
    run_jobs()
    assert (stopped.scores.count(), len(provider_of(model).scores("case"))) == (2, 4)
    assert validate(model, south) == stopped
    assert (len(read), len(provider_of(model).scores("case"))) == (5, 8)


def test_deleting_leaves_nothing_but_the_fact_that_the_model_was_tried(project, model, south):
    running = queued(model, south)
    with pytest.raises(Refusal, match="still running"):
        delete_validation(validation=running, actor=None)
    with pytest.raises(Refusal, match="being validated"):
        delete_predictor(predictor=model, actor=None)
    cancel_validation(validation=running, actor=None)
    delete_validation(validation=validate(model, south), actor=None)
    assert (Dataset.objects.count(), project.jobs.filter(kind="validate").count()) == (1, 0)
    assert models_tried(project, south.patients.values_list("pk", flat=True)) == 1

    accept(validate(model, south), south)
    delete_predictor(predictor=model, actor=None)
    assert (Dataset.objects.count(), Validation.objects.count()) == (0, 0)
    assert models_tried(project, south.patients.values_list("pk", flat=True)) == 1


def test_unfamiliar_cases_are_counted_and_called_once_their_site_is_accepted(project, model, south):
    join_site(project, "East", first=110)
    validation = validate(model)
    measured(validation, South_1=2, East_11=2)
    cases = {one.code: one.pk for one in project.cases.all()}

    def withheld():
        [_folds, cohort] = provider_of(model).cohorts()
        found = {one.key for one in cohort.calls("case", 0.5)["model"] if one.withheld}
        assert found == provider_of(model).unfamiliar("case") & cohort.by_unit("case").keys()
        return found

    assert withheld() == {cases["South-1"], cases["East-11"]}
    accepted = accept(validation, south)
    assert withheld() == {cases["East-11"]}
    document = summary_of(validation).as_json()
    counts = [document[key]["balanced_accuracy"]["n"] for key in ("case", "case_without_unfamiliar")]
    assert (document["unfamiliar"], counts) == (2, [8, 6])
    assert {name: one["accepted"] for name, one in document["sites"].items()} == {
        "East": False,
        "South": True,
    }

    for _twice in range(2):
        revoke_acceptance(accepted=accepted, actor=None)
    assert withheld() == {cases["South-1"], cases["East-11"]}
    logged = audit.trail_of(project).filter(action__startswith="site.accept").values_list("action", flat=True)
    assert sorted(logged) == ["site.acceptance_revoked", "site.accepted"]
    with pytest.raises(Refusal, match="as the evidence"):
        delete_validation(validation=validation, actor=None)


def test_an_acceptance_releases_no_earlier_case_that_its_validation_did_not_hold(project, model, south):
    stray = add_image(project, patient="Stray", site="South", pixels=noise(SIDE, SIDE))
    earlier = validate(model, south)
    earlier.scores.update(distance=2)
    project.cases.filter(pk=stray.case_id).update(exclusion_reason="Another tissue")
    accept(validate(model, south), south)
    assert provider_of(model).unfamiliar("case") - set(model.dataset.sites) == {stray.case_id}


def test_a_site_is_accepted_once_and_only_on_references_of_both_sides(project, model, south, north):
    east = join_site(project, "East", patients=1, first=110)
    with pytest.raises(Refusal, match="has not finished"):
        accept(queued(model), south)
    validation = validate(model)
    accept(validation, south)
    for site, why in ((south, "already"), (east, "both positive and negative"), (north, "no case of North")):
        with pytest.raises(Refusal, match=why):
            accept(validation, site)


def test_a_merge_does_not_pass_an_acceptance_on_and_an_erasure_is_marked(project, model, south, north, lead):
    validation = validate(model, south)
    accept(validation, south)
    merge_sites(site=south, into=north, same={}, typed="South", actor=lead)
    erase_patient(patient=project.patients.get(pseudonym="South-0"), typed="South-0", actor=lead)
    summary = summary_of(Validation.objects.get())
    assert north.pk not in accepted_sites(model)
    assert [(site.name, len(group.calls)) for site, group in summary.sites] == [("South", 3)]
    assert any("erased afterwards, and are in no figure: 1" in one for one in summary.cautions())


def test_it_travels_in_an_archive(project, model, south, tmp_path):
    validation = validate(model)
    measured(validation, South_1=2)
    accept(validation, south)
    (path := tmp_path / "archive.zip").write_bytes(exported(project, "archive").fp.getvalue())
    with open_archive(path) as archive:
        copy = import_as_new_project(archive=archive, name="Copy", lead=None, progress=no_progress)
    arrived = Validation.objects.get(predictor__project=copy)
    assert summary_of(arrived).as_json() == summary_of(validation).as_json()
    assert arrived.omitted.count() == 4


def test_an_acceptance_covers_later_images_only_if_they_are_like_those_that_were_validated(
    project, lead, as_user
):
    add_cohort(project, 6)
    model = train(project, recipe="texture")
    for mark in range(6):
        add_stranger(project, mark, site="South", diagnosis=project.scale[mark % 2])
    join_site(project, "East", patients=2)
    first, south = validate(model), project.sites.get(name="South")
    assert {site.name: group.unfamiliar for site, group in summary_of(first).sites} == {"East": 0, "South": 6}
    sample = first.dataset.samples.filter(case__patient__site=south).first()
    shown = as_user(lead).get(reverse("experiment-sample", args=[model.pk, sample.pk]))
    assert "No call: it is unlike the images" in shown.text
    assert {one.dataset for one in shown.context["nearest"]} == {model.dataset}

    accept(first, south)
    add_stranger(project, 7, site="South")
    other = add_image(project, patient="Other", site="South", pixels=noise(SIDE, SIDE))
    later = validate(model, south)
    assert summary_of(later).cases.unfamiliar == 8
    assert provider_of(model).unfamiliar("case") - set(model.dataset.sites) == {other.case_id}


def test_the_card_holds_each_validation_with_its_unfamiliar_cases(model, south):
    validation = validate(model, south)
    validation.scores.update(distance=2)
    _folds, validated = provider_of(model).card().split("## In the validation “South”")
    assert "Unfamiliar, and counted by their scores: 4 of 4." in validated
    assert "variance between fits" not in validated


def test_erasing_a_training_patient_stops_the_work_that_would_read_their_samples(project, model, south, lead):
    loaded = loaded_into(project, model)
    jobs = [queued(model, south).job, start_run(predictor=loaded, scope="new", actor=None).job]
    erase_patient(patient=project.patients.get(pseudonym="P0"), typed="P0", actor=lead)
    assert {project.jobs.get(pk=one.pk).status for one in jobs} == {"cancelled"}
