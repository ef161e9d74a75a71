"""A vision transformer's tokens as a map, whose mean over rows and columns is the pooled features."""

import math
from typing import Any

import torch
from torch.nn.functional import avg_pool2d

LAYERS_TAKEN = 4


def with_class_token(class_token: torch.Tensor, patches: torch.Tensor) -> torch.Tensor:
    """The class token has no place in the picture, so every patch carries a copy."""
    return as_grid(torch.cat([class_token.expand_as(patches), patches], dim=-1))


def around_class_token(class_token: torch.Tensor, patches: torch.Tensor) -> torch.Tensor:
    """Its mean is the class token. How the patches differ from each other only estimates what fed that."""
    return as_grid(class_token + patches - patches.mean(1, keepdim=True))


def of_layers(model: Any, batch: torch.Tensor) -> torch.Tensor:
    """Each cell is the mean of two by two patches, so that four layers take the room of one."""
    depth = len(model.blocks)
    ends = sorted({math.ceil(depth * part / LAYERS_TAKEN) - 1 for part in range(1, LAYERS_TAKEN + 1)})
    layers = model.forward_intermediates(
        batch, ends, return_prefix_tokens=True, norm=True, intermediates_only=True
    )
    maps = []
    for patches, prefix in layers:
        cells = patches if patches.shape[-1] % 2 else avg_pool2d(patches, 2)
        maps.append(with_class_token(prefix[:, :1], cells.flatten(2).transpose(1, 2)))
    return torch.cat(maps, dim=-1)


def as_grid(tokens: torch.Tensor) -> torch.Tensor:
    side = math.isqrt(tokens.shape[1])
    return tokens.unflatten(1, (side, side))
