from datetime import timedelta

import pytest
from django.utils import timezone

from oralsite.jobs import services
from oralsite.jobs.models import Job, Status


@pytest.fixture
def job(project):
    return services.enqueue("rehearsal", project=project, actor=None, ending="succeed")


def fall_silent():
    Job.objects.update(heartbeat_at=timezone.now() - services.LOST_AFTER - timedelta(seconds=1))
    services.reconcile()


def test_only_one_claim_wins(job):
    assert services.claim(job.pk).attempt == 1
    assert services.claim(job.pk) is None


def test_a_cancelled_job_is_never_claimed(job):
    services.cancel(job)
    assert services.claim(job.pk) is None
    assert Job.objects.get().status == Status.CANCELLED


def test_a_job_with_a_heartbeat_is_left_alone(job):
    services.claim(job.pk)
    services.reconcile()
    assert Job.objects.get().status == Status.RUNNING


def test_an_attempt_given_up_for_lost_can_no_longer_finish_the_job(job):
    lost = services.claim(job.pk)
    fall_silent()
    current = services.claim(job.pk)
    services.finish(lost, "stale")
    assert not services.beat(lost)
    services.finish(current, "fresh")
    assert Job.objects.get().result == "fresh"


def test_a_job_that_keeps_dying_fails_with_the_reason(job):
    for _ in range(services.MAX_ATTEMPTS):
        services.claim(job.pk)
        fall_silent()
    job.refresh_from_db()
    assert (job.status, job.error) == (Status.FAILED, "The job was interrupted 3 times.")
