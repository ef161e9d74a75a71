"""Every door takes and refuses the same values."""

import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotations.models import Case, Image, Patient
from annotations.services.records.editing import add_case, add_patient, edit_many
from annotations.services.records.references import set_reference
from annotations.services.records.sites import name_site
from annotations.services.records.writing import value_of
from oralsite.refusal import Refusal
from tests.annotations.imaging.pictures import scene, write_tiled
from tests.annotations.services.exporting.exporting import import_folder
from tests.annotations.services.records.doors import Api, BulkForm, Form, Sheet, record_of
from tests.factories import add_image, with_token

# A field, the values that it takes, and those that it refuses.
FIELDS = [
    (Patient, "age", [0, 120], [-1, 121]),
    (Patient, "sex", ["female"], ["tall"]),
    (Patient, "tobacco", ["former"], ["often"]),
    (Patient, "alcohol", ["never"], ["often"]),
    (Case, "size_mm", [0, 300], [-0.5, 300.5]),
    (Case, "oral_site", ["lip"], ["knee"]),
    (Case, "reference", ["severe"], ["grave"]),
    (Case, "colour", ["x" * 120], ["x" * 121]),
    (Case, "appearance", ["x" * 120], ["x" * 121]),
    (Case, "reference_source", ["x" * 200], ["x" * 201]),
    (Case, "exclusion_reason", ["x" * 200], ["x" * 201]),
    (Case, "extra." + "question " * 20 + "1", ["x" * 3000], []),
    (Image, "magnification", [0.1, 2000], [0.05, 2001, "inf"]),
    (Image, "microns_per_pixel", [0.01, 500], [0.005, 501]),
    (Image, "device", ["x" * 120], ["x" * 121]),
]
# What only the first release's form or API admitted.
OLD_SCALE = {"magnification": 50_000, "microns_per_pixel": 0.001}


@pytest.fixture
def image(project):
    return add_image(project, patient="João", case="B1")


@pytest.mark.parametrize("door", [Sheet, Form, BulkForm, Api], indirect=True)
def test_each_field_has_the_same_limits_at_every_door(door, image):
    for model, name, good, bad in FIELDS:
        for value in good:
            assert door.edit(image, model, name, value) == "", name
            assert value_of(record_of(image, model), name) == value
        for value in bad:
            # The reason names the field, or the sheet's cell.
            reason = door.edit(image, model, name, value)
            assert name in reason or f"“{value}”" in reason, (name, value)
            assert value_of(record_of(image, model), name) == good[-1]


@pytest.mark.parametrize("door", [Sheet, Form, Api], indirect=True)
@pytest.mark.parametrize(("model", "name"), [(Patient, "pseudonym"), (Case, "code")])
def test_a_name_has_the_same_length_at_every_door(door, model, name, image):
    assert "255 characters" in door.edit(image, model, name, "x" * 256)
    assert door.edit(image, model, name, "x" * 255) == ""
    assert getattr(record_of(image, model), name) == "x" * 255


@pytest.mark.parametrize("door", [Form, Api], indirect=True)
def test_a_name_that_a_sheet_could_not_tell_from_another_is_taken(door, project, image):
    second = add_image(project, patient="Ana", case="B2")
    add_case(patient=second.case.patient, values={"code": "B3"}, actor=None)
    assert "already has a patient" in door.edit(second, Patient, "pseudonym", "JOÃO")
    assert "already has a case" in door.edit(second, Case, "code", "b3")
    assert door.edit(second, Patient, "pseudonym", "ANA") == ""


def test_nor_is_such_a_name_added_or_brought_from_another_site(project, image, north, south):
    with pytest.raises(Refusal, match="already has a patient"):
        add_patient(project=project, values={"pseudonym": "joão", "site_id": north.pk}, actor=None)
    add_patient(project=project, values={"pseudonym": "joão", "site_id": south.pk}, actor=None)
    for rows in (south.patients.all(), project.patients.all()):
        with pytest.raises(Refusal, match="already has a patient"):
            edit_many(rows=rows, expected=rows.count(), changes={"site_id": north.pk}, actor=None)


def test_the_services_need_no_door_to_check_for_them(project, image, north):
    with pytest.raises(Refusal, match="Reference diagnosis: Choose one of: healthy, severe"):
        set_reference(case=image.case, reference="grave", source="", actor=None)
    with pytest.raises(Refusal, match="Magnification: Enter a number"):
        edit_many(rows=project.images.all(), expected=1, changes={"magnification": float("nan")}, actor=None)
    with pytest.raises(Refusal, match="120 characters"):
        name_site(site=north, name="x" * 121, actor=None)


def test_a_new_record_is_checked_beside_its_field(north, image, lead, as_user):
    refused = with_token(lead).post(f"/api/sites/{north.pk}/patients/", {"pseudonym": "P2", "age": 121})
    assert (refused.status_code, list(refused.json())) == (400, ["age"])
    page = as_user(lead).post(
        reverse("case-new", args=[image.case.patient_id]), {"code": "B2", "size_mm": 301}
    )
    assert (list(page.context["form"].errors), Case.objects.count()) == (["size_mm"], 1)


@pytest.mark.parametrize(
    ("header", "scale"), [("AppMag = 9000|MPP = 0.5", (None, 0.5)), ("AppMag = 20|MPP = 1000", (20, None))]
)
def test_a_header_s_scale_outside_the_limits_is_not_stated(header, scale, project, tmp_path, capsys):
    path = write_tiled(tmp_path / "a.svs", scene(1), f"Aperio Image Library|{header}")
    call_command("inspect", str(path), "--json")
    shown = json.loads(capsys.readouterr().out)
    import_folder(project, tmp_path)
    assert project.images.values_list("magnification", "microns_per_pixel").get() == scale
    assert (shown["magnification"], shown["microns_per_pixel"]) == scale


@pytest.mark.parametrize("door", [Sheet, Form, BulkForm, Api], indirect=True)
def test_a_value_stored_under_earlier_limits_blocks_no_edit(door, image):
    Image.objects.update(**OLD_SCALE)
    assert door.edit(image, Image, "device", "Leica") == ""
    assert Image.objects.values("device", *OLD_SCALE).get() == {"device": "Leica", **OLD_SCALE}


def test_a_script_may_send_such_a_value_back_unchanged(image, lead):
    Image.objects.update(**OLD_SCALE)
    api, url = with_token(lead), f"/api/images/{image.pk}/"
    assert api.patch(url, OLD_SCALE | {"device": "Leica"}).json()["device"] == "Leica"
    assert list(api.patch(url, OLD_SCALE | {"magnification": 40_000}).json()) == ["magnification"]


def test_such_a_value_travels_in_an_archive(project, image, tmp_path):
    Image.objects.update(**OLD_SCALE)
    call_command("export", project.name, str(tmp_path / "all.zip"), "--format", "archive")
    call_command("import_archive", str(tmp_path / "all.zip"), "--name", "Copy")
    assert Image.objects.filter(project__name="Copy").values(*OLD_SCALE).get() == OLD_SCALE
