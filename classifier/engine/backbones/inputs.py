"""From decoded samples to the batch that a backbone expects."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import interpolate

from classifier.engine.arrays import Pixels, require_rgb
from classifier.plans.backbones import Backbone


def normalised_batch(samples: Sequence[Pixels], backbone: Backbone, device: torch.device) -> torch.Tensor:
    """Samples of any shape are stretched to the backbone's square, so that nothing is cropped away."""
    # Bytes travel to the device, being a quarter of the size of floats.
    batch = torch.cat([resized(sample, backbone.input_size) for sample in samples]).to(device)
    return normalised(batch, backbone)


def normalised(batch: torch.Tensor, backbone: Backbone) -> torch.Tensor:
    """From levels of 0 to 255. A single grey channel is repeated."""
    mean = torch.tensor(backbone.mean, device=batch.device).view(3, 1, 1)
    std = torch.tensor(backbone.std, device=batch.device).view(3, 1, 1)
    return ((batch / 255 - mean) / std).contiguous(memory_format=torch.channels_last)


def resized(sample: Pixels, size: int) -> torch.Tensor:
    require_rgb(sample)
    # torch takes neither a flipped view nor a read-only buffer, so those are copied.
    pixels = torch.from_numpy(np.require(sample, requirements=["C", "W"]))[None].permute(0, 3, 1, 2)
    if pixels.shape[2:] == (size, size):
        return pixels
    return interpolate(pixels, size=(size, size), mode="bilinear", antialias=True)
