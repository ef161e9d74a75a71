import os
from pathlib import Path

import pytest
from django.utils import timezone

from oralsite.jobs import services
from oralsite.jobs.models import Job, Status
from oralsite.jobs.supervisor import supervise
from tests.processes import eventually, job_taker

pytestmark = pytest.mark.django_db(transaction=True)


def queue(project, ending):
    return services.enqueue("rehearsal", project=project, actor=None, ending=ending)


def reached(job, status):
    return eventually(lambda: Job.objects.filter(pk=job.pk, status=status).first())


def working_pid(job):
    return eventually(lambda: Job.objects.get(pk=job.pk).message)


def is_alive(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().split()[2] != "Z"


def test_each_job_gets_a_fresh_process_and_a_crash_ends_only_its_own(project):
    first, crash, second = (queue(project, ending) for ending in ("succeed", "crash", "succeed"))
    with job_taker() as taker:
        pids = {reached(job, Status.DONE).result["pid"] for job in (first, second)}
        assert "stopped unexpectedly" in reached(crash, Status.FAILED).error
    assert len(pids - {taker.pid}) == 2


def test_a_refusal_becomes_the_jobs_error(project):
    job = queue(project, "refuse")
    supervise(job.pk)
    assert reached(job, Status.FAILED).error == "Too few patients."


def test_every_thread_of_a_job_gives_way_to_the_site(project, monkeypatch):
    monkeypatch.setenv("TEST_JOB_NICENESS", "1")
    job = queue(project, "priorities")
    supervise(job.pk)
    assert set(reached(job, Status.DONE).result) == {min(os.nice(0) + 1, 19)}


def test_cancelling_stops_the_work(project):
    job = queue(project, "hang")
    with job_taker():
        pid = working_pid(job)
        services.cancel(job)
        reached(job, Status.CANCELLED)
        assert not is_alive(pid)


def test_work_dies_with_its_supervisor_and_is_taken_up_again(project):
    job = queue(project, "hang")
    with job_taker():
        pid = working_pid(job)
    eventually(lambda: not is_alive(pid))

    Job.objects.update(heartbeat_at=timezone.now() - services.LOST_AFTER)
    with job_taker():
        assert reached(job, Status.DONE).attempt == 2


def queue_parts(project, *endings):
    whole = services.enqueue_whole("rehearsal", project=project, actor=None)
    return whole, [services.enqueue_part("rehearsal", parent=whole, share=0.2, ending=one) for one in endings]


def statuses(jobs):
    return [Job.objects.get(pk=job.pk).status for job in jobs]


def test_a_parts_process_goes_on_to_the_parts_that_wait_and_a_crash_is_blamed_on_the_right_one(project):
    whole, parts = queue_parts(project, "succeed", "succeed", "succeed", "crash", "succeed")
    _, [of_another] = queue_parts(project, "succeed")
    by_another_worker = services.claim(parts[1].pk)
    supervise(parts[0].pk)
    assert statuses([*parts, of_another]) == ["done", "running", "done", "failed", "cancelled", "queued"]
    assert reached(parts[0], Status.DONE).result == reached(parts[2], Status.DONE).result
    services.confirm_cancelled(by_another_worker)
    assert "stopped unexpectedly" in reached(whole, Status.FAILED).error


def test_cancelling_stops_a_part_that_took_over_a_process(project):
    whole, parts = queue_parts(project, "succeed", "hang", "succeed")
    with job_taker():
        pid = working_pid(parts[1])
        services.cancel(whole)
        reached(whole, Status.CANCELLED)
        assert not is_alive(pid)
    assert statuses(parts) == ["done", "cancelled", "cancelled"]
    assert reached(parts[0], Status.DONE).result == {"pid": int(pid)}
