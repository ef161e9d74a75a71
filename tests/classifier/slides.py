"""Tiny slides: tiles of smooth tissue on glass. A positive one has a focus of chequered tiles."""

import numpy as np

from annotations.imaging.picture import Pyramid
from tests.classifier import cohort
from tests.classifier.cohort import SIDE, tissue
from tests.factories import add_image

GRID, MICRONS, GLASS = 6, 0.5, 242
TISSUE = [(row, column) for row in range(1, 5) for column in range(1, 4)]


def focus_of(mark):
    """The rows and columns of two neighbouring tiles, which lie elsewhere in each slide."""
    row = 1 + mark // 2 % 4
    return [(row, 1), (row, 2)]


def slide_pixels(positive, mark=0, places=TISSUE):
    pixels = np.full((GRID * SIDE, GRID * SIDE, 3), GLASS, np.uint8)
    for row, column in places:
        tile = tissue(positive and (row, column) in focus_of(mark), mark)
        pixels[row * SIDE : (row + 1) * SIDE, column * SIDE : (column + 1) * SIDE] = tile
    return pixels


def add_slide(project, patient, positive, mark=0, *, microns=MICRONS, places=TISSUE, **record):
    pixels = slide_pixels(positive, mark, places)
    image = add_image(project, patient=patient, diagnosis=project.scale[positive], pixels=pixels, **record)
    project.images.filter(pk=image.pk).update(microns_per_pixel=microns)
    return project.images.get(pk=image.pk)


def add_slides(project, patients=4, site="North", first=0):
    """One for each patient, in a case of the patient's name. Odd numbers are positive."""
    return [
        add_slide(project, f"P{number}", number % 2, number, case=f"P{number}", site=site)
        for number in range(first, first + patients)
    ]


def damage(monkeypatch, places):
    """In every slide, the tiles at these rows and columns cannot be decoded for embedding."""
    read = Pyramid.read_many

    def read_many(self, boxes, size, **options):
        for (x, y, *_), tile in zip(boxes, read(self, boxes, size, **options), strict=True):
            yield None if (y // SIDE, x // SIDE) in places else tile

    monkeypatch.setattr(Pyramid, "read_many", read_many)


def train_slides(project, **options):
    return cohort.train(project, **{"recipe": "slide", "samples": "slides"} | options)
