"""Frozen pretrained backbones, each seen as a map of features over its input."""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from classifier.engine.arrays import Features, Pixels
from classifier.engine.backbones import tokens
from classifier.engine.backbones.building import Misfit, build
from classifier.engine.backbones.catalogue import built_as_at_first
from classifier.engine.backbones.inputs import normalised_batch
from classifier.engine.backbones.pickles import as_safetensors
from classifier.engine.backbones.weights import weights_path
from classifier.engine.batching import Batching
from classifier.engine.devices import choose_device
from classifier.engine.errors import EngineError
from classifier.plans.backbones import Backbone, Pooling
from oralsite.translation import gettext as _

FLIPS = ((), (-1,), (-2,), (-1, -2))


@dataclass(frozen=True)
class FrozenNetwork:
    backbone: Backbone
    device: torch.device
    model: Any  # timm's models share `forward_features`, but no type that declares it
    weights_sha256: str
    folder: Path | None = None  # the weights folder that it was read from
    views: int = 1  # the sample and its mirror images, whose features are averaged
    pooling: Pooling = Pooling.LAST

    def seen_as(self, pooling: Pooling, views: int = 1) -> Self:
        pooling = self.backbone.pooling if pooling is Pooling.AUTO else pooling
        has_class_token = isinstance(self.model, timm.models.VisionTransformer) and self.model.has_class_token
        if pooling is not Pooling.LAST and not has_class_token:
            raise EngineError(
                _("%(network)s has no class token, so only its last layer can give the features.")
                % {"network": self.backbone.title}
            )
        return replace(self, pooling=pooling, views=views)

    @property
    def record(self) -> dict[str, str]:
        backbone = self.backbone
        record = {"source": backbone.source, "licence": backbone.licence, "sha256": self.weights_sha256}
        if backbone.hub_id:
            return record
        # A team can edit the config of its own file.
        built = (backbone.architecture, backbone.options, backbone.input_size, backbone.mean, backbone.std)
        return record | {"config": _digest(json.dumps([*built, self.pooling], sort_keys=True))}

    def require_as_recorded(self, recorded: Mapping[str, str]) -> None:
        """A head that was fitted on one network gives scores without meaning on another."""
        if "config" in recorded and recorded["config"] != self.record.get("config"):
            raise EngineError(
                _("The config of %(network)s has changed since training. Restore it, or train again.")
                % {"network": self.backbone.title}
            )
        if "config" not in recorded and not built_as_at_first(self.backbone, self.folder):
            raise EngineError(
                _(
                    "This model was trained by a version of oralsite that ignored part of the config of "
                    "%(network)s. Its results describe a wrongly loaded network. Train it again."
                )
                % {"network": self.backbone.title}
            )

    @cached_property
    def fingerprint(self) -> str:
        """Of all that decides its output, such as an input size that a team has corrected."""
        return _digest(repr((self.backbone, self.weights_sha256, self.views, self.pooling, self.device.type)))

    @cached_property
    def feature_width(self) -> int:
        return self.feature_maps([np.zeros((1, 1, 3), np.uint8)]).shape[-1]

    def features(self, samples: Iterable[Pixels]) -> Iterator[Features]:
        """What a probe sees of each sample, in order, as one array of rows for each batch."""
        return Batching.for_scoring(self.device).map(
            lambda batch: [self.feature_maps(batch).mean((1, 2)).cpu().numpy()], samples
        )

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
        if self.pooling is Pooling.LAYERS:
            return tokens.of_layers(self.model, batch)
        output = self.model.forward_features(batch)
        if output.ndim == 4:
            return output if getattr(self.model, "output_fmt", "") == "NHWC" else output.permute(0, 2, 3, 1)
        count = math.isqrt(output.shape[1] - getattr(self.model, "num_prefix_tokens", 0)) ** 2
        if count == output.shape[1]:
            return tokens.as_grid(output)
        # Register tokens lie between the class token and the patches.
        join = tokens.around_class_token if self.pooling is Pooling.CLASS else tokens.with_class_token
        return join(output[:, :1], output[:, -count:])


def load_network(
    backbone: Backbone, *, weights_folder: Path | None = None, device: torch.device | None = None
) -> FrozenNetwork:
    """The backbone with all of its pretrained weights, or an error: never a random start."""
    path = weights_path(backbone, weights_folder)
    with path.open("rb") as weights:
        sha256 = hashlib.file_digest(weights, "sha256").hexdigest()
    facts = {"path": path, "network": backbone.title, "source": backbone.hub_id}
    try:
        model = build(backbone, load_file(as_safetensors(path, sha256) if path.suffix == ".bin" else path))
    except Misfit as misfit:
        message = (
            _("%(path)s does not hold the weights of %(network)s. %(how)s Fetch it again from %(source)s.")
            if backbone.hub_id
            else _(
                "%(path)s does not hold the weights of the network that its config describes. %(how)s "
                "Add the arguments of its model card to the config, and train again."
            )
        )
        raise EngineError(message % (facts | {"how": misfit})) from misfit
    except (SafetensorError, KeyError, RuntimeError) as error:
        message = _(
            "%(path)s is damaged, or does not hold the weights of %(network)s. Delete it and "
            "fetch it again from its publisher."
        )
        raise EngineError(message % facts) from error
    device = device or choose_device()
    model.eval().requires_grad_(False).to(device, memory_format=torch.channels_last)
    return FrozenNetwork(backbone, device, model, sha256, weights_folder)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
