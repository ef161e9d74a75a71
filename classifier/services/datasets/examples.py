"""A frozen dataset as the engine sees it: rows of pixels and labels, and tasks on whole patients."""

from collections.abc import Collection
from functools import partial

import numpy as np

from annotations.storage import picture_of, pyramid_version
from classifier.engine.arrays import Pixels
from classifier.engine.training import Examples, Keep, Rows, Source, Task
from classifier.models import Dataset, Sample, Split
from classifier.plans.recipes import Plan
from classifier.plans.trainings import Training, seed_of, train_and_tune
from classifier.services.datasets.splits import cohort_of


class TrainingData:
    """Locked patients are not in it, so no task can reach them."""

    def __init__(self, dataset: Dataset) -> None:
        unlocked = dataset.samples.filter(locked=False)
        self.samples = list(unlocked.select_related("image", "case__patient__site"))
        self.cohort = cohort_of(self.samples, dataset.positive, graded=bool(dataset.grades))
        self.positive = np.array([sample.label in dataset.positive for sample in self.samples], dtype=np.intp)
        self.patients = np.array([sample.case.patient_id for sample in self.samples])
        self.examples = Examples(
            [source_of(sample, dataset.size) for sample in self.samples],
            np.array([dataset.class_of(sample.label) for sample in self.samples], dtype=np.intp),
            np.array([sample.person for sample in self.samples]),
            len(dataset.positive_classes),
            dataset.positive_classes,
        )

    def tasks(self, plan: Plan, split: Split, trainings: Collection[Training]) -> dict[Task, Training]:
        tested = split.test_patients()
        return {self.task(plan, tested[t.fold - 1] if t.fold else frozenset(), t): t for t in trainings}

    def task(self, plan: Plan, tested: frozenset[int], training: Training) -> Task:
        train, tune = train_and_tune(plan, self.cohort, tested, training)
        keep = (
            Keep.FINAL if training.fold is None else Keep.FOLD if training.realisation == 1 else Keep.NOTHING
        )
        seed = seed_of(plan.seed, training.realisation)
        return Task(self.rows_of(train), self.rows_of(tune), self.rows_of(tested), seed, keep)

    def rows_of(self, patients: Collection[int]) -> Rows:
        return np.flatnonzero(np.isin(self.patients, list(patients)))

    def patients_in(self, rows: Rows) -> set[int]:
        return set(self.patients[rows].tolist())


def source_of(sample: Sample, size: int) -> Source:
    box = f"{sample.x}-{sample.y}-{sample.width}x{sample.height}"
    return Source(
        f"{sample.image.sha256}/{box}-at-{size}-p{pyramid_version(sample.image)}",
        partial(_read, sample, size),
    )


def _read(sample: Sample, size: int) -> Pixels:
    return picture_of(sample.image).read(sample.x, sample.y, sample.width, sample.height, (size, size))
