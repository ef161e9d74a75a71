import subprocess

import pytest
from django.apps import apps
from django.urls import reverse

from annotations.models import Patient
from annotations.services.exporting.exports import start_export
from annotations.services.importing.uploads import open_batch, receive_chunk
from annotations.services.records import erasure
from oralsite.jobs import services as jobs
from oralsite.jobs.models import Job, Status
from oralsite.refusal import Refusal
from tests.classifier.cohort import add_cohort, queue, tissue, train
from tests.factories import add_image, add_region, run_jobs
from tests.raters.studies import add_cases, add_model, closed_study


def erase(patient):
    erasure.erase_patient(patient=patient, typed=patient.pseudonym, actor=None)


def holders(words, folders):
    """The tables and files in which any of the words appears."""
    models = [model for model in apps.get_models() if model._meta.managed]
    held = {model._meta.label: str(list(model._base_manager.values())).encode() for model in models}
    held |= {str(path): bytes(path) for folder in folders for path in folder.rglob("*") if path.is_file()}
    # In another process: closing the database's file in this one would drop SQLite's locks on it.
    found = subprocess.run(
        ["grep", "-rlF", "\n".join(words), *folders], capture_output=True, text=True
    ).stdout
    return {name for name, content in held.items() if any(word.encode() in content for word in words)} | set(
        found.splitlines()
    )


@pytest.mark.django_db(transaction=True)
def test_no_file_and_no_row_still_holds_an_erased_patient(project, lead, rater, as_user, settings):
    image = add_image(
        project, patient="Zq-7", case="Zq-case", name="Zq-file.png", diagnosis="severe", pixels=tissue(1, 99)
    )
    add_cohort(project)
    region = add_region(image)
    experiment = train(project)
    study = closed_study(project, {rater: ["severe", "healthy", "severe"]})
    refused = [
        {"file": "Zq-7_left.jpg", "reason": "Damaged."},
        {"file": "Zq-70", "reason": "As Zq-file.png."},
    ]
    report = Job.objects.create(
        project=project,
        kind="import",
        queue="files",
        status=Status.DONE,
        payload={"images": {"Zq-file.xml": "1"}},
        result={"refused": refused},
    )
    batch = open_batch(project=project, kind="histology", sizes={"next.csv": 7}, actor=lead)
    receive_chunk(upload=batch.uploads.get(), offset=0, chunk=b"Zq-case")
    start_export(project=project, parts=["csv", "images"], site=None, actor=lead)
    run_jobs()
    words = ["Zq-7_", "Zq-7'", "Zq-case", "Zq-file", image.sha256, str(region.pk)]
    before = " ".join(holders(words, [settings.DATA_DIR]))
    assert all(place in before for place in ("features", "originals", "pyramids", "uploads", "jobs.Job"))
    exported = [path for path in settings.MEDIA_ROOT.glob("projects/*/exports/**/*") if path.is_file()]
    assert exported

    client, url = as_user(lead), reverse("patient-erase", args=[image.case.patient_id])
    assert "exactly as it is shown" in client.post(url, {"typed": "Zq"}).text
    assert "The patient was erased" in client.post(url, {"typed": "Zq-7"}, follow=True).text

    assert holders(words, [settings.DATA_DIR]) == set()
    assert not any(path.exists() for path in exported)
    assert (project.patients.count(), experiment.dataset.samples.count(), study.cases.count()) == (4, 4, 4)
    report.refresh_from_db()
    assert report.result["refused"][1] == {"file": "Zq-70", "reason": "(erased)"}
    entry = project.audit_entries.get(action="patient.erased")
    assert (entry.actor, entry.detail) == (lead, {"cases": 1, "images": 1})
    pages = {"experiment": experiment.pk, "study": study.pk, "results": study.pk}
    for name, pk in pages.items():
        assert "1 patient was erased" in client.get(reverse(name, args=[pk])).text, name

    for patient in project.patients.all():
        erase(patient)
    for name, pk in pages.items():
        assert "5 patients were erased" in client.get(reverse(name, args=[pk])).text, name
    for name in ("experiments", "studies"):
        assert "patient erased" in client.get(reverse(name, args=[project.pk])).text


def test_only_the_results_that_used_the_patient_are_marked_even_after_a_move(project):
    first, second, third = add_cases(project, "severe", "healthy", "healthy")
    used, unused = add_model(project, {first: 0.9}), add_model(project, {third: 0.1})
    first.images.update(case=second)  # as the first release allowed
    erase(second.patient)
    marks = dict(project.datasets.values_list("experiments", "erased_patients"))
    assert marks == {used.pk: 1, unused.pk: 0}


def test_a_running_training_is_stopped_before_anything_is_erased(project, monkeypatch):
    add_cohort(project)
    running, waiting = jobs.claim(queue(project).job.parts.get().pk), queue(project).job
    patient = project.patients.first()
    monkeypatch.setattr(erasure, "SECONDS_TO_STOP", 0)
    with pytest.raises(Refusal, match="still stopping"):
        erase(patient)
    assert Patient.objects.count() == 4
    assert not jobs.beat(running)
    jobs.confirm_cancelled(running)
    erase(patient)
    waiting.refresh_from_db()
    assert (Patient.objects.count(), waiting.status) == (3, Status.CANCELLED)


def test_erasing_waits_for_an_import(project):
    patient = add_image(project).case.patient
    jobs.enqueue("import", project=project, actor=None)
    with pytest.raises(Refusal, match="import or export is under way"):
        erase(patient)
    assert project.images.exists()
