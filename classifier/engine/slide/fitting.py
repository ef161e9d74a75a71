"""Multiple-instance learning: a scorer for each task, from the diagnoses of its training slides."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.engine.errors import EngineError
from classifier.engine.slide.background import Survey
from classifier.engine.slide.detectors import ROUNDS, Lessons, learn
from classifier.engine.slide.key_tiles import pooled, tile_values
from classifier.engine.slide.odds import fit_odds
from classifier.engine.slide.scorer import SlideScorer
from classifier.engine.training import Examples, Probabilities, Task
from oralsite.translation import gettext as _

SHARES = (0.0, 0.1)  # one detector looks for a small focus, and one for a change that is widespread
INNER_FOLDS = 5
DETECTORS_AT_ONCE = 128
READINGS = ROUNDS + 1  # of every slide, by each group of tasks


@dataclass(frozen=True, eq=False)
class ScorerFitting:
    examples: Examples
    ordered: bool

    @property
    def finds(self) -> NDArray[np.bool_]:
        """Detectors x classes: the classes that each is to find. In order, a grade and those above it."""
        count = self.examples.classes
        each = np.triu(np.ones((count, count)))[1:] if self.ordered or count == 2 else np.eye(count)
        return np.repeat(each, len(SHARES), axis=0).astype(np.bool_)

    def groups(self, tasks: Sequence[Task]) -> list[Sequence[Task]]:
        """Those that learn together."""
        size = max(1, DETECTORS_AT_ONCE // (INNER_FOLDS * len(self.finds)))
        return [tasks[start : start + size] for start in range(0, len(tasks), size)]

    def fit(
        self, tasks: Sequence[Task], survey: Survey, advance: Callable[[], object]
    ) -> Iterator[tuple[SlideScorer, Probabilities]]:
        """For each task, its scorer and what that gives every slide.

        A scorer averages the detectors of its inner folds. Their odds come from the slides that each held
        out, since a detector finds more in the slides that taught it than it ever will again.
        """
        bags, labels, finds = self.examples.bags, self.examples.labels, self.finds
        learning, held = (np.array(one) for one in zip(*map(self._inner_folds, tasks), strict=True))
        shape = (len(tasks), INNER_FOLDS, len(finds))
        holding, ordinary = (
            (learning[:, :, None] & one).reshape(-1, len(bags))
            for one in (finds[:, labels], ~finds[:, labels])
        )
        shares = np.resize(SHARES, len(holding))
        detectors, offsets = learn(Lessons(holding, ordinary, shares), bags, survey, advance)
        values = np.empty((len(bags), len(detectors)))
        for slide, bag in enumerate(bags):
            values[slide] = pooled(tile_values(bag, detectors)[1], shares)
            advance()
        for number, task in enumerate(tasks):
            own = np.arange(len(detectors)).reshape(shape)[number, learning[number].any(axis=1)]
            rows = task.train
            unseen = own[held[number][:, rows].argmax(axis=0)]
            slopes, bias = fit_odds(
                values[rows[:, None], unseen] + offsets[unseen], labels[rows], finds, self.examples.positive
            )
            slopes, own = np.tile(slopes / len(own), (len(own), 1)), own.ravel()
            scorer = SlideScorer(detectors[own], shares[own], slopes, bias + offsets[own] @ slopes)
            yield scorer, scorer.probabilities(values[:, own])

    def _inner_folds(self, task: Task) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Folds x slides: those that teach, and those that are held out. Patients are dealt by their grade.

        A side with a single patient cannot spare that one, and then the slides that teach also set the odds.
        """
        labels, patients = self.examples.labels[task.train], self.examples.patients[task.train]
        positive = np.array(self.examples.positive)[labels]
        if positive.all() or not positive.any():
            raise EngineError(
                _("Training needs both positive and negative samples. Add cases of both classes.")
            )
        count = min(INNER_FOLDS, *(len(set(patients[side])) for side in (positive, ~positive)))
        # Numbered as they come, so that the folds do not depend on the database's keys.
        _keys, first, patient = np.unique(patients, return_index=True, return_inverse=True)
        worst = np.zeros(len(first), dtype=np.intp)
        np.maximum.at(worst, patient, labels)
        lots = np.random.default_rng(task.seed).random(len(patients))[first]
        folds = (np.lexsort([lots, worst]).argsort() % count)[patient]
        learning, held = np.zeros((2, INNER_FOLDS, len(self.examples.bags)), dtype=np.bool_)
        held[folds, task.train] = True
        learning[:count, task.train] = ~held[:count, task.train] | (count == 1)
        return learning, held
