"""The frozen network's tokens for a frame of an image, and their cache.

Nothing fitted enters the cache, so sharing it between folds and outliners leaks nothing.
"""

import os
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Self
from uuid import uuid4

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import interpolate

from classifier.engine.arrays import Pixels, require_rgb
from classifier.engine.backbones.inputs import normalised
from classifier.engine.backbones.networks import FrozenNetwork, load_network
from classifier.engine.outliner.frames import TOKEN, Frame
from classifier.engine.outliner.weights import FEATURES, LAYERS
from classifier.engine.transfers import upload
from classifier.plans.backbones import BACKBONES
from classifier.plans.outlining import BACKBONE, Scene

CACHE_VERSION = 1
CACHED_BYTES = 96 * 2**20  # for one image
PUBLISHED_SIDE = 518  # at which its positions are stored

Tokens = NDArray[np.float16]  # rows x columns x features


@dataclass(frozen=True)
class TokenReader:
    network: FrozenNetwork
    cache: Path | None = None

    @classmethod
    def load(cls, weights: Path | None, cache: Path | None = None) -> Self:
        backbone = replace(
            BACKBONES[BACKBONE], input_size=PUBLISHED_SIDE, options={"img_size": PUBLISHED_SIDE}
        )
        return cls(load_network(backbone, weights_folder=weights), cache)

    def read(self, scene: Scene, frame: Frame, turns: int = 0) -> Tokens:
        """The network sees the pixels after so many quarter turns. The tokens are upright again."""
        if self.cache is None or not scene.key:
            return self._turned(frame.pixels(scene.picture), turns)
        name = "-".join(map(str, (*astuple(frame), turns)))
        folder = self.cache / f"{scene.key}.tokens"
        path = folder / f"{name}.{self.network.fingerprint}.v{CACHE_VERSION}.npy"
        with suppress(OSError, EOFError, ValueError):
            tokens = np.load(path, allow_pickle=False)
            if tokens.shape == (frame.rows, frame.columns, FEATURES):
                os.utime(path)
                return tokens
        tokens = self._turned(frame.pixels(scene.picture), turns)
        # A cache that is full, or is being emptied, only costs time.
        with suppress(OSError):
            _store(path, tokens)
        return tokens

    def _turned(self, pixels: Pixels, turns: int) -> Tokens:
        return np.rot90(self.of_pixels(np.rot90(pixels, turns).copy()), -turns).copy()

    @torch.inference_mode()
    def of_pixels(self, pixels: Pixels) -> Tokens:
        require_rgb(pixels)
        model, grid = self.network.model, (pixels.shape[0] // TOKEN, pixels.shape[1] // TOKEN)
        batch = upload(pixels, self.network.device)[None].permute(0, 3, 1, 2)
        patches = model.patch_embed.proj(normalised(batch, self.network.backbone))
        stored = model.pos_embed[:, 1:].unflatten(1, model.patch_embed.grid_size).permute(0, 3, 1, 2)
        patches = patches + interpolate(stored, size=grid, mode="bicubic")
        state = torch.cat([model.cls_token + model.pos_embed[:, :1], patches.flatten(2).transpose(1, 2)], 1)
        taken = []
        for depth, block in enumerate(model.blocks, start=1):
            state = block(state)
            if depth in LAYERS:
                taken.append(model.norm(state)[0, 1:])
        return torch.cat(taken, dim=-1).unflatten(0, grid).half().cpu().numpy()


def _store(path: Path, tokens: Tokens) -> None:
    """Those that were used longest ago make room."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Renamed into place, so that another worker never reads half a file.
    partial = path.with_name(f"{uuid4().hex}.partial.npy")
    np.save(partial, tokens)
    partial.replace(path)
    room = CACHED_BYTES
    for one in sorted(path.parent.iterdir(), key=lambda one: -one.stat().st_mtime_ns):
        room -= one.stat().st_size
        if room < 0:
            one.unlink()
