"""Tell tissue from glass, ink, dust and padding."""

from annotations.imaging.picture import Picture
from annotations.imaging.tissue.mask import MOST_CELLS, TissueMask


def find_tissue(picture: Picture, microns_per_pixel: float | None) -> TissueMask:
    cell = max(8, -(-max(picture.width, picture.height) // MOST_CELLS))
    size = -(-picture.width // cell), -(-picture.height // cell)
    overview = picture.read(0, 0, picture.width, picture.height, size)
    stained = (overview.max(axis=2) > 10) & (overview.min(axis=2) < 215)
    return TissueMask(picture.width, picture.height, cell, stained)
