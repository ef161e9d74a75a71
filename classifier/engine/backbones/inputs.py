"""From decoded samples to the batch that a backbone expects."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import interpolate

from classifier.engine.arrays import Pixels, require_rgb
from classifier.engine.devices import layout_for
from classifier.engine.transfers import per_channel, staged
from classifier.plans.backbones import Backbone


def stacked(samples: Sequence[Pixels], side: int, device: torch.device) -> torch.Tensor:
    """Samples x side x side x RGB, ready to travel as bytes, which are a quarter of the size of floats.

    Samples of any shape are stretched to the square, so that nothing is cropped away.
    """
    return staged(torch.cat([resized(sample, side).permute(0, 2, 3, 1) for sample in samples]), device)


def normalised(batch: torch.Tensor, backbone: Backbone) -> torch.Tensor:
    """From levels of 0 to 255. A single grey channel is repeated."""
    mean, std = (per_channel(tuple(one), batch.device) for one in (backbone.mean, backbone.std))
    return (batch / 255 - mean).div_(std).contiguous(memory_format=layout_for(batch.device))


def resized(sample: Pixels, size: int) -> torch.Tensor:
    require_rgb(sample)
    # torch takes neither a flipped view nor a read-only buffer, so those are copied.
    pixels = torch.from_numpy(np.require(sample, requirements=["C", "W"]))[None].permute(0, 3, 1, 2)
    if pixels.shape[2:] == (size, size):
        return pixels
    return interpolate(pixels, size=(size, size), mode="bilinear", antialias=True)
