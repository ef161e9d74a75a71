"""Erasure takes all that imports hold of the patient, and leaves the rest."""

import json

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from annotations.services.importing.uploads import open_batch, receive_chunk
from annotations.services.outlines.importer import OutlineChoices
from annotations.services.outlines.outline_jobs import start_outline_import
from annotations.services.records.erasure import erase_patient
from oralsite.files.models import StoredFile
from oralsite.jobs.models import Job, Status
from tests.factories import add_image, run_jobs

ERASED = "(erased)"
SQUARE = [[4, 4], [24, 4], [24, 24], [4, 24], [4, 4]]
pytestmark = pytest.mark.django_db(transaction=True)


def erase(image):
    patient = image.case.patient
    erase_patient(patient=patient, typed=patient.pseudonym, actor=None)


def upload(project, lead, files, site=None):
    sizes = {name: len(content) for name, content in files.items()}
    batch = open_batch(project=project, kind="histology", sizes=sizes, actor=lead, site=site)
    for one in batch.uploads.all():
        receive_chunk(upload=one, offset=0, chunk=files[one.name])
    run_jobs()
    batch.refresh_from_db()
    return batch


def outline(**properties):
    shapes = [{"type": "Polygon", "coordinates": [SQUARE]}, {"type": "Point", "coordinates": [1, 1]}]
    return json.dumps(
        [{"type": "Feature", "geometry": one, "properties": properties} for one in shapes]
    ).encode()


def report(project, *lines):
    result = {"refused": list(lines)}
    return Job.objects.create(
        project=project, kind="import", queue="files", status=Status.DONE, result=result
    )


def lines_of(job):
    job.refresh_from_db()
    return job.result["refused"]


def test_another_sites_waiting_upload_goes_with_a_patient_who_has_moved(project, lead, south):
    image = add_image(project, patient="Zq-7", site="North")
    batch = upload(project, lead, {"Zq-7.csv": b"patient,age\nZq-7,61\n"}, site=south)
    default_storage.save(f"uploads/{batch.pk}/replaced.csv", ContentFile(b"Zq-7"))
    erase(image)
    assert not StoredFile.objects.filter(name__startswith="uploads/").exists()
    assert "Zq-7" not in str(list(project.batches.values()))


def test_an_outline_import_keeps_its_report_without_the_patients_lines(project, lead, as_user):
    gone, stays = (add_image(project, patient=name, name=f"{name}.png") for name in ("1", "2"))
    batch = upload(project, lead, {"1.geojson": outline(), "2.geojson": outline()})
    start_outline_import(batch=batch, choices=OutlineChoices(), actor=lead)
    run_jobs()
    client, url = as_user(lead), reverse("outlines-batch", args=[batch.pk])
    assert "1.png" in client.get(url).text
    erase(gone)
    page = client.get(url).text
    assert ("2.png" in page, "1.png" in page, "1.geojson" in page) == (True, False, False)
    assert url.replace("outlines/", "") in client.get(reverse("upload", args=[project.pk])).text
    assert stays.regions.count() == 1


@pytest.mark.parametrize(
    ("files", "kept"),
    [
        ({"other.geojson": outline()}, True),
        ({"other.geojson": outline(), "Zq-file.geojson": outline()}, False),
        ({"other.geojson": outline(), "unknown.geojson": outline()}, False),
        ({"other.geojson": outline(name="Like Zq-7")}, False),
    ],
)
def test_waiting_outlines_stay_if_they_all_lie_on_other_patients(project, lead, files, kept):
    image = add_image(project, patient="Zq-7", name="Zq-file.png")
    add_image(project, patient="P2", name="other.png")
    batch = upload(project, lead, files)
    erase(image)
    assert batch.uploads.exists() == kept


@pytest.mark.parametrize("name", ["1", "a", "Row", "image"])
def test_a_name_that_is_a_number_or_a_word_blanks_no_ordinary_sentence(project, name):
    image = add_image(project, patient=name, name=f"{name}.png")
    unrelated = [
        {"file": "x.png", "reason": "Row 1 already names this file.", "row": 1},
        {"file": f"IMG_{name}.png", "reason": "“1” is not a value of sex. Import the image first.", "row": 2},
        {"file": "", "reason": f"The project already holds this picture as IMG_{name}.png.", "row": 3},
    ]
    theirs = [
        {"file": f"Scans\\{name}.PNG", "reason": "“Smith” in “age” is not a number.", "row": 4},
        {"file": "y.png", "reason": f"The project already holds this picture as {name}.png.", "row": 5},
        {"file": "z.png", "reason": f"It cannot move from case C9 of patient {name}.", "row": 6},
    ]
    job = report(project, *unrelated, *theirs)
    erase(image)
    assert lines_of(job) == [
        *unrelated,
        {"file": ERASED, "reason": ERASED, "row": 4},
        {"file": "y.png", "reason": ERASED, "row": 5},
        {"file": "z.png", "reason": ERASED, "row": 6},
    ]


def test_lines_about_patients_with_similar_names_stay(project):
    image = add_image(project, patient="P1", case="biopsy-1", name="scan7.png")
    other = add_image(project, patient="P1-2", case="biopsy-1", name="P1-2.png")
    namesake = add_image(project, patient="P3", name="scan7.png")
    lines = [
        {"file": "P1-2.png", "reason": "It is in case biopsy-1 of patient P1-2."},
        {"file": "P1-2.xml", "reason": "No area.", "image": other.name, "image_id": other.pk},
        {"file": "scan7.xml", "reason": "No area.", "image": namesake.name, "image_id": namesake.pk},
    ]
    job = report(project, *lines, {"file": "P1_left.png", "reason": "Damaged."})
    erase(image)
    assert lines_of(job) == [*lines, {"file": ERASED, "reason": ERASED}]


def test_a_pseudonym_in_another_sites_report_is_that_sites_patient(project, lead, south):
    image = add_image(project, patient="P1", site="North")
    add_image(project, patient="P1", site="South")
    line = {"file": "P1_left.png", "reason": "Damaged."}
    theirs, pooled = report(project, line), report(project, line)
    project.batches.create(site=south, job=theirs, created_by=lead)
    erase(image)
    assert (lines_of(theirs), lines_of(pooled)[0]["file"]) == ([line], ERASED)


def test_a_pseudonym_from_before_a_merge_is_erased_too(project):
    image = add_image(project, patient="P1")
    project.cases.update(extra={"merged from": "Zq-old (South)"})
    job = report(project, {"file": "Zq-old_left.png", "reason": "Damaged."})
    erase(image)
    assert lines_of(job)[0]["file"] == ERASED
