"""Which side of a traced basal border is the epithelium, judged by the stain."""

import numpy as np
from numpy.typing import ArrayLike

from annotations.geometry.border_cutouts import Border, Side
from annotations.imaging.picture import Picture

WORKING_SIZE = 768
# As shares of a cutout's side: past the hand's error, and within the crowded lower layers.
REACHES = np.linspace(0.05, 0.35, 7)


def propose_side(picture: Picture, line: ArrayLike, size: int) -> Side:
    """The darker side in red light, which haematoxylin absorbs and eosin lets through."""
    border = Border(line, Side.RIGHT, size)
    offsets = border.normals * size * REACHES[:, None, None]
    last = np.array([picture.width, picture.height]) - 1
    probes = np.clip([border.stations + offsets, border.stations - offsets], 0, last).astype(int)
    corner = probes.min(axis=(0, 1, 2))
    span = probes.max(axis=(0, 1, 2)) - corner + 1
    shrunk = np.ceil(span * min(1, WORKING_SIZE / span.max())).astype(int)
    if span.min() < span.max() / WORKING_SIZE:  # a line along the image's edge or outside it shows no sides
        return Side.LEFT
    (x0, y0), (width, height) = corner.tolist(), span.tolist()
    red = picture.read(x0, y0, width, height, tuple(shrunk.tolist()))[..., 0]
    x, y = np.moveaxis((probes - corner) * shrunk // span, -1, 0)
    right, left = red[y, x].mean(axis=(1, 2))
    return Side.RIGHT if right < left else Side.LEFT
