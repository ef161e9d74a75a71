"""The MLP recipe: tasks are trained a stack at a time, and only a kept model is built in pixel space."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import torch
from torch import Tensor

from classifier.engine.devices import choose_device, describe_device
from classifier.engine.mlp.inputs import Inputs, load_inputs
from classifier.engine.mlp.model import Mlp, gradient_maps
from classifier.engine.mlp.network import Network
from classifier.engine.mlp.rules import History
from classifier.engine.mlp.stack import End, Stack, Start, balanced, descend
from classifier.engine.mlp.turns import TURNS, whole
from classifier.engine.tensor_files import pack, unpack
from classifier.engine.training import BaseTrainer, Evidence, Keep, Outcome, Task, Watcher
from classifier.plans.recipes import Plan

FOLD_FORMAT = "mlp-fold/1"
INPUTS_SHARE = 0.1
MAPS_AT_ONCE = 128
# Pre-activations in a stack. A CPU is fastest while they stay in its cache; a GPU needs many to be busy.
STACK_FLOATS = {"cpu": 2**19, "cuda": 2**25}


def network_of(plan: Plan) -> Network:
    return Network(plan.size, plan.layers, plan.width)


@dataclass
class Trainer(BaseTrainer):
    dtype: torch.dtype = torch.float32
    _drawn: dict[int, list[Tensor]] = field(default_factory=dict, init=False)  # of the latest seed only

    def train(self, tasks: Sequence[Task], watcher: Watcher) -> Iterator[Outcome]:
        rows = {task: balanced(task, self.examples.labels) for task in tasks}
        inputs = self._inputs(watcher)
        space = "pixel" if inputs.gram is None else "sample"
        self.facts = {"device": describe_device(inputs.device), "space": space}
        done = 0

        @lru_cache(maxsize=1)
        def initial(seed: int) -> tuple[Tensor, Tensor]:
            first, upper = self._initial(seed)
            return inputs.project(first), upper

        def watch(task: Task, history: History) -> None:
            watcher.fitting(done, len(tasks), after=INPUTS_SHARE)
            watcher.curve(task, history.curve)

        for stacked in self._stacks(tasks, inputs):
            starts = [Start(task, rows[task], *initial(task.seed)) for task in stacked]
            stack = Stack(self.network, self.plan.loss, inputs, self.examples.labels, starts)
            for end in descend(stack, self.plan.iterations, watch):
                yield self._outcome(inputs, end)
                done += 1

    def restore(self, fold_weights: bytes) -> Mlp:
        """The model of a fold, from its seed and coefficients and the examples that it was trained on."""
        stored, inputs = unpack(fold_weights, FOLD_FORMAT), self._inputs(Watcher())
        coefficients = torch.zeros(TURNS, inputs.count, self.plan.width, dtype=self.dtype)
        coefficients[:, stored["rows"]] = stored["coefficients"]
        return self._model(inputs, int(stored["seed"]), coefficients.to(inputs.device), stored["upper"])

    @property
    def network(self) -> Network:
        return network_of(self.plan)

    @property
    def device(self) -> torch.device:
        return choose_device(needs_float64=True)

    def _initial(self, seed: int) -> list[Tensor]:
        if seed not in self._drawn:
            self._drawn = {seed: [one.to(self.device, self.dtype) for one in self.network.initial(seed)]}
        return self._drawn[seed]

    def _inputs(self, watcher: Watcher) -> Inputs:
        return load_inputs(
            self.examples.sources,
            self.plan.size,
            self.folders.cache,
            self.dtype,
            self.device,
            lambda share, message: watcher.progress(INPUTS_SHARE * share, message),
        )

    def _stacks(self, tasks: Sequence[Task], inputs: Inputs) -> Iterator[list[Task]]:
        order = {seed: place for place, seed in enumerate(dict.fromkeys(task.seed for task in tasks))}
        queue = sorted(tasks, key=lambda task: order[task.seed])
        each = TURNS * inputs.count * self.plan.width + self.network.upper_length
        most = max(1, STACK_FLOATS[inputs.device.type] // each)
        return (queue[start : start + most] for start in range(0, len(queue), most))

    def _outcome(self, inputs: Inputs, end: End) -> Outcome:
        task, history = end.start.task, end.history
        first = (end.start.first + inputs.lift(end.coefficients))[0]
        every = self.network.probabilities(first, end.upper)
        sides = every[task.train], every[task.tune], every[task.test]
        outcome = Outcome(task, *sides, curve=history.curve, stopped=history.stopped)
        if task.keep is Keep.NOTHING:
            return outcome
        return replace(outcome, weights=self._weights(inputs, end), evidence=self._maps(inputs, end, first))

    def _weights(self, inputs: Inputs, end: End) -> bytes:
        task, rows = end.start.task, torch.from_numpy(end.start.rows)
        if task.keep is Keep.FINAL:
            return self._model(inputs, task.seed, end.coefficients, end.upper).to_bytes()
        seed, coefficients = torch.tensor(task.seed), end.coefficients[:, rows]
        return pack(
            {"seed": seed, "rows": rows, "coefficients": coefficients, "upper": end.upper}, FOLD_FORMAT
        )

    def _model(self, inputs: Inputs, seed: int, coefficients: Tensor, upper: Tensor) -> Mlp:
        weights, biases = whole(self._initial(seed)[0] + inputs.combine(coefficients), self.plan.size)
        return Mlp(self.network, weights.cpu(), biases.cpu(), upper.cpu())

    def _maps(self, inputs: Inputs, end: End, first: Tensor) -> list[Evidence]:
        """The gradient W·δ is W0·δ + Xᵀ·(A·δ), so W itself is never built."""
        task, maps = end.start.task, []
        for start in range(0, len(task.test), MAPS_AT_ONCE):
            rows = task.test[start : start + MAPS_AT_ONCE]
            deltas = self.network.sensitivity(first[rows], end.upper).T
            gradients = self._initial(task.seed)[0] @ deltas + inputs.combine(end.coefficients @ deltas)
            maps += gradient_maps(inputs.images(rows), whole(gradients, self.plan.size)[0])
        return maps


def load(plan: Plan, weights: bytes, weights_folder: Path | None) -> Mlp:
    return Mlp.from_bytes(network_of(plan), weights)
