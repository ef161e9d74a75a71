"""The fine-tuning recipe: each task trains its own head, and its own copy of whatever else is thawed."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from classifier.engine.devices import describe_device, has_bfloat16
from classifier.engine.finetune import storage
from classifier.engine.finetune.batches import classes_of, copies_of
from classifier.engine.finetune.decoded import decoded
from classifier.engine.finetune.fitting import Fitting
from classifier.engine.finetune.head_inputs import FromCache, ThroughTrunk
from classifier.engine.finetune.model import FineTuned, pretrained_for
from classifier.engine.training import BaseTrainer, Keep, Outcome, Task, Watcher
from classifier.plans.recipes import Plan, Trains
from oralsite.translation import gettext as _

CACHE_SHARE = 0.7
Report = Callable[[float, str], None]


class Trainer(BaseTrainer):
    def train(self, tasks: Sequence[Task], watcher: Watcher) -> Iterator[Outcome]:
        frozen = self.plan.trains is Trains.HEAD
        start = CACHE_SHARE if frozen else 0

        def progress(done: int, share: float, message: str) -> None:
            watcher.progress(start + (1 - start) * (done + share) / len(tasks), message)

        watcher.progress(0, _("Loading the pretrained network"))
        pretrained = pretrained_for(self.plan, self.folders.weights)
        self.facts = {
            "device": describe_device(pretrained.device),
            "training_precision": "bfloat16" if has_bfloat16(pretrained.device) else "float32",
            "initial_weights": pretrained.record,
        }
        for done, task in enumerate(tasks):
            if done and not frozen:
                pretrained = pretrained_for(self.plan, self.folders.weights)
            model = FineTuned.untrained(self.plan, pretrained, self.examples.classes, task.seed)
            inputs = self._head_inputs(
                model, tasks, watcher.progress if not done else lambda share, message: None
            )
            yield self._outcome(task, inputs, partial(progress, done), watcher)

    def _head_inputs(self, model: FineTuned, tasks: Sequence[Task], progress: Report) -> ThroughTrunk:
        sources, cache = self.examples.sources, self.folders.cache
        pixels = decoded(
            sources,
            model.preprocessing.side,
            cache,
            lambda done, of: progress(0, _("Sample %(number)d of %(total)d") % {"number": done, "total": of}),
        )
        keys = [source.key for source in sources]
        if self.plan.trains is not Trains.HEAD:
            return ThroughTrunk(self.plan, model, pixels, keys)
        needed = np.ones(len(keys), dtype=int)
        for rows in (one for task in tasks for one in classes_of(task.train, self.examples.labels)):
            needed[rows] = np.maximum(needed[rows], copies_of(self.plan, rows))
        inputs = FromCache(self.plan, model, pixels, keys, cache)
        inputs.fill(
            [np.flatnonzero(needed > copy) for copy in range(needed.max())],
            lambda done, of: progress(
                CACHE_SHARE * done / of, _("Copy %(number)d of %(total)d") % {"number": done, "total": of}
            ),
        )
        return inputs

    def _outcome(self, task: Task, inputs: ThroughTrunk, progress: Report, watcher: Watcher) -> Outcome:
        epochs, model = self.plan.epochs, inputs.model
        curve, stopped = Fitting(inputs, self.examples.labels).run(
            task,
            lambda at: progress(
                0.95 * at / epochs,
                _("Epoch %(number)d of %(total)d") % {"number": int(at) + 1, "total": epochs},
            ),
            partial(watcher.curve, task),
        )
        progress(0.95, _("Scoring the samples"))
        train, tune = inputs.probabilities(task.train), inputs.probabilities(task.tune)
        if task.keep is Keep.NOTHING:
            return Outcome(task, train, tune, inputs.probabilities(task.test), curve=curve, stopped=stopped)
        explained = list(model.explain(inputs.samples(task.test)))
        test = np.reshape([one.probabilities for one in explained], (-1, model.classes))
        weights = storage.to_bytes(model.network, halved=task.keep is Keep.FOLD)
        return Outcome(task, train, tune, test, weights, [one.evidence for one in explained], curve, stopped)


def load(plan: Plan, weights: bytes, weights_folder: Path | None) -> FineTuned:
    tensors = storage.from_bytes(weights)
    model = FineTuned.untrained(plan, pretrained_for(plan, weights_folder), len(tensors["head.bias"]))
    storage.restore(model.network, tensors)
    return model
