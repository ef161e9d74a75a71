"""ImageJ's and Fiji's ROI files. Each holds one shape; the ROI Manager saves several as a zip."""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import shapely
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from annotations.formats.outlines import Drawing, NoArea, OutlineFile
from annotations.geometry.repair import Outline, require_few_corners
from annotations.geometry.shapes import STEPS_ALONG_A_CURVE, closed_spline, ellipse, polygon, rectangle
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# The ROI Manager names a shape after its slice and position.
AUTOMATIC_NAME = re.compile(r"\d{4,}(-\d+)+|roi[\s_-]*\d*|\d+", re.IGNORECASE)
MOVE, CLOSE = 0, 4
POINTS_OF_STEP = {MOVE: 1, 1: 1, 2: 2, 3: 3, CLOSE: 0}


def matches(document: Any) -> bool:
    return isinstance(document, bytes)


def read(content: bytes, found: OutlineFile) -> None:
    try:
        roi = ImagejRoi.frombytes(content)
    except (struct.error, TypeError, ValueError) as error:
        raise Refusal(_("The ImageJ ROI is cut short or damaged. Save it again.")) from error
    name = roi.name.strip().removesuffix(".roi")
    if not name or AUTOMATIC_NAME.fullmatch(name):
        name = f"Group {roi.group}" if roi.group else ""
    drawing = found.new_drawing()
    with drawing.next_shape():
        drawing.add(_outline(roi, drawing), name)


def is_roi_set(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return any(name.lower().endswith(".roi") for name in archive.namelist())
    except (BadZipFile, NotImplementedError, OSError, ValueError):
        return False


def roi_set(members: Sequence[OutlineFile]) -> OutlineFile:
    """The files of one RoiSet.zip as one drawing."""
    found = OutlineFile(members[0].format)
    whole = found.new_drawing()
    names = {shape.source_class for member in members for shape in member.shapes}
    for drawing in (member.drawings[0] for member in members):
        with whole.next_shape():
            whole.skipped += [replace(note, number=whole.count) for note in drawing.skipped]
            whole.repaired += [replace(note, number=whole.count) for note in drawing.repaired]
            for shape in drawing.shapes:
                # The ROI Manager saves the second “ulcer” as “ulcer-1”.
                first = re.sub(r"(-\d+)+$", "", shape.source_class)
                whole.add(shape.outline, first if first in names else shape.source_class)
    return found


def _outline(roi: ImagejRoi, drawing: Drawing) -> Outline:
    if roi.subtype in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE, ROI_SUBTYPE.ARROW):
        raise NoArea(roi.subtype.name.lower())
    if roi.multi_coordinates is not None:
        require_few_corners(len(roi.multi_coordinates) // 3)
        rings = [polygon(ring) for ring in _rings(roi.multi_coordinates.tolist()) if len(ring) > 2]
        drawing.totals.count_crossings(rings)
        # A ring inside another is a hole.
        filled = shapely.make_valid(shapely.MultiPolygon(rings), method="linework")
        return shapely.union_all([part for part in shapely.get_parts(filled) if part.area])
    x, y, width, height = map(float, (roi.left, roi.top, roi.right - roi.left, roi.bottom - roi.top))
    if roi.subpixelrect:
        x, y, width, height = roi.xd, roi.yd, roi.widthd, roi.heightd
    match roi.roitype:
        case ROI_TYPE.RECT:
            return _rounded(x, y, width, height, roi.rounded_rect_arc_size)
        case ROI_TYPE.OVAL:
            return ellipse(x + width / 2, y + height / 2, width / 2, height / 2)
        case ROI_TYPE.POLYGON | ROI_TYPE.FREEHAND | ROI_TYPE.TRACED:
            is_curved = roi.options & ROI_OPTIONS.SPLINE_FIT
            return (closed_spline if is_curved else polygon)(roi.coordinates())
    raise NoArea(roi.roitype.name.lower())


def _rounded(x: float, y: float, width: float, height: float, diameter: float) -> Outline:
    if diameter <= 0:
        return rectangle(x, y, x + width, y + height)
    across, down = min(diameter, width) / 2, min(diameter, height) / 2
    centres = [(a, b) for a in (x + across, x + width - across) for b in (y + down, y + height - down)]
    return shapely.MultiPolygon([ellipse(a, b, across, down) for a, b in centres]).convex_hull


def _rings(path: list[float]) -> Iterator[list[Any]]:
    """From Java's path of steps. roifile's own reading has no curves, which joined ovals have."""
    ring: list[Any] = []
    position = 0
    while position < len(path):
        step = int(path[position])
        end = position + 1 + 2 * POINTS_OF_STEP[step]
        points, position = np.reshape(path[position + 1 : end], (-1, 2)), end
        if step == MOVE:
            yield ring
            ring = []
        if len(points) > 1:
            curve = np.vstack([ring[-1], points])[:, None]
            along = np.linspace(0, 1, 4 * STEPS_ALONG_A_CURVE + 1)[1:, None]
            while len(curve) > 1:
                curve = curve[:-1] * (1 - along) + curve[1:] * along
            points = curve[0]
        ring.extend(points)
        require_few_corners(len(ring))
    yield ring
