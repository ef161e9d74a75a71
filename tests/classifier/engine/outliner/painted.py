"""Pictures painted from outlines, and a network that sees only colour, so that the right answer is known."""

from types import SimpleNamespace

import cv2
import numpy as np
import shapely
import torch

from annotations.imaging.picture import Picture
from annotations.imaging.tissue.mask import TissueMask
from classifier.engine.outliner.frames import TOKEN
from classifier.engine.outliner.tokens import TokenReader
from classifier.plans.outlining import Lesson, Scene

COLOURS, GROUND = ((200, 30, 30), (30, 200, 30), (30, 30, 200)), (220, 220, 220)
FEATURES = 48  # far fewer than the real network has, for speed
MIXING = np.random.default_rng(0).normal(size=(3, FEATURES)).astype(np.float32)


class Painted(Picture):
    """Of any size: only what is read is painted."""

    def __init__(self, width, height, outlines):
        self.width, self.height, self.outlines, self.reads = width, height, outlines, []

    def read(self, x, y, width, height, size):
        assert 0 <= x < x + width <= self.width
        assert 0 <= y < y + height <= self.height
        self.reads.append(((x, y, width, height), size))
        pixels, scale = np.full((size[1], size[0], 3), GROUND, np.uint8), np.divide(size, (width, height))
        for outline, colour in zip(self.outlines, COLOURS, strict=False):
            rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(outline)))
            cv2.fillPoly(pixels, [np.int32((one - (x, y)) * scale) for one in rings], colour)
        return pixels

    def _assemble(self, boxes, size):
        return (None for _box in boxes)


class ColourReader(TokenReader):
    @classmethod
    def load(cls, weights, cache=None):
        facts = {"weights_sha256": "0" * 64, "fingerprint": "colour", "device": torch.device("cpu")}
        return cls(SimpleNamespace(**facts, backbone=SimpleNamespace(title="Colour")), cache)

    def of_pixels(self, pixels):
        size = pixels.shape[1] // TOKEN, pixels.shape[0] // TOKEN
        return (cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) / np.float32(255) @ MIXING).astype(
            "f2"
        )


def painted(*outlines, size=(1000, 800), microns=None, tissue=None, histology=True):
    mask = TissueMask.filled(*size) if histology else None
    key = f"{size}-{hash(tuple(map(float, shapely.get_coordinates(outlines).ravel())))}"
    return Scene(key, Painted(*size, outlines), microns, mask.within(tissue) if tissue else mask)


def lesson(person, *outlines, **facts):
    return Lesson(painted(*outlines, **facts), person, outlines)


def layers(depth, width=1000, height=800):
    return shapely.box(0, 0, width, depth), shapely.box(0, depth, width, height)


def disc(x, y, radius):
    return shapely.Point(x, y).buffer(radius)
