"""Work out which pixels another tool counted in, and carry its outlines into our frame."""

from dataclasses import dataclass

import shapely
from django.utils.translation import gettext as _
from shapely import affinity

from annotations.formats.outlines import Drawing
from annotations.formats.registry import Format
from annotations.geometry.orientation import swaps_sides, turn_upright
from annotations.geometry.repair import Outline
from annotations.models import Image
from oralsite.refusal import Refusal

Size = tuple[int, int]
PROPORTION_TOLERANCE = 0.01
# Hands and tools overshoot an edge a little.
EDGE_SLACK = 1.02


@dataclass(frozen=True)
class Frame:
    """`changes` says what is done to the outlines, and `doubt` what the user should check."""

    image: Image
    origin: tuple[int, int] = (0, 0)
    scale: tuple[float, float] = (1, 1)
    orientation: int = 1
    changes: tuple[str, ...] = ()
    doubt: str = ""

    def carry(self, outline: Outline) -> Outline:
        moved = affinity.affine_transform(
            outline, (self.scale[0], 0, 0, self.scale[1], -self.origin[0], -self.origin[1])
        )
        return turn_upright(moved, self.orientation, self.image.width, self.image.height)


def frame_of(drawing: Drawing, image: Image, source: Format, *, unrotated: bool = False) -> Frame:
    """`unrotated` is the user's word that their tool ignored EXIF, for where the file cannot show it."""
    upright = (image.width, image.height)
    stored = (image.height, image.width) if swaps_sides(image.orientation) else upright
    evidence = _drawn_unrotated(drawing, upright, stored)
    turned = image.orientation != 1 and (unrotated if evidence is None else evidence)
    width, height = stored if turned else upright
    changes = (
        [_("The outlines were drawn on the unrotated picture, and are turned with it.")] if turned else []
    )
    scale = (1.0, 1.0)
    if drawing.size and drawing.size != (width, height):
        sizes = {"drawn": "{} × {}".format(*drawing.size), "ours": "{} × {}".format(*upright)}
        if not _in_proportion(drawing.size, (width, height)):
            raise Refusal(
                _("The outlines were drawn on %(drawn)s px, but the image has %(ours)s px.") % sizes
            )
        scale = (width / drawing.size[0], height / drawing.size[1])
        changes.append(_("The outlines were drawn on %(drawn)s px, and are scaled to %(ours)s px.") % sizes)
    doubt = ""
    if image.orientation != 1 and evidence is None and not unrotated:
        doubt = _(
            "The camera marked this picture as turned, and the file does not show whether its tool obeyed. "
            "Check that the outlines lie on the right place."
        )
    origin = (image.origin_x, image.origin_y) if source.counts_from_glass else (0, 0)
    return Frame(image, origin, scale, image.orientation if turned else 1, tuple(changes), doubt)


def _drawn_unrotated(drawing: Drawing, upright: Size, stored: Size) -> bool | None:
    """None where both ways up fit the file equally well."""
    if drawing.size:
        fits = [_in_proportion(drawing.size, size) for size in (upright, stored)]
    elif drawing.shapes:
        right, bottom = shapely.total_bounds([shape.outline for shape in drawing.shapes])[2:]
        fits = [
            right <= width * EDGE_SLACK and bottom <= height * EDGE_SLACK
            for width, height in (upright, stored)
        ]
    else:
        return False
    return None if fits[0] == fits[1] else bool(fits[1])


def _in_proportion(one: Size, other: Size) -> bool:
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) <= PROPORTION_TOLERANCE
