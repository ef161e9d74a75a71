"""A linear head from a token to its scores, and two ways to fit one. Both run on the processor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from classifier.engine.outliner.rasters import Maps
from classifier.engine.outliner.tokens import Tokens

RIDGE = 0.5  # as a share of each feature's variance
STEPS, PENALTY = 15, 0.02
PROBES, CURVATURE = (
    2000,
    0.05,
)  # the tokens that gauge the loss's curvature, and its usual share of their variance
LEAST_SPREAD = 0.01
# A class weighs by its share of an image to this power, so that a small one is not given up.
BALANCE = -0.3


@dataclass(frozen=True)
class Head:
    weights: NDArray[np.float32]  # features x scores
    bias: NDArray[np.float32]

    def scores(self, tokens: Tokens) -> Maps:
        return (torch.from_numpy(tokens).float() @ torch.tensor(self.weights)).numpy() + self.bias


@dataclass(frozen=True)
class Moments:
    """All that least squares needs, in a size that does not grow with the tokens. The last feature is 1."""

    squares: torch.Tensor
    products: torch.Tensor

    @classmethod
    def of(cls, tokens: Tokens, targets: Maps, weights: Maps) -> Self:
        """Each has a row for each token."""
        roots = torch.from_numpy(weights).float().sqrt()[:, None]
        rows = torch.cat([torch.from_numpy(tokens) * roots, roots], 1)
        return cls(rows.T @ rows, rows.T @ (torch.from_numpy(targets).float() * roots))

    def __add__(self, other: Self) -> "Moments":
        return Moments(self.squares + other.squares, self.products + other.products)


@dataclass(frozen=True)
class Samples:
    tokens: Tokens  # a row for each
    shares: Maps  # tokens x cells of a token x classes, times the sample's weight


def balancing(shares: Maps) -> Maps:
    """A weight for each class, which is the last axis."""
    totals = shares.reshape(-1, shares.shape[-1]).sum(0) + 1
    return (totals / totals.max()) ** BALANCE


def fit_ridge(moments: Moments) -> Head:
    total = moments.squares[-1, -1].clamp(min=1e-9)
    squares, products = moments.squares / total, moments.products / total
    mean = squares[-1, :-1]
    covariance = torch.addr(squares[:-1, :-1], mean, mean, alpha=-1)
    covariance.diagonal().mul_(1 + RIDGE).add_(LEAST_SPREAD**2 + 1e-3 * mean**2)
    factor = torch.linalg.cholesky(covariance)
    weights = torch.cholesky_solve(products[:-1] - mean[:, None] * products[-1], factor)
    return Head(weights.numpy(), (products[-1] - mean @ weights).numpy())


def fit_logistic(samples: Sequence[Samples]) -> Head:
    tokens = torch.from_numpy(np.concatenate([one.tokens for one in samples])).float()
    shares = torch.from_numpy(np.concatenate([one.shares for one in samples])).float()
    shares /= shares.sum().clamp(min=1e-6)
    mean = tokens.mean(0)
    spread = torch.linalg.vector_norm(tokens.sub_(mean), dim=0) / len(tokens) ** 0.5 + LEAST_SPREAD
    tokens /= spread
    _count, cells, classes = shares.shape
    # Features go together closely. In coordinates that undo this, a few steps reach the optimum.
    some = tokens[:: 1 + len(tokens) // PROBES]
    curvature = some.T @ some * (CURVATURE / len(some)) + 2 * PENALTY * torch.eye(some.shape[1])
    factor = torch.linalg.cholesky(curvature).T
    free = torch.zeros(tokens.shape[1], cells * classes, requires_grad=True)
    bias = torch.zeros(cells * classes, requires_grad=True)
    optimiser = torch.optim.LBFGS([free, bias], max_iter=STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        weights = torch.linalg.solve_triangular(factor, free, upper=True)
        logits = (tokens @ weights + bias / CURVATURE**0.5).view(shares.shape)
        value = PENALTY / cells * weights.square().sum() - (shares * logits.log_softmax(-1)).sum()
        value.backward()
        return value

    optimiser.step(loss)
    scaled = torch.linalg.solve_triangular(factor, free.detach(), upper=True) / spread[:, None]
    return Head(scaled.numpy(), (bias.detach() / CURVATURE**0.5 - mean @ scaled).numpy())
