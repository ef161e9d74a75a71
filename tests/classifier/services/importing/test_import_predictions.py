import json
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotations.services.records.erasure import erase_patient
from annotations.services.records.merging import merge_patients
from annotations.sheets.questions import OpenQuestion
from classifier.models import ImportedModel, Learnt
from classifier.plans.recipes import Kind
from classifier.plans.votes import Aggregation
from classifier.services.datasets.declarations import Declared
from classifier.services.datasets.locks import lock_patients
from classifier.services.evaluation.looks import looks_at_locked
from classifier.services.evaluation.tried import models_tried
from classifier.services.predictors.deletion import delete_predictor
from classifier.services.predictors.origins import provider_of
from oralsite.refusal import Refusal
from tests.classifier.sheets import import_sheet, sheet_of
from tests.factories import add_image, add_region, with_token
from tests.raters.studies import H, S, add_cases


@pytest.fixture
def cases(project):
    return add_cases(project, S, S, H, H)


def command(project, path, *flags):
    printed = StringIO()
    call_command("import_predictions", project.name, path, "--name", "Vendor", *flags, stdout=printed)
    return printed.getvalue()


def test_the_command_gives_the_figures_and_lists_what_it_left_out(project, cases, tmp_path):
    (path := tmp_path / "scores.csv").write_text(sheet_of(cases, 0.9, 0.3, 0.4, 0.1) + "\nC999,0.5")
    found = json.loads(command(project, path, "--json"))
    assert found["experiment"] == ImportedModel.objects.get().pk
    assert [found["case"][name]["value"] for name in ("balanced_accuracy", "auc")] == [0.75, 0.75]
    assert found["left_out"] == [{"row": 6, "name": "C999", "reason": "unknown"}]

    text = command(project, path, "--threshold", "0,05")
    assert "Vendor (2)" in text
    assert "Threshold: 0.05 (given at the import)" in text
    assert "Rows: 6 (C999)" in text
    assert "It is not known whether the model learnt" in text
    assert "2 models were tried" in text


def test_the_command_names_the_flag_that_answers_a_question(project, cases, tmp_path):
    (path := tmp_path / "scores.csv").write_text(sheet_of(cases, 9, 3, -4, 1))
    with pytest.raises(Refusal, match="Add --threshold T"):
        command(project, path)
    assert (
        json.loads(command(project, path, "--threshold", "0", "--json"))["case"]["specificity"]["value"]
        == 0.5
    )


def test_the_routes_preview_and_import(project, cases, lead):
    api, text = with_token(lead), sheet_of(cases, "b", "b", "a", "b", header="prediction")

    def post(ending, **sent):
        sheet = SimpleUploadedFile("calls.csv", text.encode())
        return api.post(
            f"/api/projects/{project.pk}/prediction-imports/{ending}",
            {"sheet": sheet} | sent,
            format="multipart",
        )

    assert post("preview/").json()["words"] == ["a", "b"]
    assert post("", name="Vendor").status_code == 400
    assert post("preview/", values=[f"a={H}", f"b={S}"]).json()["plan"]["rows"] == 4
    assert not project.predictors.exists()

    found = post(
        "", name="Vendor", values=[f"a={H}", f"b={S}"], learnt_patients=["P000"], source="Lee"
    ).json()
    assert ImportedModel.objects.get().source == "Lee"
    assert (found["learnt_from"], found["rows"], found["case"]["auc"]["value"]) == ("some", 3, None)
    model = f"/api/experiments/{found['experiment']}/"
    assert (
        api.get(model).json()["results"]["units"]["case"]["model"]
        == api.get(model + "results/").json()["units"]["case"]["model"]
    )
    assert [one["positive"] for one in api.get(model + "cases/").json()["results"]] == [True, False, True]


def test_one_row_in_doubt_imports_nothing(project, cases):
    add_image(project, patient="Q", case="C000", site="South")
    with pytest.raises(Refusal, match="Row 2: “C000” is known at several sites"):
        import_sheet(project, sheet_of(cases, 0.9, 0.8))
    assert not project.predictors.exists()
    model = import_sheet(project, sheet_of(cases, 0.9, 0.8), choices={"site": "North"}).model
    assert provider_of(model).scores("case") == {cases[0].pk: 0.9, cases[1].pk: 0.8}


def test_patients_that_it_learnt_from_and_excluded_cases_are_left_out(project, cases, south):
    cases += add_cases(project, S, site="South")
    project.cases.filter(pk=cases[0].pk).update(exclusion_reason="Folded")
    sheet, declared = sheet_of(cases, 0.9, 0.8, 0.2, 0.1, 1), Declared(Learnt.SOME, [south])
    model = import_sheet(project, sheet, declared=declared).model
    assert model.left_out == {"excluded": 1, "learnt": 1}
    assert set(provider_of(model).scores("case")) == {one.pk for one in cases[1:4]}
    assert provider_of(model).seen().patients == {cases[4].patient_id}
    with pytest.raises(Refusal, match="Every row would be left out"):
        import_sheet(project, sheet_of(cases[4:], 0.9), declared=declared)


def test_a_patient_who_turns_out_to_be_one_that_it_learnt_from_is_taken_out(project, cases, lead, as_user):
    declared = Declared(Learnt.SOME, patients=[cases[0].patient])
    model = import_sheet(project, sheet_of(cases, 0.9, 0.8, 0.2, 0.1), declared=declared).model
    merge_patients(kept=cases[1].patient, other=cases[0].patient, actor=None)
    assert provider_of(model).scores("case") == {cases[2].pk: 0.2, cases[3].pk: 0.1}
    assert "turned out to have learnt from them: 1." in as_user(lead).get(f"/experiments/{model.pk}/").text


def test_a_sheet_of_records_does_not_pass_for_a_perfect_model(project, cases):
    sheet = sheet_of(cases, S, S, H, H, header="grade")
    with pytest.raises(OpenQuestion, match="is the reference diagnosis in every row"):
        import_sheet(project, sheet)
    assert import_sheet(project, sheet, choices={"columns": [("grade", "grade")]}).model.output == "call"
    assert import_sheet(project, sheet_of(cases, S, H, H, H, header="grade")).model.output == "call"


def test_a_case_gets_the_median_of_its_images_of_the_models_kind(project):
    images = [add_image(project, case="C", diagnosis=S) for _image in range(4)]
    project.images.filter(pk=images[3].pk).update(kind="photograph")
    sheet = "file,score\n" + "\n".join(
        f"{one.name},{score}" for one, score in zip(images, (0.1, 0.2, 0.9, 1.0), strict=True)
    )
    assert "both histology and photographs" in import_sheet(project, sheet).plan.notes[-1]
    model = import_sheet(project, sheet, kind=Kind.HISTOLOGY).model
    assert (model.unit, model.domain["kinds"], model.left_out) == ("image", ["histology"], {"other_kind": 1})
    assert provider_of(model).scores("case") == {images[0].case_id: 0.2}
    assert provider_of(model).scores("region") == {}
    highest = import_sheet(project, sheet, kind=Kind.HISTOLOGY, aggregation=Aggregation.MAX).model
    assert provider_of(highest).scores("case") == {images[0].case_id: 0.9}


def test_a_region_is_judged_by_its_own_grade_and_the_worst_speaks_for_the_case(project):
    image, normal = (
        add_image(project, diagnosis=S),
        project.labels.create(name="Beside", colour="#000000", grade=H),
    )
    regions = [add_region(image), add_region(image, label=normal), add_region(image, label=normal)]
    rows = (f"{one.pk},{score}" for one, score in zip(image.regions.all(), (0.9, 0.2, 0.1), strict=True))
    [cohort] = provider_of(import_sheet(project, "\n".join(["region,score", *rows])).model).cohorts()
    counts = cohort.headline.model.counts
    assert (counts.n, counts.tp, counts.tn) == (len(regions), 1, 2)
    assert [call.score for call in cohort.calls("case", 0.5)["model"]] == [0.9]


def test_locked_patients_come_in_only_when_asked_for_and_that_is_a_look(project, cases, lead, as_user):
    lock_patients(project=project, patients=[cases[0].patient, cases[3].patient], actor=None)
    sheet = sheet_of(cases, 0.9, 0.8, 0.2, 0.1)
    assert import_sheet(project, sheet).model.left_out == {"locked": 2}
    assert looks_at_locked(project).count == 0

    model = import_sheet(project, sheet, with_locked=True, actor=lead).model
    assert [(one.kind, one.by) for one in looks_at_locked(project).log] == [("import", lead)]
    for query in ("cost=3", "cohort=locked", "cohort=locked&cost=4", "cohort=locked&cost=4"):
        assert as_user(lead).get(f"/experiments/{model.pk}/?{query}").status_code == 200
    assert [(one.kind, one.threshold) for one in looks_at_locked(project).log] == [
        ("threshold", 0.2),
        ("import", 0.5),
    ]
    assert (
        "the import is logged as a look" in as_user(lead).get(f"/experiments/{model.pk}/?cohort=locked").text
    )
    assert "Imported predictions" in as_user(lead).get(f"/projects/{project.pk}/locked-patients/").text
    with pytest.raises(Refusal, match="locked patients"):
        delete_predictor(predictor=model, actor=None)


def test_it_counts_among_the_models_tried_even_once_it_is_deleted(project, cases):
    first, _second = (import_sheet(project, sheet_of(cases, 0.9, 0.8)).model for _time in range(2))
    delete_predictor(predictor=first, actor=None)
    assert [models_tried(project, [one.patient_id]) for one in cases] == [2, 2, 0, 0]


def test_an_erased_patient_leaves_its_figures(project, cases, lead, as_user):
    model = import_sheet(project, sheet_of(cases, 0.9, 0.8, 0.2, 0.1)).model
    erase_patient(patient=cases[0].patient, typed="P000", actor=lead)
    assert provider_of(model).cohorts()[0].headline.model.counts.n == 3
    assert "Patients erased since the import: 1." in as_user(lead).get(f"/experiments/{model.pk}/").text


def test_it_travels_in_an_archive_with_its_declaration_and_its_look(project, cases, lead, tmp_path):
    lock_patients(project=project, patients=[cases[3].patient], actor=None)
    declared = Declared(Learnt.SOME, patients=[cases[0].patient])
    import_sheet(project, sheet_of(cases, 0.9, 0.8, 0.2, 0.1), declared=declared, with_locked=True)
    call_command("export", project.name, tmp_path / "all.zip", "--format", "archive", stdout=StringIO())
    call_command("import_archive", tmp_path / "all.zip", "--name", "Copy", stdout=StringIO())
    copy = ImportedModel.objects.get(project__name="Copy")
    assert [(row.case.code, row.score) for row in copy.rows.filter(case__project=copy.project)] == [
        ("C001", 0.8),
        ("C002", 0.2),
        ("C003", 0.1),
    ]
    assert list(copy.learnt_patients.all()) == [copy.project.patients.get(pseudonym="P000")]
    assert looks_at_locked(copy.project).count == 1


def test_a_call_that_was_withheld_does_not_come_back_through_a_sheet(project, cases):
    import_sheet(project, sheet_of(cases, "0.9,1", "0.8,0", "0.2,", "0.1,1", header="score,familiar"))
    scores = provider_of(ImportedModel.objects.get()).scores("case")
    assert scores == {cases[0].pk: 0.9, cases[2].pk: 0.2, cases[3].pk: 0.1}
