"""Frozen pretrained backbones, each seen as a map of features over its input."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from classifier.engine.arrays import Pixels
from classifier.engine.backbones import dinov2
from classifier.engine.backbones.inputs import normalised_batch
from classifier.engine.backbones.weights import weights_path
from classifier.engine.devices import choose_device
from classifier.engine.errors import EngineError
from classifier.plans.backbones import Backbone
from oralsite.translation import gettext as _

FLIPS = ((), (-1,), (-2,), (-1, -2))


@dataclass(frozen=True)
class FrozenNetwork:
    backbone: Backbone
    device: torch.device
    model: Any  # timm's models share `forward_features`, but no type that declares it
    weights_sha256: str
    views: int = 1  # the sample and its mirror images, whose features are averaged

    @property
    def record(self) -> dict[str, str]:
        return {
            "source": self.backbone.source,
            "licence": self.backbone.licence,
            "sha256": self.weights_sha256,
        }

    @cached_property
    def fingerprint(self) -> str:
        """Of all that decides its output, such as an input size that a team has corrected."""
        facts = (self.backbone, self.weights_sha256, self.views, self.device.type)
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    @cached_property
    def feature_width(self) -> int:
        return self.feature_maps([np.zeros((1, 1, 3), np.uint8)]).shape[-1]

    @torch.inference_mode()
    def feature_maps(self, samples: Sequence[Pixels]) -> torch.Tensor:
        """Samples x rows x columns x features. The mean over rows and columns is what a probe sees."""
        # Not bfloat16: twice as fast, but it moves scores by up to 0.07, so calls would vary by machine.
        batch = normalised_batch(samples, self.backbone, self.device)
        maps = [
            self.forward(batch.flip(axes)).flip([axis - 1 for axis in axes]) for axes in FLIPS[: self.views]
        ]
        return torch.stack(maps).mean(0)

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        output = self.model.forward_features(batch)
        if output.ndim == 4:
            return output if getattr(self.model, "output_fmt", "") == "NHWC" else output.permute(0, 2, 3, 1)
        side = math.isqrt(output.shape[1] - getattr(self.model, "num_prefix_tokens", 0))
        tokens = output[:, -(side**2) :]
        if output.shape[1] > side**2:
            # The class token has no place in the picture, so every patch carries a copy.
            tokens = torch.cat([output[:, :1].expand_as(tokens), tokens], dim=-1)
        return tokens.unflatten(1, (side, side))


def load_network(
    backbone: Backbone, *, weights_folder: Path | None = None, device: torch.device | None = None
) -> FrozenNetwork:
    """The backbone with all of its pretrained weights, or an error: never a random start."""
    path = weights_path(backbone, weights_folder)
    try:
        model = _build(backbone, load_file(path))
    except (SafetensorError, KeyError, RuntimeError, TypeError) as error:
        message = (
            _(
                "%(path)s is damaged, or does not hold the weights of %(network)s. Delete it and "
                "fetch it again from %(source)s."
            )
            if backbone.hub_id
            else _(
                "%(path)s is damaged, or does not hold the weights of %(network)s. Delete it and "
                "fetch it again from its publisher."
            )
        )
        raise EngineError(
            message % {"path": path, "network": backbone.title, "source": backbone.hub_id}
        ) from error
    device = device or choose_device()
    model.eval().requires_grad_(False).to(device, memory_format=torch.channels_last)
    with path.open("rb") as weights:
        return FrozenNetwork(backbone, device, model, hashlib.file_digest(weights, "sha256").hexdigest())


def _build(backbone: Backbone, checkpoint: dict[str, torch.Tensor]) -> Any:
    if backbone.from_transformers:
        checkpoint = dinov2.to_timm(checkpoint, backbone.input_size)
    options: dict[str, Any] = backbone.options | {"num_classes": 0}
    model = timm.create_model(backbone.architecture, **options)
    # Every weight that the network has must be in the file. The classifier that it came with is not needed.
    model.load_state_dict({name: checkpoint[name] for name in model.state_dict()})
    return model
