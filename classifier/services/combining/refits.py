"""Train a part again without some of a combination's folds, and score those. Most recipes load torch."""

from collections.abc import Mapping
from dataclasses import replace

from annotations.services.records.shared_pictures import linked_patients
from classifier import storage
from classifier.engine.stacking.nesting import held_out_sets
from classifier.engine.training import Keep, Watcher
from classifier.models import Experiment, Unit
from classifier.plans.splitting.protocols import KFold
from classifier.plans.splitting.trainings import Training
from classifier.services.datasets.examples import TrainingData
from classifier.services.evaluation.sample_scores import scores_by_unit
from classifier.services.training.fits import calibration_for
from classifier.services.training.trainings import trainer_of
from oralsite.jobs.models import Job
from oralsite.linking import with_linked
from oralsite.progress import Progress


def refit_scores(
    job: Job, experiment: Experiment, folds: Mapping[int, set[int]], progress: Progress
) -> dict[frozenset[int], dict[int, float]]:
    """`folds` holds patients. By the folds that a refit left out, its score for each of their cases.

    One realisation is trained, as for the final refit that will score new cases.
    """
    data, links = TrainingData(experiment.dataset), linked_patients(experiment.project)
    plan, found = experiment.plan.with_options(protocol=KFold(len(folds))), {}
    tasks = {}
    for number, held_out in enumerate(held_out_sets(sorted(folds)), start=1):
        found[held_out] = dict[int, float]()
        absent = with_linked((patient for fold in held_out for patient in folds[fold]), links)
        if tested := absent & data.cohort.patients:
            # It refuses if no patient of some class is left to learn from.
            data.cohort.folds([tested], plan.protocol)
            tasks[replace(data.task(plan, tested, Training(number, 1)), keep=Keep.NOTHING)] = held_out
    storage.trim_cache(job)
    for outcome in trainer_of(experiment, data).train(list(tasks), Watcher(progress)):
        calibration = calibration_for(experiment, data, outcome)
        scores = experiment.dataset.scores(calibration(outcome.test) if calibration else outcome.test)
        samples = [data.samples[row] for row in outcome.task.test]
        by_case = scores_by_unit(experiment.dataset, plan.aggregation, samples, scores.tolist(), Unit.CASE)
        found[tasks[outcome.task]] = by_case  # type: ignore[assignment]
    return found
