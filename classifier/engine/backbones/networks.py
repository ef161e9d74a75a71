"""Frozen pretrained backbones, each seen as a map of features over its input."""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, tee
from pathlib import Path
from typing import Any, Self

import numpy as np
import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from classifier.engine.arrays import FeatureMap, Features, Pixels
from classifier.engine.backbones import tokens
from classifier.engine.backbones.building import Misfit, build
from classifier.engine.backbones.catalogue import built_as_at_first
from classifier.engine.backbones.inputs import normalised, stacked
from classifier.engine.backbones.pickles import as_safetensors
from classifier.engine.backbones.weights import weights_path
from classifier.engine.batching import Batching
from classifier.engine.devices import choose_device, layout_for
from classifier.engine.errors import EngineError
from classifier.engine.kernels.folding import folded
from classifier.engine.kernels.winograd import use_winograd
from classifier.engine.transfers import upload
from classifier.plans.backbones import Backbone, Pooling
from oralsite.translation import gettext as _

FLIPS = ((-1,), (-2,), (-1, -2))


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
    @torch.no_grad()
    def feature_width(self) -> int:
        side = self.backbone.input_size
        return self.forward(torch.zeros(1, 3, side, side, device=self.device)).shape[-1]

    @cached_property
    def fast(self) -> Self:
        """The same network, rearranged for inference. Later changes to `model` do not reach it."""
        model = folded(self.model)
        use_winograd(model)
        return replace(self, model=model)

    def feature_maps(
        self, samples: Iterable[Pixels], *, batch_size: int | None = None
    ) -> Iterator[FeatureMap]:
        """Of each sample. The mean over rows and columns is what a probe sees."""
        # Not bfloat16: twice as fast, but it moves scores by up to 0.07, so calls would vary by machine.
        batching = Batching(batch_size) if batch_size else Batching.for_scoring(self.device)
        for (maps,) in batching.map(lambda batch: [self._maps(batch)], samples, self._stacked):
            yield from maps

    def features(self, samples: Iterable[Pixels]) -> Iterator[Features]:
        """The means of the maps, in order, as one array for each batch. CUDA computes them in float16."""
        if self.device.type != "cuda":
            yield from self._pooled(samples, half=False)
            return
        samples, kept = tee(samples)
        for rows in self._pooled(samples, half=True):
            batch = list(islice(kept, len(rows)))
            # A few networks pass the range of float16.
            yield from [rows] if np.isfinite(rows).all() else self._pooled(batch, half=False)

    def _pooled(self, samples: Iterable[Pixels], *, half: bool) -> Iterator[Features]:
        def means(batch: torch.Tensor) -> list[torch.Tensor]:
            with torch.autocast("cuda", torch.float16) if half else nullcontext():
                return [self._maps(batch).mean((1, 2))]

        return (rows for (rows,) in Batching.for_scoring(self.device).map(means, samples, self._stacked))

    def _stacked(self, samples: Sequence[Pixels]) -> torch.Tensor:
        return stacked(samples, self.backbone.input_size, self.device)

    @torch.inference_mode()
    def _maps(self, stack: torch.Tensor) -> torch.Tensor:
        batch = normalised(upload(stack, self.device).permute(0, 3, 1, 2), self.backbone)
        total = self.fast.forward(batch).float()
        for axes in FLIPS[: self.views - 1]:
            total = total + self.fast.forward(batch.flip(axes)).flip([axis - 1 for axis in axes])
        return total / self.views

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        """Samples x rows x columns x features."""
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
    model.eval().requires_grad_(False).to(device, memory_format=layout_for(device))
    return FrozenNetwork(backbone, device, model, sha256, weights_folder)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
