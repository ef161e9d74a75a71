"""Real fields laid on made-up glass, with what gets in the way on real slides."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pyvips
from PIL import Image as Pillow

from annotations.imaging.picture import Pyramid
from annotations.imaging.tissue.finding import find_tissue

TILE = 224
INKS = {"blue": (35, 65, 170), "green": (30, 130, 90), "black": (30, 30, 35), "red": (205, 40, 50)}


@dataclass
class Scene:
    pixels: np.ndarray
    covered: np.ndarray  # by tissue

    def judged(self, microns_per_pixel=0.5):
        """Whether each tile is kept: of those at least half in tissue, and of those without any."""
        kept = mask_of(self.pixels, microns_per_pixel).tiles(TILE)
        rows, columns = kept.shape
        tiles = self.covered[: rows * TILE, : columns * TILE].reshape(rows, TILE, columns, TILE)
        shares = tiles.mean(axis=(1, 3))
        return kept[shares >= 0.5], kept[shares == 0]


def mask_of(pixels, microns_per_pixel=None):
    """Through a JPEG pyramid, as a scanner would store it."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "slide.tif")
        picture = pyvips.Image.new_from_array(pixels, interpretation="srgb")
        picture.tiffsave(str(path), tile=True, pyramid=True, compression="jpeg", Q=85)
        return find_tissue(Pyramid(path), microns_per_pixel)


def scene(files, trouble, seed, side=8):
    """`side` tiles square. Tissue lies in the left half, and pen marks in the right."""
    random, size = np.random.default_rng(seed), side * TILE
    light = np.ones((size, size, 3), np.float32)  # the share that comes through
    covered = np.zeros((size, size), bool)
    for top in range(TILE + int(random.integers(TILE)), size - 2 * TILE, 330):
        field = _section(trouble, files[random.integers(len(files))], random)
        left = TILE + int(random.integers(TILE))
        place = np.s_[top : top + field.shape[0], left : left + field.shape[1]]
        light[place], covered[place] = field, True
    _soil(light, covered, trouble, random)

    down, across = np.ogrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
    uneven = 1 if trouble == "noisy, unevenly lit glass" else 0.25
    slope, fall = random.uniform(-0.06, 0.06, 2), random.uniform(0.04, 0.1)
    lamp = (1 + uneven * (slope[0] * down + slope[1] * across - fall * (down**2 + across**2))).astype("f")
    tint = random.uniform(200, 245, 3) if trouble == "tinted glass" else np.full(3, random.uniform(225, 245))
    light *= lamp[..., None] * tint.astype("f")
    light += random.standard_normal((size, size, 1), "f") * random.uniform(3, 9) * uneven
    pixels = light.clip(0, 255).astype(np.uint8)
    if trouble.endswith("padding"):
        pixels[:150] = pixels[:, -500:] = pixels[-700:, -750:] = 0 if "black" in trouble else 255
    return Scene(pixels, covered)


def _section(trouble, file, random):
    field = np.asarray(Pillow.open(file).convert("RGB"), np.float32).clip(1) / 255
    grey = field.mean(axis=2, keepdims=True)
    if trouble == "faded stain":
        return field ** random.uniform(0.08, 0.25)
    if trouble == "grey pictures":
        return grey.repeat(3, axis=2)
    if trouble == "immunostain":
        # The darkest parts turn brown, in a pale blue counterstain.
        brown = (np.percentile(grey, 20) - grey).clip(0) * 6
        return np.exp(-brown * (0.5, 1, 1.5)) * grey ** np.array([0.3, 0.27, 0.14])
    if trouble == "fat":
        return _fat(field.shape[:2], random)
    return field


def _fat(shape, random):
    """Drawn, since no public field shows any: empty cells of 40 to 70 µm, with walls of 1.5 µm."""
    centres = np.ones(shape, np.uint8)
    count = int(shape[0] * shape[1] / random.uniform(80, 140) ** 2)
    centres[random.integers(shape[0], size=count), random.integers(shape[1], size=count)] = 0
    cells = cv2.distanceTransformWithLabels(centres, cv2.DIST_L2, 5)[1].astype(np.uint8)
    walls = cv2.morphologyEx(cells, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0
    return np.where(walls[..., None], (0.93, 0.65, 0.82), 1)


def _soil(light, covered, trouble, random):
    size, marks = len(light), np.zeros(covered.shape, np.uint8)
    if trouble.endswith("pen"):
        colour = np.array(INKS[trouble.split()[0]]) * random.uniform(0.85, 1.15, 3) / 245
        for _stroke in range(2):
            points = random.uniform((0.6 * size, 0), size, (4, 2)).astype(np.int32)
            cv2.polylines(marks, [points], False, 255, int(random.uniform(20, 250)), cv2.LINE_AA)
    elif trouble == "dust and hairs":
        colour = random.uniform(0.2, 0.5) * np.array([1, 0.95, 0.9])
        for x, y in random.integers(size, size=(size**2 // 30_000, 2)).tolist():
            cv2.circle(marks, (x, y), int(random.uniform(1.5, 5) ** 2), 255, -1)
        for _hair in range(3):
            cv2.polylines(marks, [random.integers(size, size=(3, 2), dtype=np.int32)], False, 255, 6)
    else:
        return
    # Ink lies unevenly, and above the plane of focus.
    streaks = cv2.resize(random.uniform(0.8, 1, (size // 60, size // 60)).astype("f"), (size, size))
    depth = cv2.GaussianBlur(marks, (0, 0), 2) / np.float32(255) * streaks * random.uniform(0.5, 1.1)
    light *= np.exp(depth[..., None] * np.log(colour).astype("f"))


TROUBLES = (
    "noisy, unevenly lit glass",
    "tinted glass",
    "faded stain",
    "fat",
    "grey pictures",
    "immunostain",
    *(f"{colour} pen" for colour in INKS),
    "dust and hairs",
    "black padding",
    "white padding",
)
