"""A curator's and a lead's work on a project's data, through tokens alone."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from shapely import box
from shapely.geometry import mapping

from annotations.models import Region, Task
from oralsite.projects.roles import Role
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from tests.annotations.imaging.pictures import scene
from tests.annotations.services.importing.test_upload import announce, png, send
from tests.annotations.services.records.test_duplicates import add_look_alike
from tests.factories import add_image, add_member, add_region, run_jobs, with_token
from tests.raters.studies import H, S


@pytest.fixture
def api(lead):
    return with_token(lead)


@pytest.fixture
def root(project):
    return f"/api/projects/{project.pk}"


@pytest.fixture
def deliver(lead, as_user):
    def surveyed(project, files):
        batch = announce(client := as_user(lead), project, files)
        for upload in batch["uploads"]:
            send(client, upload, 0, files[upload["name"]])
        run_jobs()
        return f"/api/batches/{batch['id']}/"

    return surveyed


def outlines(*classes):
    features = [
        {
            "type": "Feature",
            "geometry": mapping(box(4, 4, 20 + number, 20)),
            "properties": {"classification": {"name": name}},
        }
        for number, name in enumerate(classes)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def test_settings_that_are_not_named_stay_and_a_refusal_changes_none(api, root):
    api.patch(f"{root}/settings/", {"hide_annotators": True, "cutout_size": 128})
    settings = api.patch(f"{root}/settings/", {"review_required": True}).json()
    assert [settings[name] for name in ("hide_annotators", "review_required", "cutout_size")] == [1, 1, 128]
    assert (
        api.patch(f"{root}/settings/", {"drawing_preset": "histology", "cutout_size": 1}).status_code == 400
    )
    assert api.get(f"{root}/labels/").json()["count"] == 2
    assert api.patch(f"{root}/settings/", {"drawing_preset": "histology"}).json()["cutout_size"] == 256
    assert api.get(f"{root}/labels/").json()["count"] == 4


def test_a_label_is_changed_retired_and_brought_back_with_a_key(api, root):
    label = api.post(f"{root}/labels/", {"name": "Stroma", "colour": "#112233", "key": "7"}).json()
    url = f"/api/labels/{label['id']}/"
    assert api.patch(url, {"grade": "healthy"}).json() == label | {"grade": "healthy"}
    assert api.patch(url, {"retired": True}).json()["key"] == ""
    assert api.patch(url, {"retired": False, "key": "8"}).json() == label | {"grade": "healthy", "key": "8"}


def test_a_confined_curator_neither_renames_a_site_nor_reaches_another(project, api, root, north, south):
    image, far = add_image(project), add_image(project, patient="P2", site="South")
    confined = with_token(add_member(project, "curator", Role.CURATOR, site=north))
    patient, to_south = f"/api/patients/{image.case.patient_id}/", {"site": south.pk}
    assert [
        confined.put(f"/api/sites/{north.pk}/", {"name": "South"}).status_code,
        confined.patch(patient, to_south).status_code,
        confined.patch(f"/api/images/{image.pk}/", {"case": far.case_id}).status_code,
        confined.post(f"{root}/exports/", {"parts": ["csv"], **to_south}).status_code,
    ] == [404] * 4
    assert api.put(f"/api/sites/{south.pk}/", {"name": "Coast"}).json()["name"] == "Coast"
    assert api.patch(patient, to_south).json()["site_name"] == "Coast"
    assert api.patch(f"/api/images/{image.pk}/", {"case": far.case_id}).json()["case"] == far.case_id


def test_an_image_cannot_move_into_another_project(project, lead, api):
    second = create_project(name="Lip", scale=Scale(("a", "b"), ("b",)), lead=lead)
    image, foreign = add_image(project), add_image(second)
    assert api.patch(f"/api/images/{image.pk}/", {"case": foreign.case_id}).status_code == 404


def test_extra_fields_are_set_and_removed_one_by_one(project, api):
    url = f"/api/cases/{add_image(project).case_id}/"
    api.patch(url, {"extra": {"Block": "A1", "Stain": "HE"}})
    assert api.patch(url, {"extra": {"Stain": ""}}).json()["extra"] == {"Block": "A1"}


def test_a_sheet_is_previewed_corrected_and_imported_once(project, api, root, deliver):
    def sheet(site):
        rows = [f"{number}.png,G{number // 2},severe,{site}" for number in range(4)]
        return "\n".join(["file,group,diagnosis,site", *rows]).encode()

    url = deliver(project, {f"{number}.png": png() for number in range(4)} | {"rows.csv": sheet("Sout")})
    preview = api.post(f"{url}preview/").json()
    assert (preview["planned"]["new_sites"], preview["likely_patient_columns"]) == (["Sout"], ["group"])
    assert "“group” may hold the patient" in api.post(url).json()["detail"]
    api.post(f"{url}preview/", {"columns": {"patient": "group"}})
    api.put(f"{url}sheet/", {"sheet": SimpleUploadedFile("rows.csv", sheet("South"))}, format="multipart")
    run_jobs()
    api.post(url)
    run_jobs()
    assert api.get(f"{root}/batches/").json()["results"] == [api.post(url).json()]
    assert "other choices" in api.post(url, {"columns": {"patient": ""}}).json()["detail"]
    assert list(project.patients.values_list("site__name", flat=True)) == ["South"] * 2
    cases = api.get(f"{root}/cases/?patient={project.patients.first().pk}").json()["results"]
    assert (len(cases), api.get(f"{root}/images/?case={cases[0]['id']}").json()["count"]) == (2, 1)


def test_outlines_are_previewed_mapped_and_imported_once(project, api, root, deliver):
    add_image(project, name="a.png")
    url = deliver(project, {"drawn.geojson": outlines("Tumour", "Ink")}) + "outlines/"
    waiting = api.get(url).json()
    assert waiting["classes"] == {"Tumour": 1, "Ink": 1}
    assert "No image is called" in waiting["files"][0]["problems"][0]

    choices = {"labels": {"Tumour": "severe", "Ink": None}, "images": {"drawn.geojson": "a.png"}}
    for slip in ({"labels": {"Tumor": ""}}, {"images": {"drawn.geojson": "b.png"}}, {"images": {}}):
        assert api.post(url, choices | slip).status_code == 400
    job = api.post(url, choices).json()["job"]
    assert api.delete(url.removesuffix("outlines/")).status_code == 400
    run_jobs()
    assert api.post(url, choices | {"labels": {}}).status_code == 400
    again = api.post(url, choices).json()
    assert (again["job"], again["report"]["added"], Region.objects.get().label.name) == (job, 1, "severe")

    api.patch(f"{root}/settings/", {"review_required": True})
    assert api.post(f"{root}/approve-imported/").json() == {"count": 1}


def test_a_project_goes_through_an_archive_into_an_empty_one(project, lead, api, root, deliver):
    add_region(add_image(project))
    export = f"/api/exports/{api.post(f'{root}/exports/', {'parts': ['archive']}).json()['id']}"
    run_jobs()
    copy = create_project(name="Copy", scale=Scale(("healthy", "severe"), ("severe",)), lead=lead)
    picture = deliver(copy, {"a.png": png()})
    assert api.post(f"{picture}archive/").status_code == 400
    assert api.delete(picture).status_code == 204

    api.post(deliver(copy, {"tongue.zip": api.get(f"{export}.zip").getvalue()}) + "archive/")
    run_jobs()
    assert Region.objects.filter(image__project=copy).count() == 1
    api.delete(f"{export}/")
    assert api.get(f"{export}.zip").status_code == 404


def test_duplicates_are_dismissed_reopened_and_merged(project, api, root):
    add_image(project, patient="A", case="1", name="a.png", pixels=scene(1))
    add_look_alike(project, patient="B", case="2")
    [pair] = api.get(f"{root}/duplicates/").json()["results"]

    def counts_after(choice):
        api.post(f"/api/duplicates/{pair['id']}/resolve/", {"choice": choice})
        return [api.get(f"{root}/duplicates/?dismissed={one}").json()["count"] for one in ("false", "true")]

    assert [counts_after(one) for one in ("dismiss", "reopen", "merge-2")] == [[0, 1], [1, 0], [0, 0]]
    assert project.patients.get().pseudonym == "B"


def test_images_are_assigned_moved_and_withdrawn(project, lead, annotator, api, root):
    first, second = add_image(project), add_image(project)
    url, order = f"{root}/tasks/", {"annotators": [annotator.pk]}
    assert api.post(url, order | {"images": [first.pk, second.pk + 1]}).status_code == 404
    assert api.post(url, order | {"images": [first.pk]}).json() == {"assigned": 1, "short": 0}
    assert api.post(url, order).json() == {"assigned": 1, "short": 0}
    one, two = (task["id"] for task in api.get(f"{url}?annotator={annotator.pk}").json()["results"])
    api.post(f"{url}move/", {"tasks": [one], "annotators": [lead.pk]})
    assert api.post(f"{url}withdraw/", {"tasks": [two]}).json() == {"count": 1}
    assert list(Task.objects.values_list("image", "annotator")) == [(first.pk, lead.pk)]


def test_records_are_added_corrected_and_erased(project, north, lead):
    api = with_token(lead)
    patient = api.post(f"/api/sites/{north.pk}/patients/", {"pseudonym": "P9", "age": 61}).json()
    case = api.post(f"/api/patients/{patient['id']}/cases/", {"code": "C9", "reference": H}).json()
    assert api.patch(f"/api/cases/{case['id']}/", {"reference": "sever"}).status_code == 400
    assert api.patch(f"/api/cases/{case['id']}/", {"reference": S}).json()["reference_version"] == 2
    assert api.delete(f"/api/patients/{patient['id']}/?pseudonym=P8").status_code == 400
    assert api.delete(f"/api/patients/{patient['id']}/?pseudonym=P9").status_code == 204
    trail = api.get(f"/api/projects/{project.pk}/audit/?what=erased&page_size=5").json()
    assert (trail["count"], project.patients.count()) == (1, 0)
