"""A frozen dataset as the engine sees it: rows of pixels and labels, and tasks on whole patients."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from annotations.imaging.picture import UnreadableTile
from annotations.models import Image
from annotations.storage import picture_of, pyramid_version
from classifier.engine.arrays import Pixels
from classifier.engine.training import Examples, Keep, Rows, Source, Task
from classifier.models import Dataset, Sample, Split
from classifier.plans.recipes import Plan
from classifier.plans.splitting.trainings import Training, seed_of, train_and_tune
from classifier.plans.tiling import Tiling
from classifier.plans.windows import Window
from classifier.services.datasets.splits import cohort_of

Read = Callable[[], Pixels]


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


def slides_in(samples: Iterable[Sample]) -> Iterator[tuple[Image, Tiling]]:
    return ((one.image, tiling) for one in samples if (tiling := one.tiling))


def sources_of(sample: Sample, size: int) -> list[Source]:
    """Its pixels. For a whole slide, those of a handful of its tiles."""
    if (tiling := sample.tiling) is None:
        return [source_of(sample, size)]
    tiles = [source_of(sample, size, window) for window in tiling.handful]
    reads = first_readable([one.read for one in tiles])
    return [replace(one, read=read) for one, read in zip(tiles, reads, strict=True)]


def source_of(sample: Sample, size: int, window: Window | None = None) -> Source:
    window = window or sample.window
    box = f"{window.x}-{window.y}-{window.width}x{window.height}"
    return Source(
        f"{sample.image.sha256}/{box}-at-{size}-p{pyramid_version(sample.image)}",
        partial(_read, sample.image, window, size),
    )


def first_readable(reads: Sequence[Read]) -> list[Read]:
    """A damaged tile gives way to the next, so that it does not cost a slide its score."""

    def read_from(first: int) -> Pixels:
        for read in [*reads[first:], *reads[:first]][:-1]:
            with suppress(UnreadableTile):
                return read()
        return reads[first - 1]()

    return [partial(read_from, first) for first in range(len(reads))]


def _read(image: Image, window: Window, size: int) -> Pixels:
    return picture_of(image).read(window.x, window.y, window.width, window.height, (size, size))
