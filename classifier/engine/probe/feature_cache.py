"""A frozen backbone's output for each sample, kept on disk for all folds and later experiments.

Nothing fitted enters it, so sharing it between folds leaks nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np

from classifier.engine.arrays import FeatureMap, Features
from classifier.engine.backbones.networks import FrozenNetwork
from classifier.engine.feeding import read_ahead
from classifier.engine.probe.features import pool
from classifier.engine.training import Source

CACHE_VERSION = 2
PARTS = ("features", "varies", "deviations")


@dataclass(frozen=True)
class FeatureCache:
    folder: Path
    network: FrozenNetwork

    def fill(self, sources: Sequence[Source], progress: Callable[[int, int], object]) -> None:
        """Compute what is missing or damaged. `progress` is told how many of those are done, of how many."""
        missing = [source for source in sources if not self._holds(source)]
        computed = self.network.feature_maps(read_ahead(source.read for source in missing))
        for done, (source, feature_map) in enumerate(zip(missing, computed, strict=True), start=1):
            self._write(source, feature_map)
            progress(done, len(missing))

    def features(self, sources: Sequence[Source]) -> Features:
        return np.stack([self._read(source, "features") for source in sources])

    def feature_map(self, source: Source) -> FeatureMap:
        """Its mean is the pooled features, whatever was lost in storing it."""
        features, varies, stored = (self._read(source, part) for part in PARTS)
        deviations = np.zeros((*stored.shape[:2], len(features)), np.float32)
        deviations[..., varies > 0] = stored - pool(stored)
        return features + deviations

    def _path(self, source: Source) -> Path:
        return self.folder / f"{source.key}.{self.network.fingerprint}.v{CACHE_VERSION}.npz"

    def _holds(self, source: Source) -> bool:
        try:
            for part in PARTS:
                self._read(source, part)
        except (FileNotFoundError, BadZipFile, EOFError, KeyError, ValueError):
            return False
        return True

    def _read(self, source: Source, part: str) -> Features:
        with self._path(source).open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return stored[part].astype(np.float32)

    def _write(self, source: Source, feature_map: FeatureMap) -> None:
        path = self._path(source)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Renamed into place, so that another worker never reads half a file.
        partial = path.with_name(f"{uuid4().hex}.partial.npz")
        # Half precision is ample for a heat map; scores come from the exact pooled features.
        # A class token is the same all over the map, so those features hold all of it.
        features, varies = pool(feature_map), np.ptp(feature_map, axis=(0, 1)) > 0
        halved = (feature_map - features)[..., varies].astype(np.float16)
        np.savez(partial, features=features, varies=varies, deviations=halved)
        partial.replace(path)
