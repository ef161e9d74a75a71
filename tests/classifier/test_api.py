"""Training, searching and inference, through tokens alone."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.classifier.cohort import SIDE, add_cohort, tissue, train
from tests.classifier.services.search.test_search import SMALL
from tests.factories import add_image, run_jobs, with_token
from tests.raters.studies import S


def test_a_search_is_estimated_started_cancelled_and_resumed(project, lead):
    add_cohort(project, patients=16)
    api, url = with_token(lead), f"/api/projects/{project.pk}/searches/"
    assert api.post(url, {"settings": {"wdths": [4]}}).json() == {
        "settings.wdths": ["There is no such field, or it cannot be set."]
    }
    draft = api.post(f"{url}draft/", {"settings": SMALL}).json()
    assert (draft["patients"] + draft["locked_patients"], project.searches.count()) == (16, 0)

    search = api.post(url, {"settings": SMALL}).json()
    assert (search["design"], search["design"]["widths"]) == (draft["design"], [4, 6])
    assert api.delete(f"/api/jobs/{search['job']}/").json()["status"] == "cancelled"
    assert api.post(f"/api/searches/{search['id']}/resume/").json()["status"] == "queued"


def test_a_downloaded_model_is_loaded_and_its_cancelled_run_resumed(project, lead):
    add_cohort(project)
    api, model = with_token(lead), train(project, recipe="texture")

    def load(content):
        file = SimpleUploadedFile("model.zip", content)
        return api.post(f"/api/projects/{project.pk}/model-files/", {"file": file}, format="multipart")

    assert load(b"not a model").status_code == 400
    loaded = load(api.get(f"/api/experiments/{model.pk}/model.zip").getvalue()).json()
    runs = f"/api/experiments/{loaded['id']}/runs/"
    run = api.post(runs, {"scope": "all"}).json()
    api.delete(f"/api/jobs/{run['job']}/")
    api.post(f"/api/runs/{run['id']}/resume/")
    run_jobs()
    assert api.get(runs).json()["results"] == [run | {"status": "done"}]
    assert api.get(f"/api/experiments/{model.pk}/runs/").json()["count"] == 0


def test_a_model_is_trained_tested_and_run(project, lead):
    add_cohort(project, patients=8)
    api, root = with_token(lead), f"/api/projects/{project.pk}"
    assert api.post(f"{root}/locks/", {"patients": ["P0", "P1"]}).json()["locked"] == 2
    assert [one["pseudonym"] for one in api.get(f"{root}/locks/").json()["results"]] == ["P0", "P1"]
    settings = {"recipe": "texture", "samples": "grid", "size": SIDE, "protocol": "kfold:2"}
    url = f"/api/experiments/{api.post(f'{root}/experiments/', {'settings': settings}).json()['id']}"
    run_jobs()
    assert [one["status"] for one in api.get(f"{root}/experiments/").json()["results"]] == ["done"]
    held_out = api.get(f"{url}/cases/?page_size=4").json()
    assert (held_out["count"], len(held_out["results"])) == (6, 4)

    api.post(f"{url}/evaluations/")
    run = api.post(f"{url}/runs/", {"scope": "all"}).json()
    run_jobs()
    assert [one["patients"] for one in api.get(f"{root}/evaluations/").json()["results"]] == [2]
    assert api.get(f"/api/runs/{run['id']}/findings/?call={S}").json()["count"] == 3


def test_an_image_that_moved_to_a_new_patient_is_still_one_the_model_learnt_from(project, lead):
    add_cohort(project)
    api, model, image = with_token(lead), train(project, recipe="texture"), project.images.first()
    new = add_image(project, patient="New", pixels=tissue(1, 99))
    api.patch(f"/api/images/{image.pk}/", {"case": new.case_id})
    run = api.post(f"/api/experiments/{model.pk}/runs/", {"scope": "all"}).json()
    run_jobs()
    findings = api.get(f"/api/runs/{run['id']}/findings/").json()["results"]
    assert [one["image"] for one in findings if "seen" not in one["cautions"]] == [new.pk]


def test_a_locked_image_that_moved_to_an_unlocked_patient_is_not_run(project, lead):
    add_cohort(project, patients=6)
    api, (locked, open_one) = with_token(lead), project.images.order_by("pk")[:2]
    api.post(f"/api/projects/{project.pk}/locks/", {"patients": ["P0"]})
    model = train(project, recipe="texture")
    api.patch(f"/api/images/{locked.pk}/", {"case": open_one.case_id})
    api.post(f"/api/experiments/{model.pk}/runs/", {"scope": "all"})
    assert set(project.images.all()) - set(model.runs.get().images.all()) == {locked}
