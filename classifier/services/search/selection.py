"""The job that trains some realisations of a finalist, and keeps the best. It loads torch."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction

from classifier import storage
from classifier.engine.cost import measure
from classifier.engine.recipes import load_model, trainer_for
from classifier.engine.training import Outcome
from classifier.models import Experiment, Learner, Sample, Search, Trial
from classifier.plans.splitting.trainings import Training, seed_of
from classifier.services.datasets.examples import TrainingData, source_of
from classifier.services.search.confusion import scored_trial
from classifier.services.search.trials import remaining_trials, watcher_of
from classifier.services.training.fits import save_fit
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress

FINAL = Training(None, 1)


def run_selection(job: Job, progress: Progress) -> None:
    search = Search.objects.get(finalists__job=job.parent_id)
    finalist = search.finalists.get(job=job.parent_id)
    for series, realisations in remaining_trials(job, search).items():
        plan, data = finalist.plan, TrainingData(finalist.dataset)
        # The same patients train and tune each time, so that only the initial weights differ.
        task = data.task(plan, frozenset(), FINAL)
        tasks = {replace(task, seed=seed_of(plan.seed, number)): number for number in realisations}
        folders = storage.folders(search.project_id)
        trainer = trainer_for(plan, data.examples, folders)
        trials: list[Trial] = []
        for outcome in trainer.train(list(tasks), watcher_of(series, progress)):
            if search.design.select_on_test:
                samples, scores = _on_locked(finalist, outcome)
            else:
                samples, scores = [data.samples[row] for row in task.tune], outcome.tune[:, 1].tolist()
            trial = scored_trial(search, series, tasks[outcome.task], samples, scores)
            if all(trial.selection_key > other.selection_key for other in trials):
                best = outcome
            trials.append(trial)
        cost = measure(plan, load_model(plan, best.weights, folders.weights))
        facts = {**trainer.facts, "cost": asdict(cost), "chosen_realisation": tasks[best.task]}
        _save(job, finalist, data, trials, best, facts)


def _on_locked(finalist: Experiment, outcome: Outcome) -> tuple[list[Sample], list[float]]:
    """The paper's way, and the only one in which a stage sees the locked patients."""
    dataset = finalist.dataset
    samples = list(dataset.samples.filter(locked=True).select_related("image"))
    model = load_model(finalist.plan, outcome.weights, storage.folders(finalist.project_id).weights)
    return samples, model.probabilities(source_of(one, dataset.size).read() for one in samples)[:, 1].tolist()


@transaction.atomic
def _save(
    job: Job,
    finalist: Experiment,
    data: TrainingData,
    trials: Sequence[Trial],
    best: Outcome,
    facts: Mapping[str, object],
) -> None:
    """Trials and weights together, so that the final fit is always that of the best trial so far."""
    require_running(job)
    # Other workers may hold other realisations of this finalist.
    Experiment.objects.select_for_update().get(pk=finalist.pk)
    earlier = list(trials[0].search.trials.of(trials[0].series))
    Trial.objects.bulk_create(trials)
    if any(other.selection_key > max(trial.selection_key for trial in trials) for other in earlier):
        return
    for beaten in finalist.fits.filter(learner=Learner.MODEL):
        transaction.on_commit(partial(default_storage.delete, beaten.weights))
        beaten.delete()
    fit = save_fit(job, finalist, data, Learner.MODEL, FINAL, best, facts)
    # Every unlocked patient had a say in the design, so none of them can ever count as held out.
    fit.tuning_patients.add(*data.cohort.patients)
    finalist.curves.update_or_create(fold=0, defaults={"points": list(best.curve)})
