"""Made-up patches for the training benchmarks: smooth or fine-grained, by class."""

import time

import cv2
import numpy as np

from classifier.engine.training import Examples, Source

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
