import io
import json

import pytest
from django.core.management import call_command
from PIL import Image as Pillow

from annotations.models import Case
from oralsite.refusal import Refusal
from tests.factories import noise


@pytest.fixture
def folder(tmp_path):
    for name in ("a.png", "b.jpg", "c.tif"):
        Pillow.fromarray(noise()).save(tmp_path / name)
    return tmp_path


@pytest.fixture
def run(project, folder):
    def import_images(sheet, *arguments):
        (folder / "sheet.csv").write_text(sheet)
        output = io.StringIO()
        options = ["--kind", "histology", "--sheet", folder / "sheet.csv", "--json", *arguments]
        call_command("import_images", project.name, folder, *options, stdout=output)
        return json.loads(output.getvalue())

    return import_images


SHEET = "file,patient,case,diagnosis\na.png,007,B1,severe\nb.jpg,007,B1,severe\nc.tif,008,B2,Healthy\n"


def test_rows_become_patients_cases_and_images(run):
    result = run(SHEET)
    assert (result["patients"], result["cases"], result["images"], result["refused"]) == (2, 2, 3, [])
    assert set(Case.objects.values_list("patient__pseudonym", "reference")) == {
        ("007", "severe"),
        ("008", "healthy"),
    }


def test_bad_files_and_rows_are_refused_by_name_and_the_rest_comes_in(run, folder):
    (folder / "notes.jpg").write_text("no picture")
    (folder / "cut.jpg").write_bytes((folder / "b.jpg").read_bytes()[:-900])
    (folder / ".DS_Store").write_text("")
    result = run(SHEET + "notes.jpg,009,B3,severe\ncut.jpg,010,B4,severe\ngone.jpg,011,B5,severe\n")
    reasons = {remark["file"]: remark["reason"] for remark in result["refused"]}
    assert set(reasons) == {"notes.jpg", "cut.jpg", "gone.jpg"}
    assert "not among the files" in reasons["gone.jpg"]
    assert "damaged" in reasons["cut.jpg"]
    assert (result["patients"], result["cases"], result["images"]) == (2, 2, 3)


def test_importing_again_duplicates_nothing_and_versions_a_changed_reference(run):
    run(SHEET)
    result = run(SHEET.replace("Healthy", "severe"))
    assert (result["images"], result["added"], result["known"]) == (3, 0, 3)
    history = Case.objects.get(code="B2").reference_revisions.order_by("version")
    assert [revision.reference for revision in history] == ["healthy", "severe"]


def test_two_diagnoses_for_one_case_are_refused(run):
    [remark] = run(SHEET.replace("b.jpg,007,B1,severe", "b.jpg,007,B1,healthy"))["refused"]
    assert (remark["row"], remark["reason"]) == (3, "Row 2 gives this case the diagnosis “severe”.")


def test_a_column_that_the_sheet_lacks_is_named(run):
    with pytest.raises(Refusal, match="no column “group”"):
        run(SHEET, "--column", "patient=group")
