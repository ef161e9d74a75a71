"""SAM's prompt encoder and mask decoder in numpy, so that the web process can answer a click."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load, save

from classifier.engine.assist.embedding import Embedding, Floats
from classifier.engine.assist.network import SAM, not_its_weights

PARTS = ("prompt_encoder.", "mask_decoder.")
HEADS, BLOCKS, MASKS, BANDS = 8, 2, 4, 32
CELLS = SAM.input_size // 16
# The tokens that lead the prompts: one for the object's presence, one for the scores, and the masks'.
LEADING, SCORE_TOKEN, FIRST_MASK_TOKEN = ("obj_score_token", "iou_token", "mask_tokens"), 1, 2


class Mark(IntEnum):
    OUTSIDE = 0
    INSIDE = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3


Prompt = tuple[float, float, Mark]  # x and y, as shares of the picture's width and height


class Decoder:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self._weights = {name: one.astype(np.float32) for name, one in weights.items()}
        kernels = {layer: self._weights[f"{layer}.weight"] for layer in ("upscale_conv1", "upscale_conv2")}
        self._kernels = {
            layer: one.transpose(0, 2, 3, 1).reshape(len(one), -1) for layer, one in kernels.items()
        }
        self._places = self._at((np.indices((CELLS, CELLS))[::-1].reshape(2, -1).T + 0.5) / CELLS)

    @classmethod
    def from_checkpoint(cls, path: Path) -> Self:
        try:
            with safe_open(path, "np") as file:
                names = [name for name in file.keys() if name.startswith(PARTS)]  # noqa: SIM118
                return cls({name.partition(".")[2]: file.get_tensor(name) for name in names})
        except (SafetensorError, KeyError) as error:
            raise not_its_weights(path) from error

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(load(content))

    def to_bytes(self) -> bytes:
        return save(self._weights)

    def masks(
        self, embedding: Embedding, prompts: Sequence[Prompt], earlier: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Four maps of logits, and the overlap that SAM expects of each. `earlier` is a map to improve on.

        The first is its answer to clear prompts. The others are three readings of an ambiguous one.
        """
        cells = (embedding.coarse + self._hint(earlier)).reshape(CELLS**2, -1)
        tokens, cells = self._exchange(self._tokens(prompts), cells)
        readers = np.stack(
            [
                self._mlp(tokens[FIRST_MASK_TOKEN + index], f"output_hypernetworks_mlps.{index}")
                for index in range(MASKS)
            ]
        )
        # Bands fit the processor's cache, where whole maps would wait for memory.
        layers = (cells.reshape(CELLS, CELLS, -1), embedding.middle, embedding.fine)
        bands = zip(*(np.split(one, BANDS) for one in layers), strict=True)
        logits = np.vstack([self._detail(*band) @ readers.T for band in bands])
        scores = 1 / (1 + np.exp(-self._mlp(tokens[SCORE_TOKEN], "iou_prediction_head")))
        return logits.transpose(2, 0, 1), scores

    def _detail(self, cells: Floats, middle: Floats, fine: Floats) -> Floats:
        maps = self._norm(self._enlarge(cells, "upscale_conv1") + middle, "upscale_layer_norm", 1e-6)
        return _gelu(self._enlarge(_gelu(maps), "upscale_conv2") + fine)

    def _tokens(self, prompts: Sequence[Prompt]) -> Floats:
        places, marks = np.array([one[:2] for one in prompts]), [one[2] for one in prompts]
        return np.vstack(
            [
                *(self._weights[f"{name}.weight"] for name in LEADING),
                self._at(places) + self._weights["point_embed.weight"][marks],
                self._weights["not_a_point_embed.weight"],
            ]
        )

    def _at(self, places: Floats) -> Floats:
        """Places as Fourier features."""
        waves = self._weights["shared_embedding.positional_embedding"]
        angles = (2 * np.pi * (2 * places - 1)).astype(np.float32) @ waves
        return np.hstack([np.sin(angles), np.cos(angles)])

    def _hint(self, earlier: Floats | None) -> Floats:
        if earlier is None:
            return self._weights["no_mask_embed.weight"]
        maps = earlier[..., None]
        for step in (1, 2):
            half = len(maps) // 2
            blocks = maps.reshape(half, 2, half, 2, -1).transpose(0, 2, 4, 1, 3).reshape(half, half, -1)
            maps = self._linear(blocks, f"mask_embed.conv{step}")
            maps = _gelu(self._norm(maps, f"mask_embed.layer_norm{step}", 1e-6))
        return self._linear(maps, "mask_embed.conv3")

    def _exchange(self, asked: Floats, cells: Floats) -> tuple[Floats, Floats]:
        """The two-way transformer: tokens look at each other and at the cells, then the cells at them."""
        tokens, places = asked, self._places
        for index in range(BLOCKS):
            block, placed = f"transformer.layers.{index}.", cells + places
            own = tokens + asked if index else tokens
            seen = self._attend(own, own, tokens, block + "self_attn")
            tokens = self._norm(tokens + seen if index else seen, block + "layer_norm1")
            seen = self._attend(tokens + asked, placed, cells, block + "cross_attn_token_to_image")
            tokens = self._norm(tokens + seen, block + "layer_norm2")
            tokens = self._norm(tokens + self._mlp(tokens, block + "mlp"), block + "layer_norm3")
            seen = self._attend(placed, tokens + asked, tokens, block + "cross_attn_image_to_token")
            cells = self._norm(cells + seen, block + "layer_norm4")
        seen = self._attend(tokens + asked, cells + places, cells, "transformer.final_attn_token_to_image")
        return self._norm(tokens + seen, "transformer.layer_norm_final_attn"), cells

    def _attend(self, queries: Floats, keys: Floats, values: Floats, layer: str) -> Floats:
        queries, keys, values = (
            self._linear(rows, f"{layer}.{name}_proj").reshape(len(rows), HEADS, -1).swapaxes(0, 1)
            for name, rows in zip("qkv", (queries, keys, values), strict=True)
        )
        # Keys run down the rows: numpy is slow to sum along a short last axis.
        affinity = keys @ queries.swapaxes(1, 2) * queries.shape[-1] ** -0.5
        shares = np.exp(affinity - affinity.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        mixed = (shares.swapaxes(1, 2) @ values).swapaxes(0, 1)
        return self._linear(mixed.reshape(len(mixed), -1), f"{layer}.o_proj")

    def _enlarge(self, maps: Floats, layer: str) -> Floats:
        """A transposed convolution in which each cell becomes two by two."""
        kernel, (rows, columns, depth) = self._kernels[layer], maps.shape
        blocks = (maps.reshape(-1, depth) @ kernel).reshape(rows, columns, 2, -1)
        spread = blocks.swapaxes(1, 2).reshape(2 * rows, 2 * columns, -1)
        return spread + self._weights[f"{layer}.bias"]

    def _mlp(self, rows: Floats, layer: str) -> Floats:
        for part in ("proj_in", "layers.0"):
            if f"{layer}.{part}.weight" in self._weights:
                rows = np.maximum(self._linear(rows, f"{layer}.{part}"), 0)
        return self._linear(rows, f"{layer}.proj_out")

    def _linear(self, rows: Floats, layer: str) -> Floats:
        weight = self._weights[f"{layer}.weight"]
        mixed = rows @ weight.reshape(len(weight), -1).T
        mixed += self._weights[f"{layer}.bias"]
        return mixed

    def _norm(self, rows: Floats, layer: str, epsilon: float = 1e-5) -> Floats:
        """In place, since fresh memory costs more than the arithmetic."""
        rows -= rows.mean(axis=-1, keepdims=True)
        rows /= np.sqrt(np.vecdot(rows, rows) / rows.shape[-1] + epsilon)[..., None]
        rows *= self._weights[f"{layer}.weight"]
        rows += self._weights[f"{layer}.bias"]
        return rows


def _gelu(values: Floats) -> Floats:
    """By tanh, which is within 0.0005 of the exact curve and several times faster than scipy's erf."""
    return 0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.0356774 * values * values)))
