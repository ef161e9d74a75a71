"""The recipe for whole slides: tiles are embedded once, and each fold learns from the slides' diagnoses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from classifier.engine.arrays import Features, Pixels
from classifier.engine.backbones.frozen_model import FrozenModel, frozen_network
from classifier.engine.bags import Bag, Block
from classifier.engine.slide.background import Survey
from classifier.engine.slide.fitting import READINGS, ScorerFitting
from classifier.engine.slide.scorer import SlideScorer
from classifier.engine.training import BaseTrainer, Evidence, Explained, Keep, Outcome, Task, Watcher
from classifier.plans.recipes import Plan
from oralsite.translation import gettext as _


class Trainer(BaseTrainer):
    def train(self, tasks: Sequence[Task], watcher: Watcher) -> Iterator[Outcome]:
        bags, fitting = self.examples.bags, ScorerFitting(self.examples, bool(self.ordered))
        groups, read = fitting.groups(tasks), count(1)
        total = len(bags) * (1 + READINGS * len(groups)) + sum(len(task.test) for task in tasks)

        def advance() -> None:
            watcher.progress(next(read) / total, _("Learning from the slides"))

        def maps(scorer: SlideScorer, task: Task) -> Iterator[Evidence]:
            for row in task.test:
                yield scorer.explain(bags[row]).evidence
                advance()

        # Thousands of small products: on a busy computer, BLAS's threads wait for each other at every one.
        with threadpool_limits(1, user_api="blas"):
            survey = Survey.of(bags, advance)
            for group in groups:
                for task, (scorer, found) in zip(group, fitting.fit(group, survey, advance), strict=True):
                    sides = found[task.train], found[task.tune], found[task.test]
                    if task.keep is Keep.NOTHING:
                        yield Outcome(task, *sides)
                    else:
                        yield Outcome(task, *sides, scorer.to_bytes(), maps(scorer, task))


@dataclass(frozen=True)
class SlideModel(FrozenModel):
    head: SlideScorer

    def explain(self, samples: Iterable[Pixels]) -> Iterator[Explained]:
        """Each tile as a slide of its own."""
        return (self.head.explain(_alone(one)) for batch in self.network.features(samples) for one in batch)

    def explain_bag(self, bag: Bag) -> Explained:
        return self.head.explain(bag)


def load(plan: Plan, weights: bytes, weights_folder: Path | None) -> SlideModel:
    return SlideModel(frozen_network(plan, weights_folder), SlideScorer.from_bytes(weights))


def _alone(tile: Features) -> Bag:
    block = Block(np.zeros((1, 2), np.intp), tile[None].astype(np.float16))
    return Bag((1, 1), 1, lambda: iter([block]))
