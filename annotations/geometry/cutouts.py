import shapely
from shapely import Polygon

from annotations.geometry.repair import Outline
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MIN_CUTOUT, MAX_CUTOUT = 8, 4096


def require_fit(size: int, width: int, height: int) -> None:
    if size > min(width, height):
        raise Refusal(
            _("A cutout of %(size)s px does not fit in an image of %(width)s × %(height)s px.")
            % {"size": size, "width": width, "height": height}
        )


def cutout_at(x: float, y: float, size: int, width: int, height: int) -> Polygon:
    """The square centred on a point, on whole pixels, pushed inside the image."""
    require_fit(size, width, height)
    left = min(max(round(x - size / 2), 0), width - size)
    top = min(max(round(y - size / 2), 0), height - size)
    return shapely.box(left, top, left + size, top + size)


def as_cutout(outline: Outline, width: int, height: int) -> Polygon:
    left, top, right, bottom = outline.bounds
    size = round(right - left)
    if size < 1 or abs(bottom - top - size) > 1:
        raise Refusal(_("A cutout must be a square."))
    return cutout_at((left + right) / 2, (top + bottom) / 2, size, width, height)
