import pytest

from oralsite.jobs import services
from oralsite.jobs.models import Job, Status
from oralsite.refusal import Refusal


@pytest.fixture
def whole(project):
    whole = services.enqueue_whole("rehearsal", project=project, actor=None)
    for share in (0.2, 0.3, 0.4):
        services.enqueue_part("rehearsal", parent=whole, share=share)
    return whole


def states():
    return " ".join(Job.objects.values_list("status", flat=True))


def take(whole, index):
    return services.claim(whole.parts.all()[index].pk)


def test_a_job_runs_when_its_last_part_is_done(whole):
    assert services.claim(whole.pk) is None
    for index in range(3):
        assert states().startswith("delegated")
        services.finish(take(whole, index), None)
    assert services.claim(whole.pk).progress == pytest.approx(0.9)


def test_its_progress_weighs_that_of_its_parts(whole):
    services.finish(take(whole, 0), None)
    services.report_progress(take(whole, 2), 0.5, "Fold 3")
    whole.refresh_from_db()
    assert (whole.progress, whole.message) == (pytest.approx(0.4), "Fold 3")
    assert whole.time_left is not None


def test_waiting_behind_other_jobs_does_not_add_to_the_time_left(whole, clock):
    first = take(whole, 0)
    clock.advance(minutes=2)
    services.finish(first, None)
    whole.refresh_from_db()
    before = whole.time_left.total_seconds()
    clock.advance(hours=3)
    assert whole.time_left.total_seconds() == before == pytest.approx(120 * (1 / first.share - 1), rel=0.02)


def test_a_failed_part_stops_the_others_and_gives_its_reason(whole):
    first, second = take(whole, 0), take(whole, 1)
    services.fail(first, "No weights.")
    assert states() == "delegated failed running cancelled"
    assert not services.beat(second)
    services.confirm_cancelled(second)
    whole.refresh_from_db()
    assert (whole.status, whole.error) == (Status.FAILED, "No weights.")


def test_resuming_keeps_the_finished_parts(whole):
    services.finish(take(whole, 0), None)
    services.cancel(whole)
    assert states() == "cancelled done cancelled cancelled"
    services.resume(whole)
    assert states() == "delegated done queued queued"
    with pytest.raises(Refusal):
        services.resume(whole)


def test_cancelling_and_resuming_reach_the_parts_of_parts(project):
    search = services.claim(services.enqueue("rehearsal", project=project, actor=None).pk)
    experiment = services.enqueue_whole("rehearsal", project=project, actor=None, parent=search)
    services.enqueue_part("rehearsal", parent=experiment, share=1)
    services.await_parts(search)
    services.cancel(search)
    assert states() == "cancelled cancelled cancelled"
    services.resume(search)
    services.finish(take(experiment, 0), None)
    services.finish(services.claim(experiment.pk), None)
    assert states() == "queued done done"


def test_a_part_that_ended_without_telling_is_noticed(whole):
    whole.parts.update(status=Status.DONE)
    services.reconcile()
    assert states() == "queued done done done"
