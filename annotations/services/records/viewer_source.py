from typing import Any, Protocol

from django.urls import reverse

from annotations.imaging.picture import TILE_SIZE, count_levels
from annotations.models import Image


class Sized(Protocol):
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...


def viewer_source(
    image: Image, first_tile_url: str | None = None, box: Sized | None = None
) -> dict[str, Any]:
    """What the viewer needs to show an image, or a box of it whose tiles have a route of their own."""
    url, frame = first_tile_url or reverse("api-tile", args=[image.pk, 0, 0, 0]), box or image
    return {
        "width": frame.width,
        "height": frame.height,
        "levels": count_levels(frame.width, frame.height),
        "tileSize": TILE_SIZE,
        "tileUrl": url.removesuffix("0/0/0.jpg") + "{level}/{column}/{row}.jpg",
        "micronsPerPixel": image.microns_per_pixel,
    }
