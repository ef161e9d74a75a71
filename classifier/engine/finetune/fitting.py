"""The training loop: stochastic gradient descent with momentum, keeping the epoch that tunes best."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from classifier.engine.batching import Batching
from classifier.engine.errors import EngineError
from classifier.engine.finetune.batches import Draw, epoch
from classifier.engine.finetune.head_inputs import ThroughTrunk
from classifier.engine.finetune.network import Classifier
from classifier.engine.finetune.whole_batches import WholeBatches
from classifier.engine.kernels.allocator import reusing_memory
from classifier.engine.training import Point, Probabilities, Rows, Task
from classifier.engine.transfers import upload
from classifier.plans.recipes import Plan, Trains
from classifier.plans.stopping import Stopped
from oralsite.translation import gettext as _

MOMENTUM = 0.9


def optimiser_for(network: Classifier, plan: Plan) -> torch.optim.Optimizer:
    groups = [
        {"params": [one for one in network.trunk.parameters() if one.requires_grad], "lr": plan.rate},
        {"params": network.head.parameters(), "lr": plan.rate * plan.head_factor},
    ]
    return torch.optim.SGD(groups, momentum=MOMENTUM)


def balanced_loss(probabilities: Probabilities, labels: NDArray[np.intp]) -> float:
    """Cross-entropy in which each class counts equally, as it does in training."""
    losses = -np.log(probabilities[np.arange(len(labels)), labels].clip(min=np.finfo(float).tiny))
    return float(np.mean([losses[labels == label].mean() for label in np.unique(labels)]))


class Fitting:
    def __init__(self, inputs: ThroughTrunk, labels: NDArray[np.intp]) -> None:
        self.inputs, self.labels = inputs, labels
        self.plan, self.network = inputs.plan, inputs.model.network
        self.optimiser, self.batching = optimiser_for(self.network, self.plan), Batching(self.plan.batch)
        self.network.train(self.plan.trains is not Trains.HEAD)
        self.whole = WholeBatches(self.network, self.plan.batch)

    @reusing_memory()
    def run(
        self, task: Task, progress: Callable[[float], None], report: Callable[[Sequence[Point]], None]
    ) -> tuple[list[Point], Stopped]:
        """Leaves the model at its best epoch, or its last if nobody tunes. `progress` counts epochs."""
        network, random = self.network, np.random.default_rng(task.seed)
        curve: list[Point] = []
        best: dict[str, torch.Tensor] = {}
        lowest, best_epoch, stopped = math.inf, 0, Stopped.LIMIT
        for done in range(self.plan.epochs):
            if best and done - best_epoch >= self.plan.patience:
                stopped = Stopped.VALIDATION
                break
            draws, total = epoch(self.plan, task.train, self.labels, random), torch.zeros(())
            for step, loss in enumerate(self._steps(draws, (task.seed, done))):
                total = total + loss
                progress(done + step / len(draws))
            train_loss = float(total) / sum(len(draw.rows) for draw in draws)
            tune_loss = self._tune_loss(task.tune)
            if not math.isfinite(train_loss + (tune_loss or 0)):
                raise EngineError(
                    _("Training diverged in epoch %(epoch)d. Lower the learning rate.") % {"epoch": done + 1}
                )
            if tune_loss is not None and tune_loss < lowest:
                lowest, best_epoch = tune_loss, done + 1
                best = {name: one.clone() for name, one in network.trained_state().items()}
            curve.append(Point(done + 1, train_loss, tune_loss))
            report(tuple(curve))
        if best:
            network.load_state_dict(best, strict=False)
        return curve, stopped

    def _steps(self, draws: Sequence[Draw], salt: Sequence[int]) -> Iterator[torch.Tensor]:
        """The summed loss of each batch. It stays on the device, so that a GPU is not waited for."""
        self.network.train(self.plan.trains is not Trains.HEAD)
        torch.backends.cudnn.deterministic = True
        for draw in draws:
            if self.whole.statistics:
                loss = self.whole.gradient(partial(self._loss, draw, salt, len(draw.rows)))
            else:
                loss = self.batching.attempt(partial(self._gradient, draw, salt), len(draw.rows))
            self.optimiser.step()
            yield loss * len(draw.rows)

    def _gradient(self, draw: Draw, salt: Sequence[int], pieces: list[slice]) -> torch.Tensor:
        """The pieces add up to the gradient of the whole batch."""
        self.optimiser.zero_grad()
        total = torch.zeros(())
        for part in map(draw.part, pieces):
            loss = self._loss(part, salt, len(draw.rows))
            loss.backward()
            total = total + loss.detach()
        return total

    def _loss(self, part: Draw, salt: Sequence[int], batch_size: int) -> torch.Tensor:
        logits = self.network.head(self.inputs.embeddings(part, salt))
        labels = upload(self.labels[part.rows], logits.device)
        return cross_entropy(logits, labels, reduction="sum") / batch_size

    def _tune_loss(self, rows: Rows) -> float | None:
        return balanced_loss(self.inputs.probabilities(rows), self.labels[rows]) if len(rows) else None
