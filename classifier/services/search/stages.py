"""The search's own job. Each time that it runs, it queues what the finished trials call for next."""

from django.db import transaction

from classifier.models import Search
from classifier.plans.search.stages import CHOOSING, SearchState, Series, Stage
from classifier.plans.search.time import Workload
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.search.finalists import adopt_evaluation, create_finalist
from oralsite.jobs.models import Job
from oralsite.jobs.services import Delegated, enqueue_part, require_running
from oralsite.progress import Progress

TRIALS_SHARE = 0.97  # of a search's work; the rest is the test on locked patients


def advance_search(job: Job, progress: Progress) -> None:
    search = Search.objects.get(job=job)
    with transaction.atomic():
        require_running(job)
        # An attempt may have died between queueing parts and saying so.
        waiting = job.parts.active().exists() or _queue_next(job, search)
    if waiting:
        raise Delegated
    for finalist in search.finalists.all():
        adopt_evaluation(finalist)


def _queue_next(job: Job, search: Search) -> bool:
    state, samples = search.state(), search.dataset.samples
    workload = Workload(
        search.design,
        samples.filter(locked=False).count(),
        search.split.fold_count,
        search.training_patients,
    )
    for stage in CHOOSING:
        if not state.is_complete(stage):
            _queue_trials(job, state, workload, state.series(stage), TRIALS_SHARE * workload.share_of(stage))
            return True
    if not search.finalists.exists():
        finals = state.series(Stage.FINAL)
        for series in finals:
            share = TRIALS_SHARE * workload.share_of(Stage.FINAL) / len(finals)
            finalist = create_finalist(search, series.candidate, share)
            _queue_trials(finalist.job, state, workload, [series], TRIALS_SHARE, kind="search-final")
        curve = state.series(Stage.CURVE)
        _queue_trials(job, state, workload, curve, TRIALS_SHARE * workload.share_of(Stage.CURVE))
        return True
    untested = list(search.finalists.exclude(evaluations__job__parent=job).order_by("pk"))
    for finalist in untested:
        evaluate_locked(finalist, search.created_by, job, (1 - TRIALS_SHARE) / len(untested))
    return bool(untested)


def _queue_trials(
    parent: Job,
    state: SearchState,
    workload: Workload,
    each: list[Series],
    share: float,
    kind: str = "search-trials",
) -> None:
    for part, of_stage in workload.split_into_jobs(state, each):
        trials = [[one.stage, one.candidate.key, one.patients, numbers] for one, numbers in part.items()]
        enqueue_part(kind, parent=parent, share=share * of_stage, trials=trials)
