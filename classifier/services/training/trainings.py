"""The job that carries out some of an experiment's trainings. It loads torch, in a process of its own."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from classifier import storage
from classifier.engine.bags import Bag
from classifier.engine.cost import measure
from classifier.engine.recipes import load_model, trainer_for
from classifier.engine.training import BaseTrainer, Keep, Outcome, Point, Task, Watcher
from classifier.models import Experiment, Learner, Sample
from classifier.plans.splitting.trainings import Training
from classifier.services.datasets.examples import TrainingData, slides_in
from classifier.services.features.bags import SlideBags
from classifier.services.features.embedding_jobs import queue_embedding
from classifier.services.training.fits import finished_trainings, save_fit
from oralsite.jobs.models import Job
from oralsite.progress import Progress

SECONDS_BETWEEN_CURVES = 1


def run_trainings(job: Job, progress: Progress) -> None:
    experiment = Experiment.objects.get(job=job.parent_id)
    plan, done = experiment.plan, finished_trainings(experiment, Learner.MODEL)
    remaining = [one for pair in job.payload["trainings"] if (one := Training(*pair)) not in done]
    if not remaining:
        return
    data = TrainingData(experiment.dataset)
    queue_embedding(job, plan, slides_in(data.samples))
    storage.trim_cache(job)
    tasks = data.tasks(plan, experiment.split, remaining)
    curves = LiveCurves(experiment, tasks)
    trainer = trainer_of(experiment, data)
    for outcome in trainer.train(list(tasks), Watcher(progress, curves.report)):
        curves.save(outcome.task, outcome.curve)
        save_fit(job, experiment, data, Learner.MODEL, tasks[outcome.task], outcome, _facts(trainer, outcome))


def trainer_of(experiment: Experiment, data: TrainingData) -> BaseTrainer:
    plan, folders = experiment.plan, storage.folders(experiment.project_id)
    if not plan.of_slides:
        return trainer_for(plan, data.examples, folders)
    stored = SlideBags(experiment.project_id, plan)
    bags = [stored.of(image, tiling) for image, tiling in slides_in(data.samples)]
    trainer = trainer_for(plan, replace(data.examples, bags=bags), folders)
    trainer.facts |= stored.facts | {"slides": _counted(data.samples, bags)}
    return trainer


def _counted(slides: Sequence[Sample], bags: Sequence[Bag]) -> dict[str, int]:
    """Recorded for reports, since features can be deleted and patients erased."""
    damaged = [(slide.tiles or 0) - bag.count for slide, bag in zip(slides, bags, strict=True)]
    return {
        "count": len(slides),
        "without_scale": sum(not slide.image.microns_per_pixel for slide in slides),
        "with_damage": sum(map(bool, damaged)),
        "tiles": sum(bag.count for bag in bags),
        "damaged_tiles": sum(damaged),
    }


def _facts(trainer: BaseTrainer, outcome: Outcome) -> dict[str, object]:
    if outcome.task.keep is not Keep.FINAL:
        return trainer.facts
    model = load_model(trainer.plan, outcome.weights, trainer.folders.weights)
    return {**trainer.facts, "cost": asdict(measure(trainer.plan, model))}


class LiveCurves:
    def __init__(self, experiment: Experiment, tasks: Mapping[Task, Training]) -> None:
        self.experiment, self.tasks = experiment, tasks
        self.saved_at: dict[Task, float] = defaultdict(float)

    def report(self, task: Task, points: Sequence[Point]) -> None:
        # Many folds train side by side, and together they must not keep the database busy.
        if time.monotonic() - self.saved_at[task] >= max(SECONDS_BETWEEN_CURVES, len(self.saved_at) / 10):
            self.save(task, points)

    def save(self, task: Task, points: Sequence[Point]) -> None:
        fold, realisation = self.tasks[task]
        if points and realisation == 1:
            self.experiment.curves.update_or_create(fold=fold or 0, defaults={"points": list(points)})
            self.saved_at[task] = time.monotonic()
