"""SAM's image encoder: timm's Hiera trunk and a feature pyramid, from weights in transformers' layout."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm import create_model
from torch.nn.functional import conv2d, interpolate

from annotations.imaging.picture import Pixels
from classifier.engine.assist.embedding import Embedding
from classifier.engine.assist.network import SAM, not_its_weights

TRUNK = "vision_encoder.backbone."
TIMM_NAMES = {"layer_norm": "norm", "proj_in": "fc1", "proj_out": "fc2", "projection": "proj"}


class Encoder:
    """On the processor: starting a GPU takes longer than one picture, and a training may have filled it."""

    def __init__(self, path: Path) -> None:
        self._trunk = create_model(SAM.architecture, num_classes=0, weight_init="skip").eval()
        self._trunk.head = torch.nn.Identity()
        try:
            self._weights = {name: one.float() for name, one in load_file(path).items()}
            own = {_in_timm(name): one for name, one in self._weights.items() if name.startswith(TRUNK)}
            self._trunk.load_state_dict(own)
        except (SafetensorError, RuntimeError) as error:
            raise not_its_weights(path) from error

    @torch.inference_mode()
    def embed(self, pixels: Pixels) -> Embedding:
        """`pixels` is a square of the network's input size."""
        scaled = (torch.tensor(pixels) / 255 - torch.tensor(SAM.mean)) / torch.tensor(SAM.std)
        stages = self._trunk.forward_intermediates(  # type: ignore[operator]
            scaled.permute(2, 0, 1)[None], intermediates_only=True, coarse=True
        )
        top, coarse, middle, fine = (
            self._mix(stage, f"vision_encoder.neck.convs.{index}") for index, stage in enumerate(stages[::-1])
        )
        # SAM 2 also follows objects through videos, and this marks a frame that has no past.
        still = self._weights["no_memory_embedding"].view(1, -1, 1, 1)
        maps = (
            self._mix(fine, "mask_decoder.conv_s0"),
            self._mix(middle, "mask_decoder.conv_s1"),
            coarse + interpolate(top, scale_factor=2) + still,
        )
        return Embedding(*(one[0].permute(1, 2, 0).contiguous().numpy() for one in maps))

    def _mix(self, maps: torch.Tensor, layer: str) -> torch.Tensor:
        return conv2d(maps, self._weights[f"{layer}.weight"], self._weights[f"{layer}.bias"])


def _in_timm(name: str) -> str:
    for theirs, timms in TIMM_NAMES.items():
        name = name.replace(theirs, timms)
    return name.removeprefix(TRUNK)
