"""What next month's sheet does after a merge of sites, and to tasks."""

import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotations.models import Task
from annotations.services.records.editing import edit_record
from annotations.services.records.erasure import erase_patient
from annotations.services.records.sites import name_site
from annotations.services.removing.sites import merge_sites
from oralsite.deleting import delete_project
from oralsite.projects.models import Project
from oralsite.projects.roles import Role
from tests.annotations.services.removing.test_erasing_imports import upload
from tests.factories import add_image, add_member, run_jobs, with_token
from tests.frontend.pages.records.test_erasure import holders


@pytest.fixture
def run(project, tmp_path):
    def import_sheet(text, *options):
        (sheet := tmp_path / "sheet.csv").write_text(text)
        call_command(
            "import_images",
            project.name,
            "--sheet",
            sheet,
            "--kind=histology",
            "--json",
            *options,
            stdout=(out := io.StringIO()),
        )
        return json.loads(out.getvalue())

    return import_sheet


def ages(project):
    return sorted(project.patients.values_list("site__name", "pseudonym", "age"))


def test_a_sheet_with_the_old_name_reaches_the_same_patients(project, lead, north, south, run):
    run("site,patient,case,age\nNorth,P1,C1,60\nNorth,P2,C2,50\n")
    erase_patient(patient=north.patients.get(pseudonym="P2"), typed="P2", actor=lead)
    merge_sites(site=north, into=south, same={}, typed="North", actor=lead)
    name_site(site=south, name="Coast", actor=lead)
    report = run("site,patient,case,age\nNorth,P1,C1,61\nNorth,P2,C2,50\n")
    assert (ages(project), len(report["held"])) == ([("Coast", "P1", 61)], 1)
    delete_project(project=project, typed=project.name, actor=lead)
    assert not Project.objects.exists()


def test_a_sheet_with_the_old_name_never_writes_to_a_namesake(project, lead, north, south, run):
    run("site,patient,case,age\nNorth,P1,C1,60\nSouth,P1,C1,30\n")
    merge_sites(site=north, into=south, same={north.patients.get().pk: False}, typed="North", actor=lead)
    report = run("site,patient,case,age\nNorth,P1,C1,61\nSouth,P1,C1,31\n")
    assert "merged into South" in report["refused"][0]["reason"]
    assert ages(project) == [("South", "P1", 31), ("South", "P1 (North)", 60)]


@pytest.mark.parametrize("cells", ["North,Blurred", "South,"])
def test_a_sheet_that_excludes_or_moves_an_image_pauses_its_task(project, north, south, run, cells):
    image = add_image(project, name="a.png")
    Task.objects.create(
        image=image, annotator=add_member(project, "local", Role.ANNOTATOR, site=north), number=1
    )
    run(f"file,patient,case,site,exclusion_reason\na.png,P1,a,{cells}\n", "--accept")
    assert (Task.objects.count(), Task.objects.unfinished().count()) == (1, 0)


@pytest.mark.django_db(transaction=True)
def test_an_imports_changes_and_held_rows_go_with_the_patient(project, lead, settings):
    case = add_image(project, patient="Zq-7", case="Zq-case", name="Zq-file.png", diagnosis="healthy").case
    add_image(project, patient="P2", case="C2")
    edit_record(record=case, seen={"reference": "healthy"}, wanted={"reference": "severe"}, actor=lead)
    sheet = b"site,patient,case,age,diagnosis\nNorth,Zq-7,Zq-case,61,healthy\nNorth,P2,C2,40,severe\n"
    batch = upload(project, lead, {"may.csv": sheet})
    with_token(lead).post(reverse("api-import", args=[batch.pk]), {}, "json")
    run_jobs()
    assert batch.uploads.exists()
    erase_patient(patient=case.patient, typed="Zq-7", actor=lead)
    assert holders(["Zq-"], [settings.DATA_DIR]) == set()
    assert ages(project) == [("North", "P2", 40)]
