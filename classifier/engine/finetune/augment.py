"""The photograph paper's six augmentations, and colour jitter, for a whole batch on its device.

Flips, shift, rotation, scale and the elastic field are composed into one grid, so pixels are resampled once.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import affine_grid, conv2d, grid_sample, pad

from classifier.engine.transfers import upload

SHIFT = 50 / 128  # of the side: 50 px of the published patch
ROTATION = math.radians(45)
SCALE = (0.5, 1.5)
SHARPNESS, LIGHTNESS = (0.0, 1.0), (0.75, 1.5)
ELASTIC_ALPHA, ELASTIC_SIGMA, ELASTIC_SIDE = (45.0, 100.0), 5.0, 128  # in pixels of the published patch
CHANCE = 0.5  # of each augmentation, on its own

COLOUR_GAIN = 0.15  # of brightness, and a third of it for each channel, as lamps and cameras differ
STAIN_GAIN = 0.2
# Optical densities of haematoxylin, eosin and the remainder (Ruifrok and Johnston 2001).
STAINS = ((0.65, 0.70, 0.29), (0.07, 0.99, 0.11), (0.27, 0.57, 0.78))

Values = NDArray[np.float32]


@dataclass(frozen=True)
class Changes:
    """One row for each sample. They are drawn with numpy, so a seed gives the same ones on every device."""

    flips: Values  # 1 or -1, across and down
    shifts: Values  # as shares of the side
    angles: Values
    scales: Values
    sharpness: Values
    lightness: Values
    elastic: Values  # alpha
    noise: Values  # samples x 2 x side x side, from -1 to 1

    @classmethod
    def draw(cls, count: int, random: np.random.Generator) -> Self:
        def sometimes(limits: tuple[float, float], otherwise: float, width: int = 1) -> Values:
            chosen = random.random((count, 1)) < CHANCE
            return np.where(chosen, random.uniform(*limits, (count, width)), otherwise).astype(np.float32)

        return cls(
            flips=random.choice(np.array([-1, 1], np.float32), (count, 2)),
            shifts=sometimes((-SHIFT, SHIFT), 0, width=2),
            angles=sometimes((-ROTATION, ROTATION), 0),
            scales=sometimes(SCALE, 1),
            sharpness=sometimes(SHARPNESS, 0),
            lightness=random.uniform(*LIGHTNESS, (count, 1)).astype(np.float32),
            elastic=sometimes(ELASTIC_ALPHA, 0),
            noise=random.random((count, 2, ELASTIC_SIDE, ELASTIC_SIDE), dtype=np.float32) * 2 - 1,
        )

    @classmethod
    def joined(cls, each: Sequence[Self]) -> Self:
        return cls(**{name: np.concatenate([vars(one)[name] for one in each]) for name in vars(each[0])})


def augmented(batch: torch.Tensor, changes: Changes) -> torch.Tensor:
    """Samples x channels x side x side, in levels of 0 to 255. Beyond its edge a sample is mirrored."""
    grid = _affine(batch, changes) + _elastic(batch, changes)
    moved = grid_sample(batch, grid, padding_mode="reflection", align_corners=False)
    return _sharpened(moved, changes).clamp_(0, 255)


def colour_jittered(batch: torch.Tensor, draws: NDArray[np.floating]) -> torch.Tensor:
    """`draws` has four numbers from -1 to 1 for each sample."""
    brightness, cast = 1 + COLOUR_GAIN * draws[:, 3:], 1 + COLOUR_GAIN * draws[:, :3] / 3
    return (batch * _like(batch, brightness * cast)[..., None, None]).clamp_(0, 255)


def stain_jittered(batch: torch.Tensor, draws: NDArray[np.floating]) -> torch.Tensor:
    """Each stain made weaker or stronger on its own, so bare glass stays white."""
    gains = 1 + STAIN_GAIN * draws[:, :3, None]
    mixing = _like(batch, np.linalg.inv(STAINS) @ (gains * STAINS))
    density = torch.einsum("nchw,ncd->ndhw", -torch.log((batch + 1) / 256), mixing)
    return (torch.exp(-density) * 256 - 1).clamp_(0, 255)


def _affine(batch: torch.Tensor, changes: Changes) -> torch.Tensor:
    """For each pixel of the result, where it comes from. The side spans -1 to 1."""
    cos, sin = np.cos(changes.angles), np.sin(changes.angles)
    turn = np.hstack([cos, -sin, sin, cos]).reshape(-1, 2, 2)
    linear = changes.flips[..., None] * turn / changes.scales[..., None]
    matrices = np.concatenate([linear, -2 * changes.shifts[..., None]], axis=2)
    return affine_grid(_like(batch, matrices), list(batch.shape), align_corners=False)


def _elastic(batch: torch.Tensor, changes: Changes) -> torch.Tensor:
    # One matrix on each side blurs the noise and brings it to the sample's size.
    side = batch.shape[-1]
    centres = (np.arange(side) + 0.5) * ELASTIC_SIDE / side - 0.5
    bell = np.exp(-0.5 * ((centres[:, None] - np.arange(ELASTIC_SIDE)) / ELASTIC_SIGMA) ** 2)
    blur = _like(batch, bell / bell.sum(axis=1, keepdims=True))
    field = blur @ _like(batch, changes.noise) @ blur.T
    return field.permute(0, 2, 3, 1) * _like(batch, 2 * changes.elastic / ELASTIC_SIDE)[..., None, None]


def _sharpened(batch: torch.Tensor, changes: Changes) -> torch.Tensor:
    """A blend of each sample with its convolution by -1 all round and 8 + lightness in the middle."""
    count, channels = batch.shape[:2]
    kernels = np.repeat(-changes.sharpness, 9, axis=1)
    kernels[:, 4:5] = 1 - changes.sharpness + changes.sharpness * (8 + changes.lightness)
    weights = _like(batch, np.repeat(kernels, channels, axis=0)).view(-1, 1, 3, 3)
    planes = pad(batch, (1, 1, 1, 1), mode="replicate").flatten(0, 1)[None]
    return conv2d(planes, weights, groups=count * channels).reshape(batch.shape)


def _like(batch: torch.Tensor, values: NDArray[np.floating]) -> torch.Tensor:
    return upload(torch.from_numpy(values).to(batch.dtype), batch.device)
