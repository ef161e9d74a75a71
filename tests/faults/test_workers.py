from pathlib import Path

import pytest

from tests.faults.work import save, saved
from tests.processes import eventually

# Each fold is a job, and trains for a few seconds.
TRAIN_HERE_AND_QUEUE = """
from tests.classifier.cohort import queue, train
for start in (train, queue):
    start(project, recipe="finetune", trains="late", augmentation="none", protocol="kfold:2", epochs=2)
"""
SCORES = """SELECT fit.experiment_id, fit.fold, sample.image_id, score FROM classifier_prediction
    JOIN classifier_fit fit ON fit.id = fit_id JOIN classifier_sample sample ON sample.id = sample_id
    WHERE learner = 'model' ORDER BY 1, 2, 3"""


def rehearse(site, ending="linger", count=1):
    site.python(
        f"for _ in range({count}): enqueue('rehearsal', project=project, actor=None, ending={ending!r})"
    )


def at_work(site):
    return int(eventually(lambda: site.rows("SELECT message FROM jobs_job WHERE message <> ''"))[0][0])


def sockets_of(pid):
    return {
        str(target)
        for link in Path(f"/proc/{pid}/fd").iterdir()
        if (target := link.resolve().name).startswith("socket:")
    }


def test_a_worker_killed_mid_fold_is_replaced_and_two_workers_give_the_result_of_one(site):
    site.python(TRAIN_HERE_AND_QUEUE)
    alone = site.spawn("worker")
    [[victim]] = eventually(
        lambda: site.rows(
            "SELECT id FROM jobs_job WHERE status = 'running' AND message <> '' AND payload ? 'trainings'"
        )
    )
    site.kill(alone)
    workers = [site.spawn("worker", "--queue", "training") for _ in range(2)]
    eventually(
        lambda: site.rows(f"SELECT 1 FROM jobs_job WHERE id = {victim} AND interruptions = 1"), seconds=30
    )
    assert site.settled() == {"done"}
    assert site.rows("SELECT id, attempt FROM jobs_job WHERE interruptions > 0") == [(victim, 2)]
    assert len(site.rows(f"SELECT DISTINCT worker FROM jobs_job WHERE id >= {victim}")) == 2
    # They ran several jobs in a row, and never loaded torch, let alone CUDA.
    assert not any("libtorch" in Path(f"/proc/{worker.pid}/maps").read_text() for worker in workers)

    first, second = ([row[1:] for row in site.rows(SCORES) if row[0] == experiment] for experiment in (1, 2))
    assert len(first) == 8
    assert second == [pytest.approx(row, abs=1e-6) for row in first]


def test_of_two_workers_racing_for_each_job_one_runs_it(site):
    workers = [site.spawn("worker") for _ in range(2)]
    eventually(lambda: len(site.rows("SELECT 1 FROM jobs_worker")) == 2)
    site.python(
        "from oralsite.jobs.rq_bridge import *\n"
        "for _ in range(4):\n"
        "    job = enqueue('rehearsal', project=project, actor=None, ending='succeed')\n"
        "    django_rq.get_queue('files').enqueue('oralsite.jobs.supervisor.supervise', job.pk, "
        "job_timeout=-1)"
    )
    assert site.settled() == {"done"}
    assert site.rows("SELECT attempt FROM jobs_job") == [(1,)] * 4

    # A job shares no connection with its parent, and outlasts the queue's own time limit.
    rehearse(site)
    child = sockets_of(at_work(site))
    assert child
    assert not any(child & sockets_of(worker.pid) for worker in workers)
    assert site.settled() == {"done"}


def test_training_does_not_hold_up_the_files_queue(site):
    site.spawn("worker")
    rehearse(site, "hang")
    at_work(site)
    site.python(
        "from annotations.services.exporting.exports import *\n"
        "start_export(project=project, parts=['csv'], site=None, actor=User.objects.get())"
    )
    eventually(lambda: site.rows("SELECT status FROM jobs_job ORDER BY id") == [("running",), ("done",)])


def test_redis_restarted_empty_loses_no_job(site, redis):
    site.serve()
    site.spawn("worker")
    rehearse(site, count=2)
    at_work(site)
    redis.crash()
    region, answer = save(site)
    rehearse(site, "succeed")
    redis.start()
    assert site.settled() == {"done"}
    assert site.rows("SELECT attempt FROM jobs_job") == [(1,)] * 3
    assert (answer.status_code, saved(site)) == (200, {region})


def test_a_postgres_crash_loses_no_acknowledged_save_and_no_job(site, postgres):
    site.serve()
    site.spawn("worker")
    rehearse(site)
    at_work(site)
    before, _ = save(site)
    postgres.crash()
    try:
        _, refused = save(site)
    finally:
        postgres.start()
    assert (refused.status_code, "was not saved" in refused.json()["detail"]) == (503, True)
    after, _ = save(site)
    assert saved(site) == {before, after}
    assert site.settled() == {"done"}
    [[log]] = site.rows("SELECT log FROM jobs_job")
    assert log.count("done") == 1
