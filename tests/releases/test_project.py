"""A release's project, from its data folder, its backup and its archive. One module opens each once."""

import json
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from django.utils.html import escape
from PIL import Image

from annotations.models import Patient
from classifier.models import DatasetCase
from tests.releases.comparing import assert_holds, assert_same_but_wider, assert_same_rows, picked
from tests.releases.installation import WHOLE_FORMS, Visitor, command
from tests.releases.outcomes import assert_scores_new_images, assert_statistics_fit
from tests.releases.stored import RECIPES, sheet_rows

pytestmark = pytest.mark.django_db
whole_installation = pytest.mark.parametrize("opened", WHOLE_FORMS, indirect=True)

# Where a migration has moved a stored table's rows: {"app.old": "app.new"}.
MOVED_TABLES = {}


def assert_shows_picture(jpeg, original):
    shown, stored = (np.asarray(Image.open(BytesIO(one)).convert("RGB"), float) for one in (jpeg, original))
    assert np.abs(shown - stored).mean() < 5


def test_no_row_or_file_is_lost(opened, release):
    for table, count in release.row_counts(opened.form).items():
        assert opened.row_counts.get(MOVED_TABLES.get(table, table), 0) >= count, table
    verified = command("verify")
    assert verified["faults"] == []
    kept = [
        one
        for one in release.rows("files.storedfile")
        if opened.form != "archive" or "/originals/" not in one["name"]
    ]
    assert verified["files"] >= len(kept)


def test_settings_and_labels_are_kept(opened, release):
    assert_holds(opened.project, picked(release.project, "name scale positive synthetic require_totp"))
    settings = picked(release.project, "cutout_size review_required hide_annotators hide_diagnosis")
    assert_holds(opened.lead.api(f"projects/{opened.project['id']}/settings/"), settings)
    labels = [picked(one, "name colour grade key retired") for one in release.rows("annotations.label")]
    assert_same_rows(opened.listed("labels"), labels, by="name")


def test_patients_and_their_locks_are_kept(opened, release):
    sites, patients = release.by_id("projects.site"), release.by_id("annotations.patient")
    stored = [
        picked(one, "pseudonym age sex tobacco alcohol") | {"site_name": sites[one["site_id"]]["name"]}
        for one in patients.values()
    ]
    assert_same_rows(opened.listed("patients"), stored, by="pseudonym")
    locks = [picked(patients[one["patient_id"]], "pseudonym") for one in release.rows("classifier.lock")]
    assert_same_rows(opened.listed("locks"), locks, by="pseudonym")


def test_cases_are_kept_with_their_extra_fields(opened, release):
    patients = opened.ids("patients", "annotations.patient", "pseudonym")
    fields = "code oral_site size_mm colour appearance reference reference_source reference_version"
    stored = [
        picked(one, f"{fields} exclusion_reason extra") | {"patient": patients[one["patient_id"]]}
        for one in release.rows("annotations.case")
    ]
    assert_same_rows(opened.listed("cases"), stored, by="code")


def test_images_are_kept_with_their_pixels(opened, release):
    cases, ids = (
        opened.ids("cases", "annotations.case", "code"),
        opened.ids("images", "annotations.image", "name"),
    )
    fields = "name kind sha256 width height microns_per_pixel magnification device created_at"
    images = release.rows("annotations.image")
    stored = [picked(one, fields) | {"case": cases[one["case_id"]]} for one in images]
    assert_same_rows(opened.listed("images"), stored, by="name")
    for image in images:
        address, original = f"/api/images/{ids[image['id']]}", release.original(image)
        assert_shows_picture(opened.lead.get(f"{address}/preview.jpg"), original)
        if opened.form != "archive":
            assert opened.lead.get(f"{address}/original/") == original


def test_regions_are_kept(opened, release):
    images = opened.ids("images", "annotations.image", "name")
    labels = opened.ids("labels", "annotations.label", "name")
    shown = [
        one | {"image": pk} for pk in images.values() for one in opened.lead.api(f"images/{pk}/regions/")
    ]
    stored = [
        picked(one, "kind geometry deleted version vote")
        | {"image": images[one["image_id"]], "label": labels[one["label_id"]]}
        for one in release.rows("annotations.region")
    ]
    assert_same_rows(shown, stored, by="image geometry")


@pytest.mark.parametrize("recipe", RECIPES)
def test_an_experiment_keeps_its_plan_results_and_curves(opened, release, recipe):
    stored = release.experiments[recipe]
    route = f"experiments/{opened.id_of('experiments', stored)}"
    dataset = release.by_id("classifier.dataset")[stored["dataset_id"]]
    expected = picked(stored, "name created_at plan") | {
        "status": "done",
        "dataset": picked(dataset, "sha256 kind size unit scale positive left_out guided_unblinded"),
    }
    assert_holds(experiment := opened.lead.api(f"{route}/"), expected)
    assert experiment["results"]["version"] == 2
    assert_same_but_wider(experiment["results"], stored["results"])
    measured = opened.lead.api(f"{route}/results/")["units"]["case"]["model"]["balanced_accuracy"]
    assert measured["value"] == release.answers["experiments"][recipe]["balanced_accuracy"]
    curves = release.rows("classifier.curve", experiment_id=stored["id"])
    shown = {one["fold"]: one["points"] for one in opened.lead.api(f"{route}/curves/")}
    assert shown == {one["fold"] or 0: one["points"] for one in curves}


@pytest.mark.parametrize("recipe", RECIPES)
def test_an_experiment_keeps_its_held_out_predictions(opened, release, recipe):
    experiment = release.experiments[recipe]
    route = f"experiments/{opened.id_of('experiments', experiment)}"
    cases, samples = opened.ids("cases", "annotations.case", "code"), release.by_id("classifier.sample")
    stored = [
        picked(samples[one["sample_id"]], "reference reference_version")
        | {"case": cases[samples[one["sample_id"]]["case_id"]], "fold": fit["fold"], "score": one["score"]}
        for fit in release.rows("classifier.fit", experiment_id=experiment["id"], learner="model")
        for one in release.rows("classifier.prediction", fit_id=fit["id"])
    ]
    assert_same_rows(opened.lead.listed(f"{route}/cases/"), stored, by="case")
    [image] = [one for one in opened.listed("images") if one["case"] == stored[0]["case"]]
    heat = Image.open(BytesIO(opened.lead.get(f"/api/{route}/images/{image['id']}/heat.png")))
    assert heat.format == "PNG"


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_model_scores_new_images_as_it_did(opened, release, recipe):
    number = opened.id_of("experiments", release.experiments[recipe])
    if opened.form != "archive":
        assert number == release.experiments[recipe]["id"]
    familiar = assert_scores_new_images(release, recipe, opened.project["name"], number)
    assert familiar == {True}
    with ZipFile(BytesIO(opened.lead.get(f"/api/experiments/{number}/model.zip"))) as written:
        assert written.read("model.safetensors") == release.member(f"model-{recipe}.zip", "model.safetensors")
        assert "familiarity.safetensors" in written.namelist()
        facts = json.loads(release.member(f"model-{recipe}.zip", "model.json"))
        del facts["version"]
        assert_holds(json.loads(written.read("model.json")), facts)


def test_studies_keep_their_design(opened, release):
    models = opened.ids("experiments", "classifier.experiment", "name")
    fields = """name state unit flow shown guides clinical scale positive checklist raters_per_case
        unaided_rounds washout_days repeats practice threshold aid comparison measure margin
        created_at opened_at closed_at"""
    stored = [
        picked(one, fields) | {"model": one["model_id"] and models[one["model_id"]]}
        for one in release.rows("raters.study")
        if opened.form != "archive" or one["state"] == "closed"
    ]
    assert_same_rows(opened.listed("studies"), stored, by="name")


def test_the_closed_study_keeps_its_reads(opened, release):
    route = f"studies/{opened.id_of('studies', release.closed_study)}"
    entry_of = {one["case"]: one["id"] for one in opened.lead.listed(f"{route}/cases/")}
    rater_named = {one["name"]: one["id"] for one in opened.lead.api(f"{route}/raters/")}
    cases, users = opened.ids("cases", "annotations.case", "code"), release.by_id("projects.user")
    entries, raters = release.by_id("raters.studycase"), release.by_id("raters.studyrater")
    assignments = release.by_id("raters.assignment")
    stored = [
        picked(read, "aided grade features confidence comment seconds exposure imported_from submitted_at")
        | {
            "study_case": entry_of[cases[entries[task["study_case_id"]]["case_id"]]],
            "rater": rater_named[users[raters[task["rater_id"]]["user_id"]]["name"]],
            "repeat": task["repeat"],
        }
        for read in release.rows("raters.read")
        if raters[(task := assignments[read["assignment_id"]])["rater_id"]]["study_id"]
        == release.closed_study["id"]
    ]
    assert_same_rows(opened.lead.listed(f"{route}/reads/"), stored, by="study_case rater aided submitted_at")


def test_the_closed_study_gives_the_same_ratings_and_results(opened, release):
    route = f"studies/{opened.id_of('studies', release.closed_study)}"
    # A unit's name holds an id, which an archive does not keep.
    stored = [{key: value for key, value in row.items() if key != "unit"} for row in release.ratings]
    shown = sheet_rows(opened.lead.get(f"/api/{route}/ratings.csv"))
    assert_same_rows(shown, stored, by="case rater round condition repeat")
    assert_statistics_fit(opened.lead.api(f"{route}/statistics/"), release)


def test_the_closed_study_is_frozen_as_it_stands_and_says_so(opened, release):
    route = f"studies/{opened.id_of('studies', release.closed_study)}"
    before = opened.lead.api(f"{route}/statistics/")
    assert before["history"]["counts"]["total"] == {"due": 108, "made": 108, "imported": 0, "missing": 0}
    assert before["headline"]["primary"]
    assert any("were frozen on" in one for one in before["warnings"])
    patients = release.by_id("annotations.patient")
    ages = [patients[one["patient_id"]]["age"] for one in release.rows("annotations.case")]
    Patient.objects.update(age=90)
    subgroup = opened.lead.api(f"{route}/statistics/", subgroup="age:40-49")
    assert subgroup["history"]["cases"]["cases"] == sum(age < 50 for age in ages) == 10
    assert set(DatasetCase.objects.values_list("age", flat=True)) == set(ages)
    aided = [one for one in opened.lead.listed(f"{route}/reads/") if one["aided"]]
    assert {one["aid_threshold"] for one in aided} == {release.closed_study["threshold"]}


def test_pages_show_what_was_stored(opened, release):
    project, study = (
        f"/projects/{opened.project['id']}",
        f"/studies/{opened.id_of('studies', release.closed_study)}",
    )
    case, experiments = release.rows("annotations.case")[0], release.experiments.values()
    pages = {
        f"{project}/": [release.project["name"]],
        f"{project}/cases/": [one["code"] for one in release.rows("annotations.case")],
        f"/cases/{opened.ids('cases', 'annotations.case', 'code')[case['id']]}/": [
            case["code"],
            *case["extra"],
        ],
        f"{project}/experiments/": [one["name"] for one in experiments],
        f"{project}/studies/": [release.closed_study["name"]],
        f"{study}/": [release.closed_study["name"]],
        f"{study}/results/": {row["rater"] for row in release.ratings},
    }
    for one in experiments:
        address = f"/experiments/{opened.id_of('experiments', one)}"
        pages |= {f"{address}/": [one["name"]], f"{address}/use/": [one["name"]]}
    for address, names in pages.items():
        page = opened.lead.get(address).decode()
        assert [name for name in names if escape(name) not in page] == [], address


@whole_installation
def test_members_and_the_audit_trail_are_kept(opened, release):
    users = release.by_id("projects.user")
    members = [
        {
            "user": one["user_id"],
            "name": users[one["user_id"]]["name"],
            "roles": one["roles"],
            "site": one["site_id"],
        }
        for one in release.rows("projects.membership")
    ]
    assert_same_rows(opened.listed("members"), members, by="user")
    stored = {
        one["id"]: picked(one, "at action target_id detail") | {"actor": one["actor_id"]}
        for one in release.rows("projects.auditentry", project_id=release.project["id"])
    }
    assert_holds({one["id"]: one for one in opened.listed("audit")}, stored)


@whole_installation
def test_raters_sign_in_and_go_on_with_the_open_study(opened, release):
    [study] = release.rows("raters.study", state="open")
    raters, images = (
        release.rows("raters.studyrater", study_id=study["id"]),
        release.by_id("annotations.image"),
    )
    assert raters
    for rater in raters:
        visitor = Visitor(release.by_id("projects.user")[rater["user_id"]]["username"], release.password)
        assigned = release.rows("raters.assignment", rater_id=rater["id"])
        first, second, *rest = sorted(
            (one for one in assigned if not one["done"]), key=lambda one: one["position"]
        )
        assert_holds(visitor.api("assignments/"), [{"study": study["name"], "assignment": first["id"]}])
        assert escape(study["name"]) in visitor.get("/reading/").decode()
        [view] = release.rows("raters.studyview", study_case_id=first["study_case_id"])
        address = f"/api/assignments/{first['id']}"
        picture = visitor.get(f"{address}/images/0/thumbnail.jpg")
        assert_shows_picture(picture, release.original(images[view["image_id"]]))
        answer = visitor.client.post(f"{address}/reads/", {"grade": study["scale"][0]}, "application/json")
        following = picked(second, "id alias") | {"number": len(assigned) - len(rest), "total": len(assigned)}
        assert_holds(answer.json()["queue"][0], following)
