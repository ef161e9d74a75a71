"""A mask as people see it: outlines for the viewer, and a tint for a thumbnail."""

from typing import Any

import cv2
import numpy as np

from annotations.imaging.tissue.mask import Cells, TissueMask

TINT, EDGE = (113, 179, 0, 32), (113, 179, 0, 255)  # blue, green, red, opacity
EDGE_PX = 3  # a list shows the thumbnail at about half its size


def outline_of(cells: Cells, cell: int) -> dict[str, Any] | None:
    """A GeoJSON MultiPolygon in the picture's pixels, within a cell of the edge. None for no cells."""
    if not cells.any():
        return None
    left, top, width, height = cv2.boundingRect(cells.view(np.uint8))
    # A contour runs through the middles of pixels. In half cells, even a lone cell has an area.
    halves = cells[top : top + height, left : left + width].repeat(2, axis=0).repeat(2, axis=1)
    contours, tree = cv2.findContours(halves.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    parts: dict[int, list[Any]] = {}
    for index, (contour, parent) in enumerate(zip(contours, tree[0, :, 3].tolist(), strict=True)):
        smooth = cv2.approxPolyDP(contour, 1.2, closed=True)
        corners = (smooth if len(smooth) > 3 else contour)[:, 0]
        ring = (((corners + 0.5) / 2 + (left, top)) * cell).round(1).tolist()
        rings = parts.setdefault(index if parent < 0 else parent, [])
        rings.insert(0 if parent < 0 else len(rings), [*ring, ring[0]])
    return {"type": "MultiPolygon", "coordinates": list(parts.values())}


def overlay_png(mask: TissueMask, longest_side: int) -> bytes:
    """Transparent but for the tissue, in the proportions of the picture."""
    scale = longest_side / max(mask.width, mask.height)
    width, height = (max(1, round(side * scale)) for side in (mask.width, mask.height))
    rows, columns = (max(1, round(count * mask.cell * scale)) for count in mask.cells.shape)
    shares = cv2.resize(mask.cells.view(np.uint8) * 255, (columns, rows), interpolation=cv2.INTER_AREA)
    tissue = np.ascontiguousarray(shares[:height, :width] >= 128)
    inner = cv2.erode(tissue.view(np.uint8), np.ones((EDGE_PX * 2 + 1,) * 2, np.uint8)).view(bool)
    pixels = np.zeros((*tissue.shape, 4), np.uint8)
    pixels[tissue], pixels[inner] = EDGE, TINT
    return cv2.imencode(".png", pixels)[1].tobytes()
