"""All samples decoded once into one memory-mapped array, which every epoch, fold and worker shares."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.lib.format import open_memmap
from numpy.typing import NDArray

from classifier.engine.arrays import Pixels
from classifier.engine.backbones.inputs import resized
from classifier.engine.training import Source, read_each

DECODED_VERSION = 1

Stack = NDArray[np.uint8]  # samples x side x side x RGB


def square(sample: Pixels, side: int) -> Pixels:
    return resized(sample, side)[0].permute(1, 2, 0).numpy()


def decoded(
    sources: Sequence[Source], side: int, folder: Path, progress: Callable[[int, int], object]
) -> Stack:
    """`progress` is told how many are done, of how many, unless they were decoded before."""
    digest = hashlib.sha256("\n".join(source.key for source in sources).encode()).hexdigest()
    path = folder / "decoded" / f"{digest}-{side}.v{DECODED_VERSION}.npy"
    path.parent.mkdir(parents=True, exist_ok=True)
    # The folds of an experiment start together: one decodes, and the others wait for it.
    with FileLock(path.with_suffix(".lock")):
        if not _is_whole(path):
            partial = path.with_suffix(".partial")
            stack = open_memmap(partial, mode="w+", dtype=np.uint8, shape=(len(sources), side, side, 3))
            for row, pixels in enumerate(read_each(sources, lambda sample: square(sample, side))):
                stack[row] = pixels
                progress(row + 1, len(sources))
            stack.flush()
            del stack  # Windows cannot rename a mapped file
            partial.replace(path)
        return np.load(path, mmap_mode="r")


def _is_whole(path: Path) -> bool:
    try:
        np.load(path, mmap_mode="r")
    except (FileNotFoundError, EOFError, ValueError):
        return False
    return True
