"""Real fields laid on made-up glass, with what gets in the way on real slides."""

import csv
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pyvips
from PIL import Image as Pillow

from annotations.imaging.normalise import save_pyramid
from annotations.imaging.picture import Pyramid
from annotations.imaging.tissue.finding import find_tissue
from tests.shared_data import shared

TILE = 224
INKS = {"blue": (35, 65, 170), "green": (30, 130, 90), "black": (30, 30, 35), "red": (205, 40, 50)}


@dataclass
class Scene:
    pixels: np.ndarray
    covered: np.ndarray  # by tissue

    def judged(self, microns_per_pixel=0.5, *, jpeg=True):
        """Whether each tile is kept: of those at least half in tissue, and of those without any."""
        kept = mask_of(self.pixels, microns_per_pixel, jpeg=jpeg).tiles(TILE)
        rows, columns = kept.shape
        tiles = self.covered[: rows * TILE, : columns * TILE].reshape(rows, TILE, columns, TILE)
        shares = tiles.mean(axis=(1, 3))
        return kept[shares >= 0.5], kept[shares == 0]


@contextmanager
def stored(pixels, *, jpeg=False):
    """As an import stores it, or as a scanner would."""
    with TemporaryDirectory() as folder:
        path, picture = Path(folder, "slide.tif"), pyvips.Image.new_from_array(pixels, interpretation="srgb")
        if jpeg:
            picture.tiffsave(str(path), tile=True, pyramid=True, compression="jpeg", Q=85)
        else:
            save_pyramid(picture, path)
        yield Pyramid(path)


def mask_of(pixels, microns_per_pixel=None, *, jpeg=False):
    with stored(pixels, jpeg=jpeg) as picture:
        return find_tissue(picture, microns_per_pixel)


def bare_glass(seed, rows=4, columns=5):
    """So many tiles of it, through a noisy camera and under a lamp that is off centre."""
    random = np.random.default_rng(seed)
    down, across = np.ogrid[-1 : 1 : rows * TILE * 1j, -1 : 1 : columns * TILE * 1j]
    slope, fall = random.uniform(-12, 12, 2), random.uniform(5, 15)
    lamp = random.uniform(225, 245) + slope[0] * down + slope[1] * across - fall * (down**2 + across**2)
    grain = random.standard_normal((*lamp.shape, 3), "f") * random.uniform(2, 6)
    return (lamp.astype("f")[..., None] + grain).clip(0, 255).astype(np.uint8)


def on_glass(field, seed, rows=4, columns=5):
    """The field, anywhere on `bare_glass`."""
    pixels = bare_glass(seed, rows, columns)
    top, left = np.random.default_rng(seed).integers(np.subtract(pixels.shape[:2], field.shape[:2]))
    place = np.s_[top : top + field.shape[0], left : left + field.shape[1]]
    covered = np.zeros(pixels.shape[:2], bool)
    pixels[place], covered[place] = field, True
    return Scene(pixels, covered)


def fields(name):
    """The rows of a public set's sheet, with the whole path of each file."""
    with (shared(name) / "labels.csv").open() as sheet:
        return [row | {"file": shared(name) / row["file"]} for row in csv.DictReader(sheet)]


def pixels_of(row):
    return np.asarray(Pillow.open(row["file"]).convert("RGB"))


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
        for padded in (np.s_[:150], np.s_[:, -500:], np.s_[-700:, -750:]):
            pixels[padded], covered[padded] = 0 if "black" in trouble else 255, False
    return Scene(pixels, covered)


def _section(trouble, file, random):
    field = np.asarray(Pillow.open(file).convert("RGB"), np.float32).clip(1) / 255
    grey = field.mean(axis=2, keepdims=True)
    if trouble == "faded stain":
        return field ** random.uniform(0.08, 0.25)
    if trouble == "out of focus":
        return cv2.GaussianBlur(field, (0, 0), random.uniform(3, 8))
    if trouble == "grey pictures":
        return grey.repeat(3, axis=2)
    if trouble == "immunostain":
        # The darkest parts turn brown, in a pale blue counterstain.
        brown = (np.percentile(grey, 20) - grey).clip(0) * 6
        return np.exp(-brown * (0.5, 1, 1.5)) * grey ** np.array([0.3, 0.27, 0.14])
    return field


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
    "out of focus",
    "grey pictures",
    "immunostain",
    *(f"{colour} pen" for colour in INKS),
    "dust and hairs",
    "black padding",
    "white padding",
)
