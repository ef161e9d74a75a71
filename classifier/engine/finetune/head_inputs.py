"""How a training gets what its head sees: through the trunk each time, or from a frozen trunk's cache."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from numpy.lib.format import open_memmap

from classifier.engine.arrays import Features
from classifier.engine.batching import Batching
from classifier.engine.devices import has_bfloat16
from classifier.engine.finetune.batches import Draw
from classifier.engine.finetune.copies import copied
from classifier.engine.finetune.decoded import Stack
from classifier.engine.finetune.model import FineTuned, from_logits
from classifier.engine.training import Probabilities, Rows
from classifier.engine.transfers import upload
from classifier.plans.recipes import Plan

CACHE_VERSION = 1


@dataclass(frozen=True)
class ThroughTrunk:
    """Every epoch gets fresh copies, since they cost the same."""

    plan: Plan
    model: FineTuned
    pixels: Stack
    keys: Sequence[str]

    def embeddings(self, draw: Draw, salt: Sequence[int]) -> torch.Tensor:
        return self._through(draw, salt, bfloat16=has_bfloat16(self.model.preprocessing.device))

    def probabilities(self, rows: Rows) -> Probabilities:
        return self.model.probabilities(self.samples(rows)).reshape(-1, self.model.classes)

    def samples(self, rows: Rows) -> Iterator[Stack]:
        return (self.pixels[row] for row in rows)

    def _through(self, draw: Draw, salt: Sequence[int], *, bfloat16: bool) -> torch.Tensor:
        preprocessing, keys = self.model.preprocessing, [self.keys[row] for row in draw.rows]
        batch = copied(self.plan, preprocessing.upload(self.pixels[draw.rows]), keys, draw.copies, salt)
        return self.model.network.embeddings(preprocessing.inputs(batch), bfloat16=bfloat16)


@dataclass(frozen=True)
class FromCache(ThroughTrunk):
    """One file for each copy, with a row for each sample. Nothing in it depends on a label or a fold."""

    folder: Path
    _files: dict[int, Features] = field(default_factory=dict)

    def fill(self, wanted: Sequence[Rows], progress: Callable[[int, int], object]) -> None:
        """`wanted` holds the rows of each copy."""
        done, total = 0, sum(map(len, wanted))
        for copy, rows in enumerate(wanted):
            path = self._path(copy)
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                stored = self._files[copy] = self._open(path)
                # The last column is set last, so a killed worker leaves no half of a row.
                missing = rows[stored[rows, -1] == 0].tolist()
                computed = self._computed(copy, missing)
                for count, (row, embedding) in enumerate(zip(missing, computed, strict=True)):
                    stored[row, :-1] = embedding
                    stored[row, -1] = 1
                    progress(done + count + 1, total)
            done += len(rows)

    def embeddings(self, draw: Draw, salt: Sequence[int]) -> torch.Tensor:
        rows = np.stack([self._files[copy][row, :-1] for row, copy in zip(*draw, strict=True)])
        return upload(rows, self.model.preprocessing.device)

    @torch.no_grad()
    def probabilities(self, rows: Rows) -> Probabilities:
        embeddings = upload(self._files[0][rows, :-1], self.model.preprocessing.device)
        return from_logits(self.model.network.head(embeddings).cpu().numpy())

    def _computed(self, copy: int, rows: Sequence[int]) -> Iterator[Features]:
        # The samples themselves are scored from this too, so they get full precision.
        bfloat16 = copy > 0 and has_bfloat16(self.model.preprocessing.device)
        self.model.network.eval()

        @torch.no_grad()
        def compute(some: Sequence[int]) -> list[torch.Tensor]:
            return [self._through(Draw(np.array(some), np.full(len(some), copy)), (), bfloat16=bfloat16)]

        for (embeddings,) in Batching.for_scoring(self.model.preprocessing.device).map(compute, rows):
            yield from embeddings

    def _path(self, copy: int) -> Path:
        how = (self.plan.augmentation, self.plan.jitter) if copy else ()
        made_from = (self.keys, self.model.initial_weights, self.model.preprocessing, how, CACHE_VERSION)
        return (
            self.folder / "embeddings" / f"{hashlib.sha256(repr(made_from).encode()).hexdigest()}-{copy}.npy"
        )

    def _open(self, path: Path) -> Features:
        try:
            return np.asarray(np.load(path, mmap_mode="r+"))
        except (FileNotFoundError, EOFError, ValueError):
            shape = len(self.keys), self.model.network.head.in_features + 1
            return np.asarray(open_memmap(path, "w+", np.float32, shape))
