"""What goes through, and what is held back, when a project already has records."""

import io
import zipfile

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.models import Case, Change, ErasedName, Image, Patient, Sighting
from annotations.services.records.editing import remove_image
from annotations.services.records.erasure import erase_patient
from annotations.services.records.merging import merge_patients
from annotations.services.records.references import set_reference
from classifier.services.datasets.locks import lock_patients
from tests.annotations.services.importing.importing import by_hand, command, differences, filed, import_images

MAIN = "Main site"
FIRST = "file,patient,case,diagnosis,age\na.jpg,P1,C1,healthy,50\n"


@pytest.fixture
def run(project):
    return lambda *arguments: import_images(project, *arguments)


@pytest.fixture
def case(run):
    run(FIRST, {"a.jpg": 1})
    return Case.objects.get()


def reasons(result):
    return {line["reason"] for line in result["held"]}


def test_a_plain_update_is_shown_before_it_is_made(run, case):
    sheet = FIRST.replace("healthy,50", "severe,51")
    preview = run(sheet, None, "--dry-run")
    assert differences(preview["changes"]) == [("age", 50, 51), ("diagnosis", "healthy", "severe")]
    assert (preview["held"], Case.objects.get().reference) == ([], "healthy")
    assert preview["changes"][1]["record"] == "Main site / P1 / C1"
    assert preview["changes"][1]["set_by"].startswith("Import, ")
    assert run(sheet)["changes"] == preview["changes"]
    assert (Case.objects.get().reference, Patient.objects.get().age) == ("severe", 51)


def test_a_correction_by_hand_is_held_with_its_source_and_the_rest_goes_through(run, case, lead):
    by_hand(case, lead, reference="severe", reference_source="Second opinion")
    sheet = FIRST.replace("50", "51")
    result = run(sheet)
    assert differences(result["held"]) == [
        ("diagnosis", "severe", "healthy"),
        ("reference_source", "Second opinion", ""),
    ]
    assert result["held"][0]["set_by"].startswith(f"{lead}, by hand")
    assert differences(result["changes"]) == [("age", 50, 51)]
    assert list(Case.objects.values_list("reference", "reference_source")) == [("severe", "Second opinion")]
    assert run(sheet, None, "--accept")["held"] == []
    assert list(Case.objects.values_list("reference", "reference_source")) == [("healthy", "")]
    assert run(sheet.replace("healthy", "severe"))["held"] == []


def test_an_adopted_reference_and_a_value_cleared_by_hand_are_held(run, case, lead):
    set_reference(case=case, reference="healthy", source="Consensus 1", actor=lead)
    by_hand(case.patient, lead, age=None)
    assert [line["field"] for line in run(FIRST.replace("healthy", "severe"))["held"]] == [
        "age",
        "diagnosis",
        "reference_source",
    ]


def test_the_terminal_lists_the_changes_and_exits_well(project, case, lead, tmp_path):
    by_hand(case, lead, reference="severe")
    (tmp_path / "a.csv").write_text(FIRST.replace("50", "51"))
    call_command("import_images", project.name, "--sheet", tmp_path / "a.csv", stdout=(text := io.StringIO()))
    assert "Changed: 1.\n  Main site / P1: age 50 -> 51." in text.getvalue()
    assert "Held back: 1. Add --accept" in text.getvalue()


@pytest.mark.parametrize("flags", [(), ("--accept",)])
def test_a_reused_file_name_makes_a_second_case(run, flags):
    run("file,patient,diagnosis\nDSC_7.jpg,P1,healthy\n", {"DSC_7.jpg": 1})
    for _twice in range(2):
        result = run("file,patient,diagnosis\nDSC_7.jpg,P1,severe\n", {"DSC_7.jpg": 2}, *flags)
        assert result["changes"] == result["held"] == []
        assert filed() == [
            (MAIN, "P1", "DSC_7", "healthy", "DSC_7.jpg"),
            (MAIN, "P1", "DSC_7 (2)", "severe", "DSC_7.jpg"),
        ]


@pytest.mark.parametrize("second", ["P1", "P2"])
def test_a_growing_sheet_gives_the_new_picture_to_the_new_row(run, second):
    sheet = "file,patient,diagnosis\n7.jpg,P1,healthy\n"
    run(sheet, {"7.jpg": 1})
    old = Image.objects.get()
    sheet += f"7.jpg,{second},severe\n"
    for pictures in ({"7.jpg": 2}, {"7.jpg": 2}, None):
        result = run(sheet, pictures)
        assert result["refused"] == result["changes"] == result["held"] == []
        assert Image.objects.exclude(pk=old.pk).get().case.reference == "severe"


def test_rows_that_disagree_about_one_new_file_both_wait(run):
    result = run("file,patient\n7.jpg,P1\n7.jpg,P2\n", {"7.jpg": 1})
    assert ([one["row"] for one in result["refused"]], result["images"]) == ([2, 3], 0)


@pytest.mark.parametrize("pictures", [None, {"a.jpg": 1}])
def test_another_sites_sheet_takes_no_image(run, pictures):
    run("file,patient,site,diagnosis\na.jpg,P1,A,healthy\n", {"a.jpg": 1})
    sheet = "file,patient,site,diagnosis\na.jpg,Q1,B,severe\n"
    result = run(sheet, pictures)
    assert differences(result["held"]) == [
        ("site", "A", "B"),
        ("patient", "P1", "Q1"),
        ("diagnosis", "healthy", "severe"),
    ]
    assert (filed(), result["import"]) == ([("A", "P1", "a", "healthy", "a.jpg")], None)
    run(sheet, pictures, "--accept")
    assert filed() == [("B", "Q1", "a", "severe", "a.jpg")]


def test_a_namesake_that_has_not_arrived_takes_no_image(run, case):
    assert reasons(run("file,patient,diagnosis\na.jpg,P9,severe\n")) == {"namesake"}
    assert filed() == [(MAIN, "P1", "C1", "healthy", "a.jpg")]


def test_a_code_for_an_unnamed_case_is_offered_as_its_name(run):
    run("file,patient\na.jpg,P1\n", {"a.jpg": 1})
    result = run("patient,case,diagnosis\nP1,C1,severe\n")
    assert (differences(result["held"]), filed()) == ([("case", "a", "C1")], [(MAIN, "P1", "a", "", "a.jpg")])
    run("patient,case,diagnosis\nP1,C1,severe\n", None, "--accept")
    assert filed() == [(MAIN, "P1", "C1", "severe", "a.jpg")]


def test_no_rename_is_guessed_among_several_cases(run):
    run("file,patient\na.jpg,P1\nb.jpg,P1\n", {"a.jpg": 1, "b.jpg": 2})
    assert reasons(run("patient,case\nP1,C1\nP1,C2\n")) == {"rename"}
    run("patient,case\nP1,C1\nP1,C2\n", None, "--accept")
    assert [one[2] for one in filed()] == ["C1", "C2", "a", "b"]


@pytest.mark.parametrize("exists", [False, True])
def test_a_corrected_pseudonym_moves_the_case_with_its_history(run, case, lead, exists):
    if exists:
        run("patient,case\nP7,C7\n")
    by_hand(case, lead, reference="severe")
    result = run("file,patient\na.jpg,P7\n")
    assert (differences(result["changes"])[0], result["held"]) == (("patient", "P1", "P7"), [])
    assert list(Patient.objects.values_list("pseudonym", "age")) == [("P7", 50)]
    moved = Image.objects.get().case
    assert (moved, [one.reference for one in moved.reference_revisions.all()]) == (
        case,
        ["healthy", "severe"],
    )
    assert reasons(run("patient,case\nP1,C1\n")) == {"former"}


def test_a_renamed_patient_stays_locked(run, project, case):
    lock_patients(project=project, patients=project.patients.all(), actor=None)
    run("file,patient\na.jpg,P7\n")
    assert Patient.objects.get(lock__isnull=False).pseudonym == "P7"


@pytest.mark.parametrize("edit", ["pseudonym", "code", "merge"])
def test_an_old_sheet_undoes_no_new_name(run, case, lead, edit):
    if edit == "merge":
        run("patient,case\nP2,C2\n")
        merge_patients(kept=Patient.objects.get(pseudonym="P2"), other=case.patient, actor=lead)
    else:
        by_hand(case if edit == "code" else case.patient, lead, **{edit: "X"})
    before = filed()
    assert reasons(run(FIRST)) == reasons(run(FIRST, {"a.jpg": 1})) == {"hand"}
    assert reasons(run("patient,case\nP1,C1\n")) == {"former"}
    assert filed() == before


def test_an_image_does_not_slip_out_of_a_case_that_was_excluded_by_hand(run, case, lead):
    run("patient,case\nP1,C2\n")
    by_hand(case, lead, exclusion_reason="Folded")
    assert reasons(run("file,case\na.jpg,C2\n")) == {"hand"}


def test_a_case_that_holds_something_of_its_own_is_not_removed(run, case):
    run("patient,case,diagnosis\nP1,C2,severe\n")
    moved = run("file,case\na.jpg,C2\n")["changes"]
    assert differences(moved) == [("case", "C1", "C2"), ("diagnosis", "healthy", "severe")]
    assert filed() == [(MAIN, "P1", "C1", "healthy"), (MAIN, "P1", "C2", "severe", "a.jpg")]


def test_whoever_saw_a_case_that_goes_has_seen_the_one_that_takes_its_image(run, lead):
    run("file,diagnosis\na.jpg,severe\nb.jpg,severe\n", {"a.jpg": 1, "b.jpg": 2})
    seen = Sighting.objects.create(user=lead, case=Case.objects.get(code="b"))
    run("file,case\na.jpg,C1\nb.jpg,C1\n")
    assert filed() == [(MAIN, "C1", "C1", "severe", "a.jpg", "b.jpg")]
    assert Sighting.objects.get(case__code="C1").at == seen.at


@pytest.mark.parametrize(
    ("sheet", "pictures"),
    [
        (FIRST, {"a.jpg": 1}),
        ("patient,age\np1,50\n", None),
        ("case,diagnosis\nC1,severe\n", None),
        (None, {"renamed.jpg": 1}),
        ("file,diagnosis\na.jpg,severe\n", None),
        ("file,patient,site\nb.jpg,Q1,B\n", {"b.jpg": 1}),
    ],
)
def test_an_erased_patient_does_not_come_back(run, case, lead, sheet, pictures):
    erase_patient(patient=case.patient, typed="P1", actor=lead)
    assert (reasons(run(sheet, pictures)), Patient.objects.count()) == ({"erased"}, 0)
    assert run(sheet, pictures, "--accept")["patients"] == 1
    assert run(sheet, pictures)["held"] == []


def test_an_erased_name_is_kept_only_under_the_secret_key_and_only_for_its_site(run, case, lead, settings):
    by_hand(case.patient, lead, pseudonym="P2")
    erase_patient(patient=Patient.objects.get(), typed="P2", actor=lead)
    assert not Change.objects.exists()
    assert all(len(one.digest) == 64 for one in ErasedName.objects.all())
    assert len(run("patient\nP1\nP2\n")["held"]) == 2
    assert run("patient,site\nP1,B\n", None, "--dry-run")["held"] == []
    settings.SECRET_KEY = "another"
    assert run("patient\nP1\n")["held"] == []


def test_a_removed_picture_waits_and_then_returns_to_its_case(run, case, lead):
    remove_image(image=Image.objects.get(), actor=lead)
    assert reasons(run(None, {"a.jpg": 1})) == {"removed"}
    run(None, {"a.jpg": 1}, "--accept")
    assert filed() == [(MAIN, "P1", "C1", "healthy", "a.jpg")]


def test_a_new_picture_without_a_site_makes_no_twin_of_a_patient(run):
    run("file,patient,site\na.jpg,P1,North\n", {"a.jpg": 1})
    assert reasons(run("file,patient\nb.jpg,P1\n", {"b.jpg": 2})) == {"twin"}


def test_stored_names_that_differ_in_case_stay_apart(run, project):
    run("file,patient\na.jpg,pa3\nb.jpg,X\n", {"a.jpg": 1, "b.jpg": 2})
    Patient.objects.filter(pseudonym="X").update(pseudonym="PA3")  # as the first release allowed
    result = run("file,patient,age\na.jpg,pa3,30\nb.jpg,PA3,40\n,Pa3,50\n")
    assert "could be “pa3” or “PA3”" in result["refused"][0]["reason"]
    assert set(Image.objects.values_list("name", "case__patient__age")) == {("a.jpg", 30), ("b.jpg", 40)}


def test_an_exported_table_changes_the_image_that_it_lists_under_another_ending(run, project, case, tmp_path):
    call_command(
        "export", project.name, tmp_path / "out.zip", "--format=csv", "--images", stdout=io.StringIO()
    )
    table = zipfile.ZipFile(tmp_path / "out.zip").read("tables/images.csv").decode("utf-8-sig")
    assert "a.png" in table
    assert run(table)["import"] is None
    assert differences(run(table.replace("histology", "photograph"))["changes"]) == [
        ("kind", "histology", "photograph")
    ]
    assert Image.objects.get().kind == "photograph"
    zipfile.ZipFile(tmp_path / "out.zip").extractall(tmp_path)
    sheet = f"--sheet={tmp_path}/tables/images.csv"
    whole = command("import_images", project.name, tmp_path / "images", "--kind=histology", sheet)
    assert (reasons(whole), whole["images"]) == ({"exported"}, 1)


def test_values_for_an_image_that_is_not_there_are_not_dropped_in_silence(run):
    assert "That is not kept" in run("file,patient,magnification\na.jpg,P1,40\n")["notes"][-1]


def test_rows_cost_no_queries_of_their_own(run):
    def queries(first, rows, age):
        lines = (f"P{number},C{number},severe,{age}\n" for number in range(first, first + rows))
        with CaptureQueriesContext(connection) as made:
            run("patient,case,diagnosis,age\n" + "".join(lines))
        return len(made)

    queries(0, 1, 50)
    for age in (50, 51):
        assert queries(100, 40, age) == queries(10, 2, age)


@pytest.mark.parametrize("earlier_rows", ["", "7.jpg,P1,healthy\n"])
def test_a_sheet_that_follows_a_reused_name_does_not_overwrite_the_old_lesion(run, earlier_rows):
    run("file,patient,diagnosis\n7.jpg,P1,healthy\n", {"7.jpg": 1})
    run(None, {"7.jpg": 2})
    sheet = f"file,patient,diagnosis\n{earlier_rows}7.jpg,P1,severe\n"
    result = run(sheet)
    assert (reasons(result), result["changes"]) == ({"namesake"}, [])
    run(sheet, None, "--accept")
    assert filed() == [(MAIN, "P1", "7", "healthy", "7.jpg"), (MAIN, "P1", "7 (2)", "severe", "7.jpg")]


@pytest.mark.parametrize("wrong", ["P1", "C1"])
def test_an_old_sheet_does_not_undo_a_name_that_a_sheet_corrected(run, case, wrong):
    run(FIRST.replace(wrong, "X"))
    result = run(FIRST)
    assert (reasons(result), [line["new"] for line in result["held"]]) == ({"former"}, [wrong])


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [("Lesion", "leukoplakia", "erythroplakia"), ("oral_site", "tongue", "lip")],
)
def test_a_patients_next_lesion_does_not_overwrite_the_first(run, column, first, second):
    head = f"patient,{column},diagnosis\nP1,"
    run(f"{head}{first},healthy\n")
    assert reasons(run(f"{head}{second},severe\n")) == {"lesion"}
    assert differences(run(f"{head}{first},severe\n")["changes"]) == [("diagnosis", "healthy", "severe")]


def test_a_labs_case_number_is_not_given_to_a_second_patient_unasked(run):
    run("patient,case\nP1,23-0045\nP2,L1\n")
    result = run("patient,case\nP01,23-0045\nP3,L1\n")
    assert ([line["row"] for line in result["held"]], result["patients"]) == ([2], 3)


def test_a_picture_beside_a_case_that_has_none_is_pointed_out(run):
    run("patient,case\nP1,C1\n")
    assert run("file,patient\na.jpg,P1\n", {"a.jpg": 1})["planned"]["beside_waiting"] == 1


def test_an_extra_column_in_another_letter_case_is_the_same_field(run):
    run("patient,case,note\nP1,C1,old\n")
    assert differences(run("patient,case,Note\nP1,C1,new\n")["changes"]) == [("extra.note", "old", "new")]


def test_a_misspelt_site_is_named_as_new(run):
    run("patient,site\nP1,South\n")
    assert "New sites: Suoth." in run("patient,site\nP2,Suoth\n")["notes"]


def test_a_case_code_alone_does_not_take_an_image_to_another_patient(run, case):
    run("patient,case\nP2,L1\n")
    run("file,case\na.jpg,L1\n")
    assert filed() == [(MAIN, "P1", "L1", "healthy", "a.jpg"), (MAIN, "P2", "L1", "")]
