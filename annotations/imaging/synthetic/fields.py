"""Smooth and random values over a picture, from which every texture is made."""

import cv2
import numpy as np
from numpy.random import Generator

Field = np.ndarray
Shape = tuple[int, int]
Points = list[tuple[float, float]]


def noise(rng: Generator, shape: Shape, grain: float, stretch: float = 1.0) -> Field:
    """Smooth noise of about unit spread, in blobs `grain` pixels tall and `stretch` times as wide."""
    height, width = shape
    coarse = (int(height / grain) + 2, int(width / (grain * stretch)) + 2)
    values = rng.standard_normal(coarse, dtype=np.float32)
    return cv2.resize(values, (width, height), interpolation=cv2.INTER_CUBIC)


def clouds(rng: Generator, shape: Shape, grain: float, octaves: int = 4) -> Field:
    """Noise with ever finer and fainter detail, which hides the grid that it was drawn on."""
    total = noise(rng, shape, grain)
    for octave in range(1, octaves):
        total += 0.6**octave * noise(rng, shape, grain / 2.1**octave)
    return total * 0.9


def ramp(values: Field, zero: float, one: float) -> Field:
    """Ease from 0 where the values equal `zero` to 1 where they equal `one`."""
    share = np.clip((values - float(zero)) / float(one - zero), 0, 1)
    return share * share * (3 - 2 * share)


def blur(values: Field, sigma: float) -> Field:
    return cv2.GaussianBlur(values.astype(np.float32, copy=False), (0, 0), sigma)


def pixel_grid(shape: Shape) -> tuple[Field, Field]:
    """The x and the y of every pixel."""
    x, y = np.meshgrid(np.arange(shape[1], dtype=np.float32), np.arange(shape[0], dtype=np.float32))
    return x, y


def sample(values: Field, x: Field, y: Field) -> Field:
    """Read the values at other positions, which bends whatever they show."""
    return cv2.remap(values, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
