"""Scaled conjugate gradient (Møller 1993), on a stack of independent problems: one in each row."""

from typing import Protocol

import torch
from torch import Tensor

PROBE = 1e-4  # Møller's sigma: the length of the step that estimates the curvature
DAMPING = 1e-6  # his first lambda
MOST_DAMPING = 1e100
TINY = 1e-300


class Problem(Protocol):
    """Weights may be known only by their image under a linear map X, such as a layer's pre-activations.

    A point is then X·w, a gradient g stands for the weights' own Xᵀ·g, and `lift` gives X·Xᵀ·g.
    Where the point is the weights themselves, `lift` changes nothing.
    """

    @property
    def weights(self) -> int:
        """How many there are: the directions start afresh after that many iterations."""

    def evaluate(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The loss and its gradient."""

    def lift(self, gradients: Tensor) -> Tensor: ...


def dot(one: Tensor, other: Tensor) -> Tensor:
    return torch.linalg.vecdot(one, other).double()


class Scg:
    def __init__(self, problem: Problem, start: Tensor) -> None:
        self.problem, self.iteration = problem, 0
        self.point = start.clone()
        self.loss, self.gradient = problem.evaluate(start)
        lifted = problem.lift(self.gradient)
        self.direction, self.lifted_direction = -self.gradient, -lifted
        self.travelled = torch.zeros_like(start)  # the weights are the first ones plus Xᵀ times this
        self.squared_gradient = dot(self.gradient, lifted)
        self.damping = torch.full_like(self.squared_gradient, DAMPING)

    def keep(self, rows: Tensor) -> None:
        """Drop the other problems. The caller drops them from `problem`."""
        for name, value in vars(self).items():
            if isinstance(value, Tensor):
                setattr(self, name, value[rows])

    def step(self) -> Tensor:
        """One iteration. Says which problems moved: a step that would raise the loss is refused."""
        self.iteration += 1
        length = dot(self.direction, self.lifted_direction).clamp(min=TINY)  # squared
        descent = -dot(self.gradient, self.lifted_direction)
        # After a refusal this repeats the last estimate, which costs less than splitting the stack.
        probe = PROBE / length.sqrt()
        _, nearby = self.problem.evaluate(self._along(probe))
        curvature = (dot(nearby, self.lifted_direction) + descent) / probe

        indefinite = curvature + self.damping * length <= 0
        self.damping = torch.where(indefinite, -2 * curvature / length, self.damping)
        curvature = (curvature + self.damping * length).clamp(min=TINY)
        size = descent / curvature
        point = self._along(size)
        loss, gradient = self.problem.evaluate(point)

        # The fall in the loss, as a share of the fall that the parabola promised.
        kept_promise = (2 * curvature * (self.loss - loss) / descent**2).nan_to_num(-1, 1, -1)
        moved = kept_promise >= 0
        raised = self.damping + curvature * (1 - kept_promise) / length
        eased = torch.where(kept_promise >= 0.75, self.damping / 4, self.damping)
        self.damping = torch.where(kept_promise < 0.25, raised, eased).clamp(max=MOST_DAMPING)

        for new, old in ((point, self.point), (gradient, self.gradient)):
            torch.where(moved[:, None], new, old, out=new)
        self.travelled.addcmul_(self.direction, self._column(size.where(moved, 0)))
        self.point, self.loss = point, loss.where(moved, self.loss)
        self._turn(gradient, descent, moved)
        return moved

    def _turn(self, gradient: Tensor, descent: Tensor, moved: Tensor) -> None:
        lifted = self.problem.lift(gradient)
        squared = dot(gradient, lifted)
        conjugacy = (squared - dot(self.gradient, lifted)) / descent
        if self.iteration % self.problem.weights == 0:
            conjugacy.zero_()
        old, new = self._column(conjugacy.where(moved, 1)), self._column(-moved.double())
        self.direction.mul_(old).addcmul_(gradient, new)
        self.lifted_direction.mul_(old).addcmul_(lifted, new)
        self.gradient, self.squared_gradient = gradient, squared

    def _along(self, size: Tensor) -> Tensor:
        return torch.addcmul(self.point, self.lifted_direction, self._column(size))

    def _column(self, values: Tensor) -> Tensor:
        return values.to(self.point.dtype)[:, None]
