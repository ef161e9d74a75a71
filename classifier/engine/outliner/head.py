"""A linear head from a token to its shares of background and of each label. It is fitted on the processor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from classifier.engine.outliner.tokens import Tokens

Maps = NDArray[np.float32]  # rows x columns x classes; the first class is the background
STEPS, PENALTY = 40, 0.01


@dataclass(frozen=True)
class Samples:
    tokens: Tokens  # a row for each
    shares: NDArray[np.float32]  # of each class, times the sample's weight


@dataclass(frozen=True)
class Head:
    weights: NDArray[np.float32]
    bias: NDArray[np.float32]

    def logits(self, tokens: Tokens) -> Maps:
        return (torch.from_numpy(tokens).float() @ torch.tensor(self.weights)).numpy() + self.bias


def fit_head(samples: Sequence[Samples]) -> Head:
    tokens = torch.from_numpy(np.concatenate([one.tokens for one in samples])).float()
    shares = torch.from_numpy(np.concatenate([one.shares for one in samples]))
    shares /= shares.sum().clamp(min=1e-6)
    mean, spread = tokens.mean(0), tokens.std(0, correction=0) + 1e-2
    tokens = tokens.sub_(mean).div_(spread)
    weights = torch.zeros(tokens.shape[1], shares.shape[1], requires_grad=True)
    bias = torch.zeros(shares.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights, bias], max_iter=STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = -(shares * (tokens @ weights + bias).log_softmax(1)).sum() + PENALTY * weights.square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    scaled = weights.detach() / spread[:, None]
    return Head(scaled.numpy(), (bias.detach() - mean @ scaled).numpy())
