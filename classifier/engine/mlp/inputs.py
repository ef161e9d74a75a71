"""The samples as the first layer sees them: the matrix X of all their rotations, and X·Xᵀ."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from filelock import FileLock
from numpy.lib.format import open_memmap
from numpy.typing import NDArray
from torch import Tensor

from classifier.engine.arrays import Pixels, require_rgb
from classifier.engine.errors import EngineError
from classifier.engine.mlp.turns import TURNS, as_left, as_right, correlate, quarter_length, quarters
from classifier.engine.training import Source, read_each
from classifier.engine.transfers import upload
from classifier.plans.mlp_time import MOST_GRAM_SAMPLES
from oralsite.translation import gettext as _

CACHE_VERSION = 1
BLOCK_PIXELS = 2**24
MOST_HELD_PIXELS = 2**28  # 1.3 GB as floats. More are converted again for each product.

Greys = NDArray[np.uint8]  # samples x size x size


def grey(sample: Pixels, size: int) -> NDArray[np.uint8]:
    require_rgb(sample)
    if sample.shape[:2] != (size, size):
        raise EngineError(
            _("This MLP takes samples of %(size)d x %(size)d pixels. Cut them to that size.") % {"size": size}
        )
    return np.asarray(cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY))


def scaled(greys: Greys, dtype: torch.dtype, device: torch.device) -> Tensor:
    """Each from its own darkest pixel, 0, to its brightest, 1. A flat one is all 0."""
    images = upload(greys, device).to(dtype)
    images -= images.amin((1, 2), keepdim=True)
    return images.div_(images.amax((1, 2), keepdim=True).clamp(min=1))


class Inputs:
    """Blocks of rows are 4 x samples x units, and blocks of weights 4 x `quarter_length` x units."""

    def __init__(self, greys: Greys, dtype: torch.dtype, device: torch.device) -> None:
        self.greys, self.dtype, self.device = greys, dtype, device
        self.count, self.size = greys.shape[:2]
        self.gram: Tensor | None = None
        step = max(1, BLOCK_PIXELS // self.size**2)
        self._spans = [slice(start, start + step) for start in range(0, self.count, step)]
        self._held = list(self._convert()) if greys.size <= MOST_HELD_PIXELS else None

    def images(self, rows: slice | NDArray[np.intp]) -> Tensor:
        return scaled(self.greys[rows], self.dtype, self.device)

    def project(self, weights: Tensor) -> Tensor:
        """X·W."""
        right = as_right(weights)
        return torch.cat([correlate(block, right) for block in self._blocks()], dim=1)

    def combine(self, coefficients: Tensor) -> Tensor:
        """Xᵀ·A."""
        total = coefficients.new_zeros(TURNS, quarter_length(self.size), coefficients.shape[-1])
        for span, block in zip(self._spans, self._blocks(), strict=True):
            total += correlate(block.mT, as_right(coefficients[:, span]))
        return total

    def lift(self, coefficients: Tensor) -> Tensor:
        """X·Xᵀ·A: in sample space where there is a Gram matrix, and otherwise by way of the pixels."""
        if self.gram is None:
            return self.project(self.combine(coefficients))
        # Rotation s of one sample meets rotation t of another as rotation s - t meets it unturned.
        return correlate(self.gram, as_right(torch.cat([coefficients[:1], coefficients[1:].flip(0)])))

    def gram_columns(self) -> Iterator[tuple[slice, Tensor]]:
        """The inner products of every rotation of every sample with a few unturned ones at a time."""
        for span in self._spans:
            yield span, self.project(quarters(self.images(span)).mT)

    def _blocks(self) -> Iterable[Tensor]:
        return self._held or self._convert()

    def _convert(self) -> Iterator[Tensor]:
        return (as_left(quarters(self.images(span))) for span in self._spans)


def load_inputs(
    sources: Sequence[Source],
    size: int,
    cache: Path,
    dtype: torch.dtype,
    device: torch.device,
    progress: Callable[[float, str], None],
) -> Inputs:
    """Samples are decoded and multiplied once for all jobs and experiments. Neither depends on a label."""
    count = len(sources)
    keys = hashlib.sha256("\n".join(source.key for source in sources).encode()).hexdigest()
    stem = f"{keys}-{size}-v{CACHE_VERSION}"

    def decode(path: Path) -> None:
        greys = open_memmap(path, "w+", np.uint8, (count, size, size))
        for row, one in enumerate(read_each(sources, lambda sample: grey(sample, size))):
            progress(
                0.7 * row / count, _("Sample %(number)d of %(total)d") % {"number": row + 1, "total": count}
            )
            greys[row] = one
        greys.flush()

    def multiply(path: Path) -> None:
        gram = torch.empty(TURNS, count, count, dtype=dtype)
        for span, columns in inputs.gram_columns():
            progress(0.7 + 0.3 * span.start / count, _("Comparing the samples with each other"))
            gram[:, :, span] = columns
        np.save(path, gram.numpy())

    inputs = Inputs(_cached(cache / "mlp" / f"{stem}.grey.npy", decode), dtype, device)
    if count <= MOST_GRAM_SAMPLES:
        gram = _cached(cache / "mlp" / f"{stem}.gram-{device.type}-{8 * dtype.itemsize}.npy", multiply)
        inputs.gram = as_left(torch.from_numpy(gram).to(device))
    return inputs


def _cached(path: Path, write: Callable[[Path], None]) -> np.ndarray:
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        try:
            return np.load(path, mmap_mode="c")
        except (FileNotFoundError, EOFError, ValueError):
            # Renamed into place, so that a killed worker leaves no half of a file under this name.
            partial = path.with_suffix(".partial.npy")
            write(partial)
            return np.load(partial.replace(path), mmap_mode="c")
