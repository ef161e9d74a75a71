from io import BytesIO

import pytest
from django.utils import timezone

from annotations.services.archiving.reading import open_archive
from annotations.services.archiving.unpacking import import_as_new_project
from annotations.services.records.erasure import erase_patient
from classifier import storage
from classifier.models import FamiliarityCheck, Finding, Prediction, Run
from classifier.services.datasets.locks import lock_patients
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.familiarity.verdicts import why_unchecked
from classifier.services.inference.model_files import load_model_file, write_model
from classifier.services.predictors.origins import provider_of
from classifier.services.validation.accepting import accept_site, revoke_acceptance
from classifier.upgrade import queue_checks
from oralsite.jobs.models import Job
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from tests.annotations.services.exporting.exporting import exported
from tests.classifier.cohort import add_cohort, tissue, train
from tests.classifier.services.familiarity.strangers import add_stranger, stripes
from tests.classifier.services.inference.running import findings
from tests.classifier.services.validation.validating import validate
from tests.factories import add_image, run_jobs


@pytest.fixture
def model(project):
    add_cohort(project, 6)
    return train(project, recipe="texture")


def verdicts(predictor):
    return [(one.familiar, one.call, one.positive) for one in findings(predictor)]


def test_an_unfamiliar_image_keeps_its_score_and_gets_its_nearest_samples_but_no_call(project, model):
    add_image(project, patient="N1", pixels=tissue(1, 3 + 8))
    add_stranger(project)
    known, strange = findings(model)
    assert (known.familiar, known.call, known.positive, known.nearest.count()) == (True, "severe", True, 0)
    assert (strange.familiar, strange.call, strange.positive) == (False, "", None)
    assert 0 <= strange.score <= 1 < strange.distance
    assert len({one.case.patient_id for one in strange.nearest.filter(dataset=model.dataset)}) == 4


def test_a_fold_and_a_locked_test_judge_by_what_their_own_fit_learnt_from(project, lead):
    add_cohort(project, 12)
    in_fold = add_stranger(project, 1, diagnosis="severe")
    locked = add_stranger(project, 2, diagnosis="severe", pixels=stripes(width=3, slanted=True))
    lock_patients(project=project, patients=[locked.case.patient], actor=lead)
    model = train(project, recipe="texture")
    assert provider_of(model).unfamiliar("case") == {in_fold.case_id}
    evaluate_locked(experiment=model, actor=lead)
    run_jobs()
    assert provider_of(model).unfamiliar("image") == {in_fold.pk, locked.pk}
    assert model.headline.model.counts.n == 13

    # As an earlier release stored it.
    measured = Prediction.objects.exclude(distance=None).values_list("pk", "distance")
    distances = dict(measured.all())
    FamiliarityCheck.objects.all().delete()
    Prediction.objects.update(distance=None)
    before = timezone.now()
    queue_checks()
    queue_checks()
    assert (why_unchecked(model), Job.objects.filter(kind="familiarity").count()) == ("pending", 1)
    run_jobs()
    assert dict(measured.all()) == pytest.approx(distances, rel=1e-3)
    assert provider_of(model).unfamiliar("image") == {in_fold.pk, locked.pk}
    assert provider_of(model).unfamiliar("image", at=before) == set()


def test_without_the_weights_the_call_stands_until_they_arrive(project, settings, tmp_path):
    add_cohort(project, 6)
    settings.WEIGHTS_DIR = str(tmp_path)
    model = train(project, recipe="texture")
    add_stranger(project)
    [found] = findings(model)
    assert (found.familiar, bool(found.call), Run.objects.get().unchecked) == (None, True, "no_weights")
    settings.WEIGHTS_DIR = ""
    assert verdicts(model) == [(False, "", None)]
    assert why_unchecked(model) is None
    FamiliarityCheck.objects.update(network="0" * 64)
    assert (findings(model)[0].familiar, Run.objects.first().unchecked) == (None, "other_weights")


def test_too_few_patients_give_no_check(project):
    add_cohort(project, 4)
    model = train(project, recipe="texture")
    add_stranger(project)
    assert (findings(model)[0].familiar, why_unchecked(model)) == (None, "few_patients")


def test_a_downloaded_model_withholds_elsewhere_and_shows_no_training_sample(project, lead, model):
    write_model(predictor=model, target=(file := BytesIO()), actor=None)
    elsewhere = create_project(name="Far", scale=Scale(("a", "b"), ("b",)), lead=lead)
    loaded = load_model_file(project=elsewhere, source=file, actor=None)
    for one in (project, elsewhere):
        add_stranger(one)
    [ours], [theirs] = findings(model), findings(loaded)
    assert (theirs.familiar, theirs.distance) == (False, pytest.approx(ours.distance))
    assert (ours.nearest.count(), theirs.nearest.count()) == (4, 0)


def test_the_check_and_the_nearest_samples_travel_in_an_archive(project, model, tmp_path):
    add_stranger(project)
    [found] = findings(model)
    (path := tmp_path / "archive.zip").write_bytes(exported(project, "archive").fp.getvalue())
    with open_archive(path) as archive:
        copy = import_as_new_project(archive=archive, name="Copy", lead=None, progress=lambda *_: None)
    arrived = copy.predictors.get()
    kept = arrived.runs.get().findings.get()
    assert (kept.familiar, kept.nearest.filter(dataset__project=copy).count()) == (False, 4)
    assert (why_unchecked(arrived), findings(arrived)[0].distance) == (None, pytest.approx(found.distance))


@pytest.mark.django_db(transaction=True)
def test_erasure_leaves_no_features_and_no_link_to_the_patient(project, lead, model):
    add_stranger(project)
    [found] = findings(model)
    patient, cache = found.nearest.first().case.patient, storage.folders(project.pk).cache
    assert len(list(cache.rglob("*.npy"))) == 6
    erase_patient(patient=patient, typed=patient.pseudonym, actor=lead)
    assert (list(cache.rglob("*")), Finding.objects.get().nearest.count()) == ([], 3)
    assert verdicts(model) == [(False, "", None)]


def test_an_accepted_site_gets_calls_on_images_like_those_that_were_validated(project, lead, model):
    for mark in range(6):
        add_stranger(project, mark, site="South", diagnosis=project.scale[mark % 2])
    south = project.sites.get(name="South")
    accepted = accept_site(validation=validate(model, south), site=south, reason="It holds.", actor=lead)
    later = add_stranger(project, 6, site="South")
    other_tissue = add_stranger(project, 7, site="South", pixels=stripes(width=3, slanted=True))
    other_site = add_stranger(project, 8, site="West")
    other_kind = add_stranger(project, 9, site="South")
    project.images.filter(pk=other_kind.pk).update(kind="photograph")
    found = {one.image: one for one in findings(model)}
    assert (found[later].familiar, found[later].accepted, bool(found[later].call)) == (True, True, True)
    assert {image for image, one in found.items() if not one.familiar} == {
        other_tissue,
        other_site,
        other_kind,
    }
    revoke_acceptance(accepted=accepted, actor=lead)
    assert not any(one.familiar for one in findings(model))


def test_accepting_a_site_clears_only_those_held_out_cases_that_its_validation_saw(project, lead, north):
    add_cohort(project, 12)
    in_fold = add_stranger(project, 1, diagnosis="severe")
    locked = add_stranger(project, 2, diagnosis="severe", pixels=stripes(width=3, slanted=True))
    lock_patients(project=project, patients=[locked.case.patient], actor=lead)
    model = train(project, recipe="texture")
    evaluate_locked(experiment=model, actor=lead)
    add_image(project, patient="Later", diagnosis="healthy", pixels=tissue(0, 40))
    accept_site(validation=validate(model, include_locked=True), site=north, reason="It holds.", actor=lead)
    assert provider_of(model).unfamiliar("case") == {in_fold.case_id}
