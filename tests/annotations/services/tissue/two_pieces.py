"""A small slide with two pieces of tissue and glass below them. Boxes are x, y, width, height."""

import numpy as np
from shapely import box

from annotations.geometry.repair import to_geojson
from annotations.models import Image
from annotations.services.tissue.masks import tissue_of
from tests.factories import add_image, noise

LEFT, RIGHT, GLASS = (40, 40, 160, 160), (300, 40, 160, 160), (160, 260, 160, 100)


def add_two_pieces(project, *, scale=8.0, found=True, **record):
    pixels = np.full((400, 512, 3), 243, np.uint8)
    for x, y, width, height in (LEFT, RIGHT):
        pixels[y : y + height, x : x + width] = (170, 80, 150) + noise(width, height)[..., :1] // 5
    image = add_image(project, pixels=pixels, **record)
    Image.objects.filter(pk=image.pk).update(microns_per_pixel=scale)
    image.refresh_from_db()
    if found:
        tissue_of(image)
    return image


def around(place, margin=16):
    x, y, width, height = place
    return x - margin, y - margin, x + width + margin, y + height + margin


def shape_around(place):
    return to_geojson(box(*around(place)))


def held(image):
    """The share of tissue in the left piece, the right piece and the glass."""
    return tissue_of(image).shares([LEFT, RIGHT, GLASS]).round(1).tolist()
