"""Several trainings side by side, as one problem for the optimiser."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from classifier.engine.errors import EngineError
from classifier.engine.mlp.inputs import Inputs
from classifier.engine.mlp.network import Network, mean_loss
from classifier.engine.mlp.rules import History
from classifier.engine.mlp.scg import Scg
from classifier.engine.mlp.turns import TURNS
from classifier.engine.training import Rows, Task
from classifier.engine.transfers import upload
from classifier.plans.recipes import Loss
from oralsite.translation import gettext as _


@dataclass(frozen=True, eq=False)
class Start:
    """Of one training. The folds of a realisation have the same tensors."""

    task: Task
    rows: Rows  # that it learns from
    first: Tensor  # X·W0
    upper: Tensor


@dataclass(frozen=True, eq=False)
class End:
    start: Start
    history: History
    coefficients: Tensor  # A in W0 + Xᵀ·A, for every rotation of every sample
    upper: Tensor


def balanced(task: Task, labels: NDArray[np.intp]) -> Rows:
    """The training rows of the smaller class, and as many drawn from the larger."""
    classes = [task.train[labels[task.train] == label] for label in (0, 1)]
    count = min(map(len, classes))
    if not count:
        raise EngineError(_("Training needs both positive and negative samples. Add cases of both classes."))
    generator = np.random.default_rng([task.seed, 1])
    return np.sort(np.concatenate([generator.permutation(rows)[:count] for rows in classes]))


class Stack:
    """A point has the pre-activations of a training's own rows, those of its tuning rows, and `upper`.

    Test rows are not in it at all. Shorter trainings are padded with rows that have no share in the loss.
    """

    def __init__(
        self, network: Network, loss: Loss, inputs: Inputs, labels: NDArray[np.intp], starts: Sequence[Start]
    ) -> None:
        self.network, self.loss, self.inputs, self.starts = network, loss, inputs, list(starts)
        self.weights = network.parameters
        turned = [(inputs.count * np.arange(TURNS)[:, None] + one.rows).ravel() for one in starts]
        self.train = self._side(turned, labels)
        self.tune = self._side([one.task.tune for one in starts], labels)
        self._place()

    def first_points(self) -> Tensor:
        rows = torch.cat([self.train.rows, self.tune.rows], dim=1)
        return torch.stack(
            [
                torch.cat([start.first.flatten(0, 1)[its_rows].flatten(), start.upper])
                for start, its_rows in zip(self.starts, rows, strict=True)
            ]
        )

    def evaluate(self, points: Tensor) -> tuple[Tensor, Tensor]:
        first, _, upper = self._split(points)
        hidden, odds = self.network.forward(first, upper)
        loss, slopes = mean_loss(self.loss, odds, self.train.signs, self.train.shares)
        gradients = torch.empty_like(points)
        of_first, of_tune, of_upper = self._split(gradients)
        of_tune.zero_()
        self.network.backward(hidden, upper, slopes, of_first, of_upper)
        return loss, gradients

    def lift(self, gradients: Tensor) -> Tensor:
        of_first, _, of_upper = self._split(gradients)
        count, width = len(gradients), self.network.width
        spread = gradients.new_zeros(TURNS * self.inputs.count * count, width)
        spread.index_put_((self._trained_at,), of_first, accumulate=True)
        lifted = self.inputs.lift(spread.view(TURNS, self.inputs.count, count * width))
        own = lifted.view(-1, width).index_select(0, self._watched_at.flatten())
        return torch.cat([own.view(count, -1), of_upper], dim=1)

    def tune_losses(self, points: Tensor) -> Tensor:
        _, first, upper = self._split(points)
        return mean_loss(self.loss, self.network.forward(first, upper)[1], self.tune.signs, self.tune.shares)[
            0
        ]

    def places(self, indices: list[int]) -> Tensor:
        """To index with. A list would make the program wait for the device."""
        return upload(np.array(indices, np.int64), self.inputs.device)

    def keep(self, going: list[int]) -> None:
        self.starts, kept = [self.starts[index] for index in going], self.places(going)
        self.train, self.tune = (
            Side(one.rows[kept], one.signs[kept], one.shares[kept]) for one in (self.train, self.tune)
        )
        self._place()

    def end(self, index: int, history: History, travelled: Tensor) -> End:
        start = self.starts[index]
        own, _, upper = self._split(travelled[None])
        count = TURNS * len(start.rows)
        coefficients = torch.zeros_like(start.first)
        coefficients.flatten(0, 1)[self.train.rows[index, :count]] = own[0, :count]
        return End(start, history, coefficients, start.upper + upper[0])

    def _split(self, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        width, train, tune = self.network.width, self.train.rows.shape[1], self.tune.rows.shape[1]
        first, tuned, upper = points.split([train * width, tune * width, self.network.upper_length], dim=1)
        return first.unflatten(1, (train, width)), tuned.unflatten(1, (tune, width)), upper

    def _place(self) -> None:
        """Where each row lies in the one product that serves the whole stack."""
        count = len(self.starts)
        column = torch.arange(count, device=self.inputs.device)[:, None]
        self._trained_at = self.train.rows * count + column
        self._watched_at = torch.cat([self.train.rows, self.tune.rows], dim=1) * count + column

    def _side(self, each: Sequence[Rows], labels: NDArray[np.intp]) -> "Side":
        def padded(arrays: Sequence[np.ndarray], dtype: torch.dtype) -> Tensor:
            tensors = [torch.tensor(array, dtype=dtype) for array in arrays]
            return upload(pad_sequence(tensors, batch_first=True), self.inputs.device)

        classes = [labels[rows % self.inputs.count] for rows in each]
        # Each class that is present has the same share of the loss.
        shares = [1 / (np.bincount(one)[one] * len(np.unique(one))) for one in classes]
        signs, dtype = [2 * one - 1 for one in classes], self.inputs.dtype
        return Side(padded(each, torch.long), padded(signs, dtype), padded(shares, dtype))


@dataclass(frozen=True)
class Side:
    """Trainings x rows."""

    rows: Tensor  # of X: the rotation times the number of samples, plus the sample
    signs: Tensor
    shares: Tensor


def descend(stack: Stack, iterations: int, watch: Callable[[Task, History], None]) -> Iterator[End]:
    """Each training as soon as it stops, with the weights that did best on its tuning rows."""
    optimiser = Scg(stack, stack.first_points())
    histories = [History(iterations) for _ in stack.starts]
    best = optimiser.travelled.clone()
    moved = torch.ones_like(optimiser.loss)
    while True:
        gradient = optimiser.squared_gradient.clamp(min=0).sqrt()
        figures = torch.stack([optimiser.loss, stack.tune_losses(optimiser.point), gradient, moved], dim=1)
        improved = []
        for index, (loss, tune_loss, norm, has_moved) in enumerate(figures.tolist()):
            task, history = stack.starts[index].task, histories[index]
            if history.record(loss, tune_loss if len(task.tune) else None, norm, bool(has_moved)):
                improved.append(index)
            watch(task, history)
        better = stack.places(improved)
        best[better] = optimiser.travelled[better]

        going = [index for index, history in enumerate(histories) if not history.stopped]
        if len(going) < len(histories):
            yield from (stack.end(i, one, best[i]) for i, one in enumerate(histories) if one.stopped)
            if not going:
                return
            kept = stack.places(going)
            histories, best = [histories[index] for index in going], best[kept]
            stack.keep(going)
            optimiser.keep(kept)
        moved = optimiser.step().double()
