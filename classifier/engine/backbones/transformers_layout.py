"""Turn a ViT or DINOv2 of the transformers library, config and checkpoint, into timm's."""

import math
import re
from collections.abc import Mapping
from typing import Any

import torch
from torch.nn.functional import interpolate

from classifier.engine.errors import EngineError
from classifier.plans.backbones import SWIGLU
from oralsite.translation import gettext as _

ARCHITECTURE = "vit_base_patch16_224"  # any would do, since the config gives every size
# Of both kinds of config, for the keys that a saved one may leave out.
DEFAULTS: dict[str, Any] = {
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "hidden_act": "gelu",
    "qkv_bias": True,
    "image_size": 224,
}
OF_KIND: dict[str, dict[str, Any]] = {
    "vit": {"patch_size": 16, "layer_norm_eps": 1e-12, "intermediate_size": 3072},
    "dinov2": {"patch_size": 14, "layer_norm_eps": 1e-6, "mlp_ratio": 4, "use_swiglu_ffn": False},
}
NOT_NEEDED = ("embeddings.mask_token", "pooler.", "classifier.")  # for pretraining, or part of a head
RENAMES = (
    ("embeddings.cls_token", "cls_token"),
    ("embeddings.position_embeddings", "pos_embed"),
    ("embeddings.patch_embeddings.projection.", "patch_embed.proj."),
    ("encoder.layer.", "blocks."),
    (".attention.attention.", ".attn."),
    (".attention.output.dense.", ".attn.proj."),
    (".layer_scale1.lambda1", ".ls1.gamma"),
    (".layer_scale2.lambda1", ".ls2.gamma"),
    (".layernorm_before.", ".norm1."),
    (".layernorm_after.", ".norm2."),
    (".intermediate.dense.", ".mlp.fc1."),
    (".output.dense.", ".mlp.fc2."),
    (".mlp.weights_in.", ".mlp.fc1."),
    (".mlp.weights_out.", ".mlp.fc2."),
    ("layernorm.", "norm."),
)


def timm_options(name: str, stated: Mapping[str, Any]) -> dict[str, Any]:
    kind = stated["model_type"]
    config = DEFAULTS | OF_KIND.get(kind, {}) | dict(stated)
    for key, supported in (("model_type", tuple(OF_KIND)), ("hidden_act", ("gelu",))):
        if config[key] not in supported:
            raise EngineError(
                _("%(network)s is not supported: its config has %(key)s '%(value)s'. Supported: %(choices)s.")
                % {"network": name, "key": key, "value": config[key], "choices": ", ".join(supported)}
            )
    width = config["hidden_size"]
    options = {
        "img_size": config["image_size"],
        "patch_size": config["patch_size"],
        "embed_dim": width,
        "depth": config["num_hidden_layers"],
        "num_heads": config["num_attention_heads"],
        "qkv_bias": config["qkv_bias"],
        "norm_eps": config["layer_norm_eps"],
    }
    if kind == "vit":
        hidden = config["intermediate_size"]
    else:
        # Its positions are stored for the largest size that it was trained at, and resized.
        options |= {"img_size": DEFAULTS["image_size"], "init_values": 1.0}
        hidden = int(width * config["mlp_ratio"])
        if config["use_swiglu_ffn"]:
            options |= SWIGLU
            hidden = 2 * 8 * math.ceil(int(hidden * 2 / 3) / 8)
    # timm multiplies by the width again, and rounds down.
    return options | {"mlp_ratio": (hidden + 0.5) / width}


def to_timm(checkpoint: dict[str, torch.Tensor], input_size: int) -> dict[str, torch.Tensor]:
    bare = {re.sub(r"^(vit|dinov2)\.", "", key): tensor for key, tensor in checkpoint.items()}
    state = {_rename(key): tensor for key, tensor in bare.items() if not key.startswith(NOT_NEEDED)}
    for key in [key for key in state if ".query." in key]:
        parts = [state.pop(key.replace("query", part)) for part in ("query", "key", "value")]
        state[key.replace("query", "qkv")] = torch.cat(parts)
    patch_size = state["patch_embed.proj.weight"].shape[-1]
    state["pos_embed"] = _resize_positions(state["pos_embed"].float(), input_size // patch_size)
    return state


def _rename(key: str) -> str:
    for theirs, ours in RENAMES:
        key = key.replace(theirs, ours)
    return key


def _resize_positions(positions: torch.Tensor, side: int) -> torch.Tensor:
    # Bicubic without antialiasing, as the model's publisher does it; timm's own resampling differs.
    of_class, of_patches = positions[:, :1], positions[:, 1:]
    stored_side = math.isqrt(of_patches.shape[1])
    grid = of_patches.unflatten(1, (stored_side, stored_side)).permute(0, 3, 1, 2)
    grid = interpolate(grid, size=(side, side), mode="bicubic")
    return torch.cat([of_class, grid.flatten(2).transpose(1, 2)], dim=1)
