"""Black and white PNGs, one for each label of an image, so that overlapping labels lose nothing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image

from annotations.formats.writers.drawing import Drawing
from annotations.geometry.repair import Outline

MAX_SIDE = 8192


@dataclass(frozen=True)
class Mask:
    label: str
    cutout: bool
    downsample: int
    png: bytes


def write_masks(drawing: Drawing) -> Iterator[Mask]:
    downsample = 1
    while max(drawing.width, drawing.height) > MAX_SIDE * downsample:
        downsample *= 2
    groups = defaultdict(list)
    for mark in drawing.marks:
        groups[mark.label, mark.cutout].append(mark.outline)
    for (label, cutout), outlines in groups.items():
        pixels = np.zeros((-(-drawing.height // downsample), -(-drawing.width // downsample)), np.uint8)
        for outline in outlines:
            _fill(pixels, outline, downsample)
        png = BytesIO()
        Image.fromarray(pixels).save(png, "PNG", compress_level=3)
        yield Mask(label, cutout, downsample, png.getvalue())


def _fill(pixels: NDArray[np.uint8], outline: Outline, downsample: int) -> None:
    """Whiten the pixels whose centre is inside. OpenCV and Pillow add the rim, inflating small shapes."""
    rings = [
        shapely.get_coordinates(ring) / downsample - 0.5
        for ring in shapely.get_rings(shapely.get_parts(outline))
    ]
    x0, y0, x1, y1 = np.vstack([np.hstack([ring[:-1], ring[1:]]) for ring in rings]).T
    first, stop = np.ceil(np.sort([y0, y1], axis=0)).clip(0, len(pixels)).astype(int)
    for row in range(first.min(), stop.max()):
        edges = np.flatnonzero((first <= row) & (row < stop))
        crossings = x0[edges] + (row - y0[edges]) * (x1[edges] - x0[edges]) / (y1[edges] - y0[edges])
        for left, right in np.ceil(np.sort(crossings)).clip(0).astype(int).reshape(-1, 2):
            pixels[row, left:right] = 255
