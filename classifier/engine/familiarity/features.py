"""The texture of a sample, as ResNet-18's middle stages see it without colour. It loads torch.

Another laboratory differs in colour, contrast and sharpness. So a sample is made grey, given one contrast,
and halved. The last stage knows objects, and tells tissues apart less well.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

import cv2
import numpy as np
import torch

from classifier.engine.arrays import Features, Pixels, require_rgb
from classifier.engine.backbones.networks import FrozenNetwork, load_network
from classifier.engine.backbones.weights import weights_path
from classifier.engine.batching import Batching
from classifier.engine.devices import layout_for
from classifier.engine.familiarity.summary import WIDTH
from classifier.engine.training import Source, read_each
from classifier.engine.transfers import staged, upload
from classifier.plans.backbones import BACKBONES

BACKBONE, SIDE, STAGES = "resnet18", 112, [2, 3]
LEAST_CONTRAST = 0.02  # or the noise of an empty tile would be raised to that of tissue
CACHE_VERSION = 1


@dataclass(frozen=True)
class Extractor:
    network: FrozenNetwork

    def features(self, samples: Iterable[Pixels]) -> Features:
        return np.array(list(self._each(map(_standardised, samples))), np.float32).reshape(-1, WIDTH)

    def cached(self, sources: Sequence[Source], folder: Path, progress: Callable[[float], None]) -> Features:
        """Like `features`. They are kept in `folder` for later experiments on the same samples."""
        name = f"texture-{self.network.weights_sha256[:16]}.v{CACHE_VERSION}.npy"
        paths = [folder / f"{source.key}.{name}" for source in sources]
        found, missing = np.empty((len(sources), WIDTH), np.float32), []
        for row, path in enumerate(paths):
            try:
                found[row] = np.load(path, allow_pickle=False)
            except (OSError, EOFError, ValueError):
                missing.append(row)
        computed = self._each(read_each((sources[row] for row in missing), _standardised))
        for done, (row, features) in enumerate(zip(missing, computed, strict=True), start=1):
            found[row] = features
            _write(paths[row], features)
            progress(done / len(missing))
        return found

    def _each(self, pictures: Iterable[Features]) -> Iterator[Features]:
        device = self.network.device
        batching = Batching.for_scoring(device)
        for (rows,) in batching.map(self._features, pictures, lambda some: staged(np.stack(some), device)):
            yield from rows

    @torch.inference_mode()
    def _features(self, pictures: torch.Tensor) -> list[torch.Tensor]:
        batch = upload(pictures, self.network.device)[:, None].expand(-1, 3, -1, -1)
        stages = self.network.fast.model.forward_intermediates(
            batch.contiguous(memory_format=layout_for(batch.device)),
            indices=STAGES,
            stop_early=True,
            intermediates_only=True,
        )
        pooled = torch.cat([one.mean((2, 3)) for one in stages], dim=1)
        return [torch.nn.functional.normalize(pooled)]


def load_extractor(weights_folder: Path | None) -> Extractor:
    path = weights_path(BACKBONES[BACKBONE], weights_folder)
    return _loaded(weights_folder, path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _loaded(weights_folder: Path | None, _changed_at: int) -> Extractor:
    return Extractor(load_network(BACKBONES[BACKBONE], weights_folder=weights_folder))


def _standardised(sample: Pixels) -> Features:
    require_rgb(sample)
    small = cv2.resize(np.ascontiguousarray(sample), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    grey = small.mean(axis=2, dtype=np.float32) / 255
    return np.asarray((grey - grey.mean()) / max(float(grey.std()), LEAST_CONTRAST), np.float32)


def _write(path: Path, features: Features) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Renamed into place, so that another worker never reads half a file.
    partial = path.with_name(f"{uuid4().hex}.partial.npy")
    np.save(partial, features)
    partial.replace(path)
