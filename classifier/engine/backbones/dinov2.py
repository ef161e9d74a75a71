"""Turn a DINOv2 checkpoint in the transformers layout into the one that timm loads."""

import math

import torch
from torch.nn.functional import interpolate

RENAMES = (
    ("embeddings.cls_token", "cls_token"),
    ("embeddings.position_embeddings", "pos_embed"),
    ("embeddings.patch_embeddings.projection.", "patch_embed.proj."),
    ("encoder.layer.", "blocks."),
    (".attention.attention.", ".attn."),
    (".attention.output.dense.", ".attn.proj."),
    (".layer_scale1.lambda1", ".ls1.gamma"),
    (".layer_scale2.lambda1", ".ls2.gamma"),
    ("layernorm.", "norm."),
)


def to_timm(checkpoint: dict[str, torch.Tensor], input_size: int) -> dict[str, torch.Tensor]:
    state = {_rename(key): tensor for key, tensor in checkpoint.items()}
    del state["embeddings.mask_token"]  # used only in pretraining
    for key in [key for key in state if ".query." in key]:
        parts = [state.pop(key.replace("query", part)) for part in ("query", "key", "value")]
        state[key.replace("query", "qkv")] = torch.cat(parts)
    patch_size = state["patch_embed.proj.weight"].shape[-1]
    state["pos_embed"] = _resize_positions(state["pos_embed"], input_size // patch_size)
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
