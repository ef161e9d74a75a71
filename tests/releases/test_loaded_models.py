"""Release 505665f stored a loaded model as an experiment with a card, and a made-up dataset, split and job.

Its samples hold none, so the rows are written here as that release wrote them.
"""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.forms import model_to_dict

from classifier.models import Dataset, Experiment, Fit, LoadedModel, Predictor, Run, Split
from oralsite.archiving import upgraded
from oralsite.jobs.models import Job
from raters.models import Study

RELEASED = [("classifier", "0001_initial"), ("raters", "0001_initial")]
TARGET = {
    "unit": "case",
    "scale": ["none", "mild", "severe"],
    "positive": ["mild", "severe"],
    "grades": ["none", "mild", "severe"],
    "domain": {"kinds": ["histology"], "microns_per_pixel": [0.5, 0.5], "magnification": []},
}
SAMPLES = {"sha256": "ab" * 32, "kind": "grid", "size": 224, "microns_per_pixel": 0.5}
FIT = {"weights": "projects/1/weights", "calibration": {"slope": 2}, "environment": {"device": "CPU"}}
PLAN, RESULTS = {"version": 1, "miss_cost": 3.0}, {"version": 1, "heat_limit": 1.5}
LOADED = FIT | {"stored_plan": PLAN, "heat_limit": 1.5, "training_data": SAMPLES, "card": "# Card"}


@pytest.fixture
def released(project, transactional_db):
    """The released tables, with a trained model, a loaded one, and the number of one that was deleted."""
    MigrationExecutor(connection).migrate(RELEASED[:1])
    old = MigrationExecutor(connection).loader.project_state(RELEASED).apps.get_model

    def add(label, **fields):
        return old(label).objects.create(**fields)

    def experiment(card):
        own = {"project_id": project.pk}
        row = add(
            "classifier.experiment",
            **own,
            name=card or "Trained",
            plan=PLAN,
            results=RESULTS,
            card=card,
            dataset=add("classifier.dataset", **own, **TARGET, **SAMPLES, left_out={}),
            split=add("classifier.split", **own, protocol="kfold:5", fold_count=0),
            job=add("jobs.job", **own, kind="train", status="done"),
        )
        add("classifier.fit", experiment=row, learner="model", **FIT)
        return row

    trained, loaded, deleted = experiment(""), experiment("# Card"), experiment("")
    add("classifier.run", experiment=loaded, scope="all")
    add("raters.study", project_id=project.pk, name="Look", scale=[], positive=[], model=loaded)
    numbers = trained.pk, loaded.pk, deleted.pk
    add("projects.auditentry", target_type="classifier.experiment", target_id=str(deleted.pk), detail={})
    for row in (deleted, deleted.dataset, deleted.split, deleted.job):
        row.delete()
    yield old, numbers
    call_command("migrate", verbosity=0)


def test_a_stored_loaded_model_keeps_its_number_and_loses_what_was_made_up(project, released):
    _old, (trained, loaded, deleted) = released
    call_command("migrate", verbosity=0)
    assert LoadedModel.objects.values("pk", "origin", "threshold", *TARGET, *LOADED).get() == (
        {"pk": loaded, "origin": "loaded", "threshold": 0.25} | TARGET | LOADED
    )
    experiment = Experiment.objects.get()
    assert (experiment.pk, experiment.origin, experiment.target) == (trained, "trained", TARGET)
    assert (experiment.stored_plan, experiment.stored_results) == (PLAN, RESULTS)
    assert [model.objects.count() for model in (Dataset, Split, Job, Fit)] == [1, 1, 1, 1]
    assert (Run.objects.get().predictor_id, Study.objects.get().model_id) == (loaded, loaded)
    assert Predictor.objects.create(project=project, threshold=0.5, **TARGET).pk > deleted


def test_an_archived_one_arrives_the_same(released):
    old, (trained, loaded, _deleted) = released
    rows = upgraded(
        lambda label: (model_to_dict(one) | {"created_at": ""} for one in old(label).objects.all()), 1
    )
    assert list(rows("classifier.loadedmodel")) == [{"id": loaded, "predictor_ptr": loaded} | LOADED]
    assert {one["id"]: (one["origin"], one["threshold"]) for one in rows("classifier.predictor")} == {
        trained: ("trained", 0.25),
        loaded: ("loaded", 0.25),
    }
    [experiment], [run] = rows("classifier.experiment"), rows("classifier.run")
    for label in ("classifier.dataset", "classifier.split", "jobs.job"):
        assert [one["id"] for one in rows(label)] == [experiment[label.partition(".")[2]]]
    assert ([one["experiment"] for one in rows("classifier.fit")], run["predictor"]) == ([trained], loaded)
