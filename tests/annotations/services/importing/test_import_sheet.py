"""What a sheet's rows do to patients, cases and images."""

import io
import json
from collections import Counter

import pytest
from django.core.management import call_command
from PIL import Image as Pillow

from annotations.models import Case, Image, Patient
from tests.factories import add_image, noise
from tests.raters.studies import add_study
from tests.shared_data import shared


@pytest.fixture
def run(project, tmp_path):
    def import_images(sheet, *arguments):
        (tmp_path / "sheet.csv").write_text(sheet or "")
        output, options = io.StringIO(), ["--sheet", tmp_path / "sheet.csv"] if sheet else []
        call_command(
            "import_images", project.name, *arguments, *options, "--kind=histology", "--json", stdout=output
        )
        return json.loads(output.getvalue())

    return import_images


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    for name in ("a.png", "b.png"):
        Pillow.fromarray(noise()).save(tmp_path / "images" / name)
    return tmp_path / "images"


def reasons(result):
    return {remark["row"]: remark["reason"] for remark in result["refused"]}


def test_a_real_clinical_table_imports_alone(run, project):
    project.scale = ["no dysplasia", "dysplasia", "cancer"]
    project.save()
    text = shared("clinical-rows.csv").read_text()
    preview = run(text, "--dry-run")
    assert (preview["cases"], len(preview["refused"])) == (0, text.count("OSCC"))
    assert any("states no unit" in note for note in preview["notes"])

    result = run(text, "--value", "diagnosis:oscc=Cancer", "--column", "size_cm=larger_size")
    assert (result["cases"], result["refused"]) == (39, [])
    assert Counter(Case.objects.values_list("reference", flat=True)) == {
        "cancer": text.count("OSCC"),
        "dysplasia": text.count("with dysplasia"),
        "no dysplasia": text.count("without dysplasia"),
    }
    case = Case.objects.get(code="0073")
    assert (case.oral_site, case.size_mm, case.extra) == (
        "floor",
        35,
        {"sun_exposure": "Yes", "age_group": "2"},
    )
    assert (case.patient.sex, case.patient.tobacco, case.patient.alcohol) == ("male", "current", "former")
    assert Patient.objects.get(pseudonym="0015").tobacco == ""


def test_a_second_sheet_updates_in_any_letter_case_and_a_blank_erases_nothing(run):
    run("patient,case,age,sex,diagnosis,note\nJoão-7,B1,54,F,severe,first\n")
    result = run("patient,case,age,sex,diagnosis,note\nJOÃO-7,b1,55,,,\n")
    assert result["planned"]["patients"] == {"added": 0, "updated": 1, "unchanged": 0}
    assert result["planned"]["cases"] == {"added": 0, "updated": 0, "unchanged": 1}
    case = Case.objects.get()
    assert (case.patient.age, case.patient.sex, case.reference, case.extra) == (
        55,
        "female",
        "severe",
        {"note": "first"},
    )


def test_a_sheet_alone_files_the_images_that_came_without_one(run, folder):
    assert run(None, folder)["patients"] == 2
    result = run("file,patient,case,diagnosis,magnification\na.png,007,B1,severe,40x\nB,007,B1,,\n")
    assert (result["patients"], result["cases"], result["refused"]) == (1, 1, [])
    assert list(Image.objects.values_list("case__reference", "magnification")) == [
        ("severe", 40),
        ("severe", None),
    ]


def test_images_find_the_cases_that_a_sheet_made_for_them(run, folder):
    run("file,patient,site,diagnosis\na.png,007,North,severe\nb.png,007,North,healthy\n")
    result = run(None, folder)
    assert (result["patients"], result["cases"], result["images"]) == (1, 2, 2)


def test_assumed_patients_are_warned_of_and_a_second_import_repairs_them(run, folder):
    Pillow.fromarray(noise()).save(folder / "c.png")
    sheet = "file,group,stain,diagnosis\na.png,g1,HE,severe\nb.png,g1,HE,severe\nc.png,g2,HE,healthy\n"
    warning, advice = run(sheet, folder)["notes"][-2:]
    assert "no patient is named for 3 cases" in warning
    assert "--column patient=group" in advice

    result = run(sheet, folder, "--column", "patient=group")
    assert (result["patients"], result["cases"], result["images"], result["refused"]) == (2, 3, 3, [])
    assert [case.extra for case in Case.objects.all()] == [{"stain": "HE"}] * 3
    assert not any("Warning" in note for note in result["notes"])
    assert set(Image.objects.values_list("name", "case__patient__pseudonym", "case__reference")) == {
        ("a.png", "g1", "severe"),
        ("b.png", "g1", "severe"),
        ("c.png", "g2", "healthy"),
    }


def test_images_without_a_sheet_are_warned_of(run, folder):
    assert "no patient is named for 2 cases" in run(None, folder)["notes"][0]


def test_a_corrected_pseudonym_moves_the_case_with_its_reference(run, project):
    add_image(project, patient="O07", case="B1", diagnosis="severe", name="a.png")
    run("file,patient\na.png,007\n")
    assert list(
        Case.objects.values_list("patient__pseudonym", "patient__site__name", "code", "reference")
    ) == [("007", "North", "B1", "severe")]
    assert Patient.objects.count() == 1


def test_an_image_that_a_study_holds_does_not_move(run, project, rater):
    add_image(project, patient="O07", case="B1", diagnosis="severe", name="a.png")
    add_study(project, rater)
    assert "cannot move" in reasons(run("file,patient\na.png,007\n"))[2]
    assert Patient.objects.get().pseudonym == "O07"


def test_a_new_picture_does_not_join_the_case_of_a_namesake(run, folder):
    run("file,diagnosis\na.png,severe\nb.png,severe\n", folder)
    Pillow.fromarray(noise()).save(folder / "a.png")
    run("file,diagnosis\na.png,healthy\n", folder)
    assert dict(Case.objects.values_list("code", "reference")) == {
        "a": "severe",
        "b": "severe",
        "a (2)": "healthy",
    }


def test_each_bad_row_gets_its_reason(run):
    result = run(
        "patient,case,sex,age\n1,A,F,50\n1,B,M,50\n2,C,F,old\n1.2E+11,D,F,50\n3,E,F,50,5\nunknown,F,F,50\nTotal,,,99\n"
    )
    causes = {
        3: "Row 2 gives this patient",
        4: "“old”",
        5: "formatted as text",
        6: "more cells",
        7: "names nothing",
        8: "summary",
    }
    assert reasons(result).keys() == causes.keys()
    assert all(cause in reasons(result)[row] for row, cause in causes.items())
    assert result["cases"] == 1


def test_the_image_of_a_bad_row_is_held_back(run, folder):
    result = run("file,patient,diagnosis\na.png,1,severe\nb.png,2,sever\n", folder)
    assert (result["images"], list(reasons(result))) == (1, [3])


def test_a_column_named_site_may_be_the_place_in_the_mouth(run, project):
    run("patient,site\n1,Left lateral tongue\n2,Floor of the mouth\n")
    assert list(Case.objects.order_by("code").values_list("oral_site", flat=True)) == ["tongue", "floor"]
    assert project.sites.get().name == "Main site"


def test_outline_files_are_named_and_not_refused(run, folder):
    (folder / "a.geojson").write_text('{"type": "FeatureCollection", "features": []}')
    result = run(None, folder)
    assert (result["outlines"], result["refused"], result["images"]) == (["a.geojson"], [], 2)
