from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from annotations.services.archiving.reading import open_archive
from annotations.services.archiving.unpacking import import_as_new_project
from classifier.models import Dataset, Fit, Split
from classifier.services.inference.model_files import load_model_file, write_model
from classifier.services.inference.runs import start_run
from classifier.services.predictors.deletion import delete_predictor
from classifier.services.predictors.origins import provider_of
from classifier.storage import needed_files
from oralsite.jobs.models import Job
from tests.annotations.services.exporting.exporting import exported
from tests.classifier.cohort import add_cohort, train
from tests.factories import run_jobs


def file_of(predictor):
    write_model(predictor=predictor, target=(file := BytesIO()), actor=None)
    return file


@pytest.fixture
def trained(project):
    add_cohort(project)
    return train(project, recipe="texture", miss_cost=2)


@pytest.fixture
def loaded(project, trained):
    return load_model_file(project=project, source=file_of(trained), actor=None)


def test_loading_fabricates_no_training_and_takes_the_next_number(project, trained):
    def counts():
        return [model.objects.count() for model in (Dataset, Split, Job, Fit)]

    before = counts()
    loaded = load_model_file(project=project, source=file_of(trained), actor=None)
    assert counts() == before
    assert (loaded.pk, loaded.origin, loaded.threshold) == (trained.pk + 1, "loaded", 1 / 3)
    assert loaded.target == trained.target
    assert loaded.weights in needed_files()


def test_whom_it_has_seen_is_known_only_while_the_project_has_its_original(project, trained, loaded):
    assert provider_of(trained).seen().patients == set(project.patients.values_list("pk", flat=True))
    assert len(provider_of(trained).scores("case")) == project.cases.count()
    assert provider_of(loaded).seen() == provider_of(trained).seen()
    delete_predictor(predictor=trained, actor=None)
    assert (provider_of(loaded).seen(), provider_of(loaded).scores("case")) == (None, {})


def test_the_routes_describe_it_under_the_keys_of_a_training(trained, loaded, lead, as_user):
    browser = as_user(lead)
    ours, theirs = (browser.get(reverse("api-experiment", args=[one.pk])).json() for one in (loaded, trained))
    assert (ours.keys(), ours["dataset"].keys()) == (theirs.keys(), theirs["dataset"].keys())
    for key in ("status", "progress", "error", "plan", "environment", "threshold"):
        assert ours[key] == theirs[key]
    not_in_its_file = ("guided_unblinded", "outliners", "never_tested_patients", "training_only_patients")
    assert ours["dataset"] == theirs["dataset"] | {"left_out": {}} | dict.fromkeys(not_in_its_file)
    figure = ours["results"]["units"]["case"]["model"]["balanced_accuracy"]
    assert (figure["value"], figure["n"]) == (None, 0)
    for name in ("api-held-out", "api-experiment-results", "api-experiment-curves", "api-experiment-weights"):
        assert browser.get(reverse(name, args=[loaded.pk])).status_code == 200
    for name in ("api-experiment-resume", "api-experiment-cancel", "api-evaluate"):
        assert "was not trained here" in browser.post(reverse(name, args=[loaded.pk])).json()["detail"]


def test_comparing_it_says_why_that_cannot_be_done(project, trained, loaded, lead, as_user):
    url = reverse("experiments-compare", args=[project.pk])
    assert "Validate it first" in as_user(lead).get(url, {"id": [trained.pk, loaded.pk]}, follow=True).text


def test_a_copy_of_it_can_be_trained(project, trained, loaded, lead, as_user):
    browser = as_user(lead)
    assert "A copy of" in browser.get(reverse("experiment-new", args=[project.pk]), {"copy": loaded.pk}).text
    url = reverse("api-experiments", args=[project.pk])
    copy = browser.post(url, {"copy_of": loaded.pk}, content_type="application/json").json()
    assert copy["plan"] == trained.stored_plan


def test_it_travels_in_an_archive_with_its_runs(project, loaded, tmp_path):
    start_run(predictor=loaded, scope="all", actor=None)
    run_jobs()
    (path := tmp_path / "archive.zip").write_bytes(exported(project, "archive").fp.getvalue())
    with open_archive(path) as archive:
        copy = import_as_new_project(archive=archive, name="Copy", lead=None, progress=lambda *_: None)
    arrived = copy.predictors.get(origin="loaded")
    assert (archive.manifest.totals["experiments"], copy.predictors.count()) == (2, 2)
    assert provider_of(arrived).card() == loaded.card
    with (
        default_storage.open(arrived.loadedmodel.weights) as theirs,
        default_storage.open(loaded.weights) as ours,
    ):
        assert theirs.read() == ours.read()
    assert arrived.runs.get().findings.count() == project.images.count()


def test_deleting_it_takes_its_weights_and_leaves_the_original(
    project, trained, loaded, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        delete_predictor(predictor=project.predictors.get(pk=loaded.pk), actor=None)
    assert not default_storage.exists(loaded.weights)
    assert [one.pk for one in project.predictors.all()] == [trained.pk]
    assert all(default_storage.exists(name) for name in needed_files() if name)
