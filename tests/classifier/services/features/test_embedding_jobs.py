import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.files.storage import default_storage

from annotations.services.records.erasure import erase_patient
from annotations.storage import forget_local_copy
from classifier.models import Encoder, QueuedSlide, SlideFeatures
from classifier.services.features import bags, embedding_jobs
from classifier.services.features.embedding_jobs import queue_embedding
from classifier.services.features.estimates import estimate_embedding
from classifier.services.features.stored import StoredSlide
from oralsite.files.models import DERIVED, StoredFile
from oralsite.jobs.models import Status
from oralsite.jobs.perform import perform
from oralsite.jobs.services import Delegated, await_parts, cancel, claim, confirm_cancelled, enqueue, resume
from oralsite.refusal import Refusal
from tests.classifier.services.features.tilings import tiling_at
from tests.classifier.slides import TISSUE, add_slides


@pytest.fixture
def slides(project):
    """Of 1, 2 and 6 tiles."""
    return [
        (image, tiling_at(TISSUE[:count]))
        for image, count in zip(add_slides(project, 3), (1, 2, 6), strict=True)
    ]


def start(project, plan, slides):
    job = claim(enqueue("run", project=project, actor=None).pk)
    try:
        queue_embedding(job, plan, iter(slides))
    except Delegated:
        await_parts(job)
    return job


def run_parts(job):
    for part in job.parts.filter(status=Status.QUEUED):
        if claimed := claim(part.pk):
            perform(claimed)
    job.refresh_from_db()


def test_small_slides_share_a_part_and_their_job_waits_for_all(project, plan, slides, monkeypatch):
    monkeypatch.setattr(embedding_jobs, "_tiles_of_a_part", lambda estimate: 3)
    job = start(project, plan, slides)
    large, small = job.parts.all()
    assert [[one.tiles for one in part.queued_slides.order_by("pk")] for part in (large, small)] == [
        [6],
        [1, 2],
    ]
    assert large.share == pytest.approx(2 * small.share)
    perform(claim(large.pk))
    job.refresh_from_db()
    assert (job.status, job.progress) == (Status.DELEGATED, pytest.approx(large.share))
    said = []
    embedding_jobs.embed_slides(claim(small.pk), lambda share, message: said.append((share, message)))
    assert said[-1] == (1, "Embedding tile 9 of 9")
    assert not QueuedSlide.objects.exists()


def test_a_second_job_has_no_parts_and_loads_no_network_unless_the_files_are_gone(
    project, plan, slides, monkeypatch, embedded
):
    run_parts(first := start(project, plan, slides))
    assert first.status == Status.QUEUED
    with monkeypatch.context() as patch:
        patch.delattr(bags, "load_frozen_network")
        assert not start(project, plan, slides).parts.exists()
    shutil.rmtree(default_storage.path(SlideFeatures.folder_of(slides[1][0])))
    embedded.clear()
    run_parts(start(project, plan, slides))
    assert embedded == TISSUE[:2]


def test_a_resumed_job_embeds_what_was_left(project, plan, slides, monkeypatch, embedded):
    job, write = start(project, plan, slides), StoredSlide.write

    def fail_at_the_second(self, block):
        if self.row.image == slides[1][0]:
            raise Refusal("No more")
        write(self, block)

    with monkeypatch.context() as patch:
        patch.setattr(StoredSlide, "write", fail_at_the_second)
        run_parts(job)
    assert (job.status, job.error) == (Status.FAILED, "No more")
    embedded.clear()
    resume(job)
    run_parts(job)
    assert job.status == Status.QUEUED
    assert sorted(embedded) == sorted(TISSUE[:2] + TISSUE[:6])


def test_a_job_cancelled_in_mid_slide_leaves_its_blocks_to_the_next(
    project, plan, slides, monkeypatch, embedded
):
    job, write = start(project, plan, slides[2:]), StoredSlide.write
    part = claim(job.parts.get().pk)

    def write_and_be_stopped(self, block):
        write(self, block)
        cancel(job)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(StoredSlide, "write", write_and_be_stopped)
        embedding_jobs.embed_slides(part, lambda share, message: None)
    confirm_cancelled(part)
    job.refresh_from_db()
    assert job.status == Status.CANCELLED
    assert estimate_embedding(project, plan, slides[2:]).stored_tiles == 4
    embedded.clear()
    run_parts(start(project, plan, slides[2:]))
    assert embedded == [(1, 3), (2, 3)]


def test_a_lost_slide_or_an_erased_patient_holds_up_no_other(project, plan, slides):
    job, (kept, lost, erased) = start(project, plan, slides), (image for image, _ in slides)
    Path(default_storage.path(lost.pyramid)).write_bytes(b"not a picture")
    forget_local_copy(lost)
    erase_patient(patient=erased.case.patient, typed="P2", actor=None)
    run_parts(job)
    assert job.status == Status.QUEUED
    assert [one.image for one in SlideFeatures.objects.all()] == [kept]


def test_an_estimate_counts_what_is_stored_and_goes_by_the_measured_rate(project, plan, slides):
    before = estimate_embedding(project, plan, slides)
    assert (before.slides, before.tiles, before.stored_tiles, before.measured) == (3, 9, 0, False)
    assert "not been timed" in " ".join(before.sentences())
    run_parts(start(project, plan, slides[2:]))
    encoder = Encoder.objects.get()
    assert (encoder.width, encoder.timed_tiles) == (before.width, pytest.approx(6, abs=0.01))
    Encoder.objects.update(timed_seconds=1200)
    after = estimate_embedding(project, plan, slides)
    assert after.sentences() == [
        "3 slides give 9 tiles of tissue.",
        "6 of them are embedded already.",
        "Embedding will take about 10 minutes, at the speed of earlier jobs here.",
        "The new features need about 3.0\xa0KB of disk.",
    ]
    on_disk = sum(StoredFile.objects.filter(DERIVED).values_list("size", flat=True))
    assert 1 <= on_disk / (before.new_bytes - after.new_bytes) < 1.3
    assert estimate_embedding(project, plan, slides[2:]).seconds == 0


def test_a_disk_without_room_is_refused_beforehand(project, plan, slides, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=32 * 2**20 + 5000))
    estimate_embedding(project, plan, slides[:2]).require_room()
    with pytest.raises(Refusal, match=r"need about 9\.1\sKB"):
        start(project, plan, slides)
