"""A protruded tongue. Positions run from -1 to 1 across (u) and down (v) the picture."""

import cv2
import numpy as np
from numpy.random import Generator

from .fields import Field, Shape, blur, clouds, noise, ramp
from .surface import Surface, flat


def tongue_radius(rng: Generator, u: Field, v: Field) -> Field:
    """0 in the middle of the tongue and 1 on its edge."""
    half_width = rng.uniform(0.86, 0.92) * (1 - 0.1 * ramp(v, 0, 1.2))
    length = 0.93 + 0.12 * ramp(v, 0, 0.6)
    radius = (np.abs(u / half_width) ** 2.6 + np.abs((v - 0.22) / length) ** 2.6) ** (1 / 2.6)
    return radius * (1 + 0.009 * clouds(rng, u.shape, 170, 3))


def draw_tongue(rng: Generator, u: Field, v: Field, radius: Field, bald: Field) -> Surface:
    """Papillae cover the middle, except where it is `bald`; the smooth sides show their vessels."""
    shape = u.shape
    dorsum = ramp(radius, 0.98, 0.6) * (1 - bald)
    mottling = clouds(rng, shape, 110, 5)
    midline = np.abs(u + 0.011 * clouds(rng, shape, 60, 2))
    furrow = ramp(midline, 0.026, -0.006) * ramp(v, 0.85, 0.2) * ramp(mottling, -1.5, 1) * rng.uniform(0.3, 1)
    filiform = noise(rng, shape, 4.4, 1.1) + 0.6 * noise(rng, shape, 7)
    fungiform = _fungiform_papillae(rng, shape) * (1 - bald) * ramp(v, -0.7, 0.6)

    dome = 0.27 * shape[1] * np.sqrt(np.maximum(1.03 - radius * radius * np.sqrt(radius), 0.001))
    relief = dome - 20 * ramp(midline, 0.3, 0) * ramp(v, 1.1, 0.3) + 3.2 * noise(rng, shape, 130)
    relief += (
        0.5 * noise(rng, shape, 34) + 0.24 * filiform * (0.12 + 1.2 * dorsum) + 0.9 * fungiform - 2.5 * furrow
    )
    # The sides of the tongue are folded where they rest against the teeth.
    relief += 2.2 * noise(rng, shape, 34, 4) * ramp(radius, 0.66, 0.95) * ramp(np.abs(u), 0.4, 0.7)

    pink = rng.normal((204, 122, 122), 3) + rng.normal(0, 5)
    tongue = Surface(flat(tuple(pink), u), relief, 1 - 0.55 * dorsum)
    tongue.paint((176, 80, 88), 0.3 * ramp(radius, 0.6, 1) + 0.14 + 0.12 * mottling)
    tongue.paint((160, 52, 76), 0.4 * _vessels(rng, shape) * ramp(radius, 0.68, 0.92))
    coating = rng.uniform(0.3, 0.5) * dorsum * (0.55 + 0.45 * ramp(v, 0.8, -0.4))
    tongue.paint((228, 196, 196), coating * (0.85 + 0.36 * filiform - 0.16 * mottling))
    tongue.paint((196, 84, 96), 0.75 * fungiform + 0.35 * furrow)
    return tongue


def _fungiform_papillae(rng: Generator, shape: Shape) -> Field:
    canvas = np.zeros(shape, np.uint8)
    count = shape[0] * shape[1] // 1500
    for x, y, size, shade in rng.integers((0, 0, 2, 70), (shape[1], shape[0], 5, 255), (count, 4)).tolist():
        cv2.circle(canvas, (x, y), size, shade, -1)
    return blur(canvas, 1.5) / 255


def _vessels(rng: Generator, shape: Shape) -> Field:
    canvas = np.zeros(shape, np.uint8)
    for _ in range(320):
        heading = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.4, 18))
        steps = 5 * np.column_stack([np.cos(heading), np.sin(heading)])
        path = (rng.uniform(0, shape[::-1]) + np.cumsum(steps, axis=0)).astype(np.int32)
        cv2.polylines(canvas, [path], False, int(rng.integers(60, 200)), int(rng.integers(1, 3)))
    return blur(canvas, 1.6) / 255
