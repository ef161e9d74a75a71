"""An Aperio slide of real fields on glass: `python -m tests.benchmarks.large_slide FILE [--side 40000]`.

It is scanned at 0.25 µm, a quarter of it is tissue, and four neighbouring fields of that are carcinoma.
"""

import argparse
import json
from functools import cache
from itertools import product
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import tifffile

from tests.shared_data import DATA

MICRONS, TILE, FIELD, LEVELS = 0.25, 240, 1440, (1, 4, 16)
# Quality and chroma subsampling. Most scanners store YCbCr; older Aperios store RGB, in twice the bytes.
COLOURS = {"ycbcr": (80, (2, 2)), "rgb": (70, (1, 1))}
FOCUS = 2  # fields along each side
GLASS = 0


def write_slide(path, side, colours="ycbcr"):
    """Returns which fields hold tissue (rows x columns), and the box of the focus."""
    random = np.random.default_rng(0)
    glass = (np.float32([243, 241, 244]) + random.normal(0, 2, (FIELD, FIELD, 1))).astype(np.uint8)
    normal, carcinoma = _fields("Normal_400x"), _fields("OSCC_400x")[: FOCUS**2]
    count = -(-side // FIELD)
    y, x = (np.indices((count + 1, count + 1)) + 0.5) * FIELD / side - 0.5
    tissue = np.hypot((x + y) / 0.53, (x - y) / 0.3) < 1
    layout = np.where(tissue, 1 + random.integers(len(normal), size=tissue.shape), GLASS)
    at = (count - 1) // 2
    layout[at : at + FOCUS, at : at + FOCUS] = 1 + len(normal) + np.arange(FOCUS**2).reshape(FOCUS, FOCUS)
    header = f"Aperio Image Library|AppMag = 40|MPP = {MICRONS}"
    with tifffile.TiffWriter(path, bigtiff=side > 100_000) as tiff:
        for shrink in (*LEVELS, 48) if side > 80_000 else LEVELS:  # or its smallest level is no overview
            size = (FIELD // shrink,) * 2
            fields = [
                cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in (glass, *normal, *carcinoma)
            ]
            tiff.write(
                _tiles(fields, layout, side // shrink, colours),
                shape=(side // shrink, side // shrink, 3),
                dtype=np.uint8,
                tile=(TILE, TILE),
                compression="jpeg",
                photometric="rgb",
                compressionargs={"outcolorspace": colours},
                subsampling=COLOURS[colours][1],
                description=header,
                metadata=None,
            )
    return layout[:count, :count] != GLASS, (at * FIELD, at * FIELD, FOCUS * FIELD, FOCUS * FIELD)


def _fields(prefix):
    paths = sorted((DATA / "carcinoma-full/images").glob(f"{prefix}_*.jpg"))
    if not paths:
        raise SystemExit(f"The slide is made of the fields in {DATA / 'carcinoma-full'}, which are absent.")
    return [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)[:FIELD, :FIELD] for path in paths]


def _tiles(fields, layout, side, colours):
    """Tiles recur, so each is encoded once."""
    step, (quality, subsampling) = len(fields[0]), COLOURS[colours]
    layout = np.pad(layout, (0, TILE // step + 1))

    @cache
    def encoded(under, top, left):
        pixels = np.vstack([np.hstack([fields[one] for one in row]) for row in under])
        tile = np.ascontiguousarray(pixels[top : top + TILE, left : left + TILE])
        return imagecodecs.jpeg8_encode(
            tile, quality, colorspace="rgb", outcolorspace=colours, subsampling=subsampling
        )

    for y, x in product(range(0, side, TILE), repeat=2):
        under = layout[y // step : (y + TILE - 1) // step + 1, x // step : (x + TILE - 1) // step + 1]
        yield encoded(tuple(map(tuple, under)), y % step, x % step)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--side", type=int, default=40_000)
    options = parser.parse_args()
    tissue, focus = write_slide(options.file, options.side)
    print(json.dumps({"tissue": round(tissue.mean(), 2), "focus": focus}))


if __name__ == "__main__":
    main()
