"""Small slides in each way that a TIFF stores its tiles, and damage to one of those tiles."""

import io

import cv2
import numpy as np
import pyvips
import tifffile
from PIL import Image as Pillow

from annotations.imaging.picture import Pyramid
from annotations.imaging.slides import Slide
from tests.annotations.imaging.pictures import scene, write_leica, write_svs, write_tiled

# Neither side is a whole number of tiles, or can be halved.
WIDTH, HEIGHT, TILE = 1003, 777, 128
APERIO = "Aperio Image Library|AppMag = 40|MPP = 0.25"


def tissue():
    """With detail fine enough that a shift of one pixel shows."""
    grain = np.random.default_rng(1).integers(0, 256, (HEIGHT // 12, WIDTH // 12, 1), dtype=np.uint8)
    fine = cv2.resize(grain, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)[..., None]
    return scene(0, WIDTH, HEIGHT) // 2 + fine // 2


def write_bare(path, left_out=(), **options):
    """As a scanner does: RGB tiles that do not say so, here even with a JFIF marker that says otherwise."""
    pixels = np.pad(tissue(), ((0, TILE), (0, TILE), (0, 0)))

    def encoded(y, x):
        content, tile = io.BytesIO(), pixels[y : y + TILE, x : x + TILE].tobytes()
        Pillow.frombytes("YCbCr", (TILE, TILE), tile).save(content, "JPEG", quality=90, subsampling=0)
        return b"" if (x // TILE, y // TILE) in left_out else content.getvalue()

    tifffile.imwrite(
        path,
        (encoded(y, x) for y in range(0, HEIGHT, TILE) for x in range(0, WIDTH, TILE)),
        shape=(HEIGHT, WIDTH, 3),
        dtype=np.uint8,
        tile=(TILE, TILE),
        compression="jpeg",
        photometric="rgb",
        compressionargs={"outcolorspace": "rgb"},
        subsampling=(1, 1),
        metadata=None,
        **{"description": APERIO} | options,
    )
    return path


def _display_p3():
    return (
        pyvips.Image.black(1, 1, bands=3)
        .copy(interpretation="srgb")
        .icc_transform("p3")
        .get("icc-profile-data")
    )


def _tiled(path, **options):
    return write_tiled(path, tissue(), "", pyramid=True, **options)


# Each gives the class that opens the file that it wrote. `save_pyramid` writes the last two kinds.
KINDS = {
    "rgb": (Slide, write_bare),
    "profile": (Slide, lambda path: write_bare(path, iccprofile=_display_p3())),
    "sparse": (Slide, lambda path: write_bare(path, left_out=[(0, 0), (3, 2)], description="")),
    "subsampled": (Slide, lambda path: write_svs(path, tissue(), compression="jpeg", Q=85)),
    "generic": (Slide, lambda path: _tiled(path, compression="jpeg", Q=85)),
    "deflate": (Slide, lambda path: write_svs(path, tissue(), compression="deflate")),
    "offset": (Slide, lambda path: write_leica(path, tissue(), (301, 150))),
    "stored jpeg": (Pyramid, lambda path: _tiled(path, compression="jpeg", Q=92)),
    "stored deflate": (Pyramid, lambda path: _tiled(path, compression="deflate")),
}


def slide_of(kind, folder, damaged=None):
    opener, write = KINDS[kind]
    path = write(folder / "slide.tif")
    if damaged:
        damage(path, *damaged)
    return opener(path)


def damage(path, x, y, page=0):
    """Overwrite the middle of the tile at a point. Its start and end stay whole, as after a disk's fault."""
    with tifffile.TiffFile(path) as tiff:
        level = tiff.pages[page]
        index = y // level.tilelength * level.chunked[1] + x // level.tilewidth
        offset, length = level.dataoffsets[index], level.databytecounts[index]
    with path.open("r+b") as file:
        file.seek(offset + length // 2)
        file.write(b"\xff\xd9" * (length // 8))


def grid(side, width=WIDTH, height=HEIGHT):
    return [
        (x, y, side, side)
        for y in range(0, height - side + 1, side)
        for x in range(0, width - side + 1, side)
    ]
