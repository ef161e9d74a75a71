"""The job that carries out some of a search's trials. It loads torch, in a process of its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from django.utils.translation import gettext as _

from classifier import storage
from classifier.engine.arrays import Features
from classifier.engine.colour import colour_features
from classifier.engine.linear.regression import probe_outcome
from classifier.engine.recipes import trainer_for
from classifier.engine.training import Keep, Outcome, Task, Watcher
from classifier.models import Search, Trial
from classifier.plans.search.design import Candidate
from classifier.plans.search.stages import Series, Stage
from classifier.plans.splitting.trainings import Training, seed_of
from classifier.services.datasets.examples import TrainingData
from classifier.services.search.confusion import scored_trial
from classifier.services.search.titles import STAGE_TITLES, title_of
from oralsite.jobs.models import Job
from oralsite.progress import Progress, part_of


def run_trials(job: Job, progress: Progress) -> None:
    search = Search.objects.get(job=job.parent_id)
    remaining = remaining_trials(job, search)
    if not remaining:
        return
    # All trials of one job have one size.
    runner = TrialRunner(search, next(iter(remaining)).candidate.size)
    for index, (series, realisations) in enumerate(remaining.items()):
        its_progress = part_of(progress, index / len(remaining), (index + 1) / len(remaining))
        for trial in runner.trials(series, realisations, its_progress):
            # A job that was given up for lost may have got there first.
            Trial.objects.bulk_create([trial], ignore_conflicts=True)


def remaining_trials(job: Job, search: Search) -> dict[Series, list[int]]:
    remaining = {}
    for stage, key, patients, realisations in job.payload["trials"]:
        series = Series(Stage(stage), Candidate.from_key(key), patients)
        done = search.trials.of(series).values_list("realisation", flat=True)
        if numbers := sorted(set(realisations) - set(done)):
            remaining[series] = numbers
    return remaining


def watcher_of(series: Series, progress: Progress) -> Watcher:
    names = {"stage": STAGE_TITLES[series.stage], "model": title_of(series.candidate)}
    return Watcher(lambda share, message: progress(share, _("%(stage)s: %(model)s") % names))


class TrialRunner:
    """One dataset, and what its trials have in common."""

    def __init__(self, search: Search, size: int) -> None:
        self.search, self.data = search, TrainingData(search.dataset_of(size))
        self.folds = search.split.test_patients()

    def trials(self, series: Series, realisations: Sequence[int], progress: Progress) -> Iterator[Trial]:
        """Each as soon as all its folds are known."""
        tested = {number: self._test_patients(series, number) for number in realisations}
        tasks = {
            self._task(series, fold_patients, Training(fold, number)): number
            for number in realisations
            for fold, fold_patients in enumerate(tested[number], start=1)
        }
        known: dict[int, list[Outcome]] = defaultdict(list)
        for outcome in self._outcomes(series, list(tasks), progress):
            number = tasks[outcome.task]
            known[number].append(outcome)
            if len(known[number]) == len(tested[number]):
                folds = known.pop(number)
                samples = [self.data.samples[row] for one in folds for row in one.task.test]
                scores = [float(score) for one in folds for score in one.test[:, 1]]
                yield scored_trial(self.search, series, number, samples, scores)

    def _test_patients(self, series: Series, realisation: int) -> list[frozenset[int]]:
        if series.stage is not Stage.FIRST:
            return self.folds
        design, cohort = self.search.design, self.data.cohort
        seed = seed_of(design.plan.seed, realisation)
        return [cohort.take(cohort.testable, design.first_test_share / 100, seed)]

    def _task(self, series: Series, tested: frozenset[int], training: Training) -> Task:
        plan, cohort = self.search.design.plan_of(series.candidate), self.data.cohort
        learners = cohort.apart_from(tested, plan.protocol)
        if series.patients:
            seed = seed_of(plan.seed, training.realisation, training.fold, series.patients)
            learners = cohort.take(learners, series.patients / len(learners), seed)
        task = self.data.task(plan, cohort.patients - learners, training)
        return replace(task, test=self.data.rows_of(tested), keep=Keep.NOTHING)

    def _outcomes(self, series: Series, tasks: list[Task], progress: Progress) -> Iterator[Outcome]:
        examples = self.data.examples
        if series.candidate.is_colour:
            return (probe_outcome(task, self._colours, examples.labels) for task in tasks)
        plan = self.search.design.plan_of(series.candidate)
        trainer = trainer_for(plan, examples, storage.folders(self.search.project_id))
        return trainer.train(tasks, watcher_of(series, progress))

    @cached_property
    def _colours(self) -> Features:
        return colour_features(source.read() for source in self.data.examples.sources)
