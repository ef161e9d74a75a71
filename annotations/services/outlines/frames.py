"""Work out which pixels another tool counted in, and carry its outlines into our frame."""

from dataclasses import dataclass, replace

import shapely
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from shapely import affinity

from annotations.formats.outlines import Drawing, Unit
from annotations.formats.registry import FORMATS
from annotations.formats.roboflow import Preparation, Resizing
from annotations.geometry.orientation import swaps_sides, turn_upright
from annotations.geometry.repair import Outline
from annotations.models import Image
from annotations.services.outlines.glass import pixels_from_glass
from annotations.services.outlines.match import Match
from oralsite.refusal import Refusal

Size = tuple[int, int]
Pair = tuple[float, float]
PROPORTION_TOLERANCE = 0.01
# Hands and tools overshoot an edge a little.
EDGE_SLACK = 1.02
ASSUMED_STRETCH = gettext_noop(
    "The outlines are placed as if Roboflow only stretched the picture, as it usually does. Check them, or "
    "import them together with README.roboflow.txt, which says what it did."
)


@dataclass(frozen=True)
class Frame:
    """Outlines are scaled, shifted and then turned. `changes` says so, and `doubts` what to check."""

    image: Image
    scale: Pair = (1, 1)
    shift: Pair = (0, 0)
    orientation: int = 1
    changes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    def carry(self, outline: Outline) -> Outline:
        moved = affinity.affine_transform(outline, (self.scale[0], 0, 0, self.scale[1], *self.shift))
        return turn_upright(moved, self.orientation, self.image.width, self.image.height)


def frame_of(match: Match, image: Image, *, unrotated: bool = False, resized: str = "") -> Frame:
    """`unrotated` and `resized` are the user's word on what their tool did, where no file shows it."""
    drawing = match.drawing
    if drawing.unit is Unit.MICRONS:
        return Frame(image, *pixels_from_glass(image))
    stated = match.preparation if match.is_from_roboflow else None
    upright = (image.width, image.height)
    stored = (image.height, image.width) if swaps_sides(image.orientation) else upright
    evidence = False if stated and stated.is_upright else _drawn_unrotated(drawing, upright, stored)
    turned = image.orientation != 1 and (unrotated if evidence is None else evidence)
    frame = _resized(match, image, stored if turned else upright, stated, resized)
    if turned:
        change = _("The outlines were drawn on the unrotated picture, and are turned with it.")
        frame = replace(frame, orientation=image.orientation, changes=(change, *frame.changes))
    elif image.orientation != 1 and evidence is None:
        doubt = _(
            "The camera marked this picture as turned, and the file does not show whether its tool obeyed. "
            "Check that the outlines lie on the right place."
        )
        frame = replace(frame, doubts=(doubt, *frame.doubts))
    if FORMATS[match.format].counts_from_glass:
        frame = replace(frame, shift=(-image.origin_x, -image.origin_y))
    return frame


def may_be_resized(match: Match) -> bool:
    """Whether only the user can say how the picture was brought to other proportions."""
    size, image = match.drawing.size, match.image
    if image is None or (match.is_from_roboflow and match.preparation):
        return False
    if size is None:
        return match.is_from_roboflow and image.width != image.height
    return not any(
        _in_proportion(size, ours) for ours in ((image.width, image.height), (image.height, image.width))
    )


def _resized(match: Match, image: Image, ours: Size, stated: Preparation | None, said: str) -> Frame:
    drawing = match.drawing
    in_fractions = drawing.unit is Unit.FRACTIONS
    way = stated.resizing if stated else said or (Resizing.STRETCH if match.is_from_roboflow else None)
    drawn = drawing.size or (stated.size if stated else None)
    if drawn is None and not in_fractions:
        if stated and way:
            raise Refusal(
                _("The files do not say to which size Roboflow brought the picture. Export as COCO.")
            )
        doubt = _("The file does not say whether Roboflow resized the picture. Check the outlines.")
        return Frame(image, doubts=(doubt,) if match.is_from_roboflow and not stated else ())
    # Pictures are nearly always resized to a square.
    width, height = drawn or ((1, 1) if way and not stated else ours)
    sizes = {"drawn": f"{width} × {height}", "ours": f"{image.width} × {image.height}"}
    across, down, doubts = ours[0] / width, ours[1] / height, []
    changes = [_("The outlines were drawn on %(drawn)s px, and are scaled to %(ours)s px.") % sizes]
    if not _in_proportion((width, height), ours):
        if not way:
            raise Refusal(
                _("The outlines were drawn on %(drawn)s px, but the image has %(ours)s px.") % sizes
            )
        if way != Resizing.STRETCH:
            across = down = (max if way == Resizing.FIT else min)(across, down)
        if not (stated or said):
            doubts.append(_(ASSUMED_STRETCH))
    shift = (ours[0] - across * width) / 2, (ours[1] - down * height) / 2
    scale = (across * width, down * height) if in_fractions else (across, down)
    return Frame(image, scale, shift, 1, tuple(changes if drawn not in (None, ours) else ()), tuple(doubts))


def _drawn_unrotated(drawing: Drawing, upright: Size, stored: Size) -> bool | None:
    """None where both ways up fit the file equally well."""
    if drawing.size:
        fits = [_in_proportion(drawing.size, size) for size in (upright, stored)]
    elif drawing.unit is Unit.FRACTIONS:
        return None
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
