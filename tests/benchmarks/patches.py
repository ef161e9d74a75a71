"""For the training benchmarks: made-up patches, smooth or fine-grained by class, and the timing."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch

from classifier.engine.devices import choose_device
from classifier.engine.training import Examples, Folders, Source, Watcher

SIDE = 128


def examples(patients, each):
    random, owners = np.random.default_rng(0), np.repeat(np.arange(patients), each)
    labels = np.arange(len(owners)) % 2
    coarse = [random.integers(0, 256, (4 + 60 * label,) * 2 + (3,), dtype=np.uint8) for label in labels]
    pixels = np.stack([cv2.resize(one, (SIDE, SIDE)) for one in coarse])
    sources = [Source(str(row), lambda one=one: one) for row, one in enumerate(pixels)]
    return Examples(sources, labels, owners), pixels


def timed(work):
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def timed_warm(work):
    """A GPU loads its kernels at their first use, which would count against the side that goes first."""
    if choose_device().type == "cuda":
        work()
    return timed(work)


def as_torch_comes():
    """For a baseline: without oralsite's settings, cuDNN may use TF32 and kernels that do not repeat."""
    return torch.backends.cudnn.flags(enabled=True, deterministic=False, allow_tf32=True)


def trained(trainer, plan, data, tasks):
    """Each task's outcome, from an empty cache."""
    with TemporaryDirectory() as cache:
        return {one.task: one for one in trainer(plan, data, Folders(Path(cache))).train(tasks, Watcher())}
