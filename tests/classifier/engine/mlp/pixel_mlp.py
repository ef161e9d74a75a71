"""The MLP written the plain way: every weight kept, every rotation stored, and gradients from autograd."""

import numpy as np
import torch
from torch.nn.functional import cross_entropy, mse_loss, one_hot

from classifier.engine.mlp.scg import Scg
from classifier.engine.mlp.turns import whole
from classifier.plans.recipes import Loss


def rotated_rows(greys, labels, dtype):
    images = torch.tensor(greys).to(dtype)
    images -= images.amin((1, 2), keepdim=True)
    images /= images.amax((1, 2), keepdim=True)
    rows = torch.empty(4, *images.shape, dtype=dtype)
    for turns in range(4):
        rows[turns] = images.rot90(turns, (1, 2))
    return rows.flatten(0, 1).flatten(1), torch.tensor(np.tile(labels, 4))


class PixelProblem:
    def __init__(self, network, loss, rows, labels):
        self.network, self.loss, self.rows, self.labels = network, loss, rows, labels
        self.weights = network.parameters

    def start(self, seed):
        first, upper = (one.to(self.rows.dtype) for one in self.network.initial(seed))
        weights, biases = whole(first, self.network.size)
        return torch.cat([weights.flatten(), biases, upper])[None].to(self.rows.device)

    def evaluate(self, points):
        width = self.network.width
        lengths = [self.rows.shape[1] * width, width, self.network.upper_length]
        parts = weights, biases, upper = [one.detach().requires_grad_() for one in points[0].split(lengths)]
        values = torch.addmm(biases, self.rows, weights.view(-1, width))
        for layer_weights, layer_biases in self.network.split(upper[None]):
            values = values.tanh() @ layer_weights[0] + layer_biases[0]
        if self.loss is Loss.MSE:
            loss = mse_loss(values.softmax(1), one_hot(self.labels).to(values.dtype))
        else:
            loss = cross_entropy(values, self.labels)
        return loss.detach().double()[None], torch.cat(torch.autograd.grad(loss, parts))[None]

    def lift(self, gradients):
        return gradients


def pixel_losses(problem, seed, iterations):
    optimiser = Scg(problem, problem.start(seed))
    losses = [float(optimiser.loss)]
    for _ in range(iterations):
        optimiser.step()
        losses.append(float(optimiser.loss))
    return losses
