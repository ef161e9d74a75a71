"""The workflows that teach, train and use models. `workflows.py` lists them."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.classifier import combinations
from tests.classifier.cohort import join_site
from tests.factories import run_jobs
from tests.raters.studies import S, add_cases

PROJECT = "/api/projects/{project_id}/"
EXPERIMENT = "/api/experiments/{experiment_id}/"
VALIDATION = "/api/validations/{validation_id}/"
OUTLINER = "/api/outliners/{outliner_id}/"
SMALL_PLAN = {"samples": "grid", "size": 32, "protocol": "kfold:2"}


def teach_and_propose(api, world):
    for action in ("accept", "reopen"):
        api.post("/api/proposals/{proposal_id}/", {"action": action})
    api.post(OUTLINER + "unseen/")
    run_jobs()
    api.delete(OUTLINER + "unseen/")
    api.post(OUTLINER + "proposals/")
    api.post(OUTLINER + "rounds/")
    taught = api.post(PROJECT + "outliners/", {"labels": [world.label.name]})
    api.ids |= {"outliner_id": taught["outliner"], "job_id": taught["job"]}
    api.delete("/api/jobs/{job_id}/")
    api.delete(OUTLINER)


def start_and_stop_a_training(api, world):
    order = {"settings": SMALL_PLAN | {"recipe": "texture"}}
    api.post(PROJECT + "experiments/draft/", order)
    api.ids["experiment_id"] = api.post(PROJECT + "experiments/", order)["id"]
    for action in ("cancel/", "resume/", "cancel/"):
        api.post(EXPERIMENT + action)
    api.delete(EXPERIMENT)


def search_for_a_network(api, world):
    add_cases(world.project, *world.project.scale * 4)
    api.post(
        PROJECT + "locks/", {"patients": [world.project.cases.filter(reference=S).last().patient.pseudonym]}
    )
    design = {"settings": SMALL_PLAN | {"resnet": False, "curve_patients": []}}
    api.post(PROJECT + "searches/draft/", design)
    api.post(PROJECT + "searches/", design)
    api.post("/api/searches/{search_id}/resume/")


def adopt_an_operating_point(api, world):
    api.post(EXPERIMENT + "operating-points/", {"name": "Screening", "miss_cost": 3})
    api.delete(EXPERIMENT + "operating-points/")


def validate_a_model(api, world):
    join_site(world.project, "East", patients=2)
    api.ids["validation_id"] = api.post(EXPERIMENT + "validations/", {"sites": ["East"]})["id"]
    api.post(VALIDATION + "cancel/")
    api.delete(VALIDATION)
    api.ids["validation_id"] = api.post(EXPERIMENT + "validations/", {"sites": ["East"]})["id"]
    api.post(VALIDATION + "cancel/")
    api.post(VALIDATION + "resume/")
    run_jobs()
    accepted = api.post(VALIDATION + "accepted-sites/", {"site": "East", "reason": "It holds there."})
    api.ids["acceptance_id"] = accepted["id"]
    api.delete("/api/accepted-sites/{acceptance_id}/")


def import_predictions(api, world):
    sheet = f"case,score\n{world.experiment.dataset.samples.first().case.code},0.8".encode()
    api.post(PROJECT + "prediction-imports/preview/", files={"sheet": SimpleUploadedFile("ai.csv", sheet)})
    sent = {"sheet": SimpleUploadedFile("ai.csv", sheet), "name": "Vendor", "locked": True}
    api.post(PROJECT + "prediction-imports/", files=sent)


def combine_and_validate(api, world):
    fitting = api.post(PROJECT + "combinations/", {"fields": ["age"]})
    api.ids |= {"experiment_id": fitting["experiment"], "cohort_id": fitting["id"]}
    api.post(EXPERIMENT + "cancel/")
    api.post("/api/combined-cohorts/{cohort_id}/resume/")
    combinations.add_cases(world.project, 2, "New site")
    api.post("/api/combinations/{combination_id}/cohorts/", {"sites": ["New site"]})


def use_a_model(api, world):
    run = api.post(EXPERIMENT + "runs/", {"scope": "all"})
    api.ids |= {"run_id": run["id"], "job_id": run["job"]}
    api.delete("/api/jobs/{job_id}/")
    api.post("/api/runs/{run_id}/resume/")
    model = SimpleUploadedFile("model.zip", api.download("api-model-file", world.experiment.pk))
    api.post(PROJECT + "model-files/", files={"file": model})
    api.patch(EXPERIMENT, {"outliner": None})
    api.post(EXPERIMENT + "evaluations/")
    api.delete(EXPERIMENT + "weights/")


def use_slide_features(api, world):
    api.get(PROJECT + "features/")
    api.get("/api/features/{feature_set_id}/images/")
    export = api.post("/api/features/{feature_set_id}/exports/", {"layout": "clam"})
    run_jobs()
    assert api.download("export-download", export["id"])
    api.delete("/api/features/{feature_set_id}/")
    run_jobs()
