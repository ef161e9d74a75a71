"""Where to look closer at a photograph, and how an edge is drawn to its colours."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from classifier.engine.arrays import Pixels
from classifier.engine.outliner.frames import Frame
from classifier.engine.outliner.rasters import Maps

Bounds = tuple[float, float, float, float]  # left, top, right and bottom, in the image's pixels

TOKENS = 16  # along a close-up's side, at least
NARROWEST = 4.5  # tokens of the whole frame
MOST_SUSPECTS = 5
# A place is a suspect above this chance, or above this share of the highest, down to a floor.
LIKELY, OF_HIGHEST, FLOOR = 0.35, 0.7, 0.15
FLATNESS = 1e-3  # colours that vary less than this are one colour


def close_up(whole: Frame, bounds: Bounds, times: float, nudge: tuple[int, int] = (0, 0)) -> Frame:
    """`times` as wide as `bounds`. Sizes and places go in steps, so that its tokens are often cached."""
    left, top, right, bottom = bounds
    token = whole.width / whole.columns
    wanted = max(times * (right - left), times * (bottom - top), NARROWEST * token) / token
    side = max(2, round(token * 2 ** (round(2 * math.log2(wanted)) / 2)))
    width, height, step = min(side, whole.width), min(side, whole.height), side / 8

    def start(middle: float, length: int, steps: int, first: int, room: int) -> int:
        return int(
            np.clip((round((middle - length / 2) / step) + steps) * step, first, first + room - length)
        )

    x = start((left + right) / 2, width, nudge[0], whole.x, whole.width)
    y = start((top + bottom) / 2, height, nudge[1], whole.y, whole.height)
    own = min(token, max(width, height) / TOKENS)
    return Frame(x, y, width, height, max(2, round(width / own)), max(2, round(height / own)))


def suspects(chances: Maps, whole: Frame) -> list[Bounds]:
    """The places that may hold a label, the likeliest first."""
    labelled = 1 - chances[..., 0]
    likely = labelled > max(FLOOR, min(LIKELY, OF_HIGHEST * labelled.max()))
    _count, pieces, facts, _middles = cv2.connectedComponentsWithStats(likely.view(np.uint8))
    masses = np.bincount(np.asarray(pieces, np.int32).ravel(), labelled.ravel())[1:]
    across, down = whole.width / likely.shape[1], whole.height / likely.shape[0]
    return [
        (whole.x + x * across, whole.y + y * down, whole.x + (x + w) * across, whole.y + (y + h) * down)
        for x, y, w, h, _area in facts[1:][np.argsort(-masses, kind="stable")[:MOST_SUSPECTS]].tolist()
    ]


def guided(chances: Maps, pixels: Pixels, side: int) -> Maps:
    """The guided filter: within each square of `side` cells, the chances become linear in colour."""

    def mean(values: NDArray[Any]) -> Maps:
        flat = np.ascontiguousarray(values.reshape(*values.shape[:2], -1), np.float32)
        return np.asarray(cv2.blur(flat, (side, side)), np.float32).reshape(values.shape)

    colour, target = pixels.astype(np.float32)[..., None] / 255, chances[:, :, None]
    usual, level = mean(colour), mean(target)
    variance = mean(colour * colour.swapaxes(2, 3)) - usual * usual.swapaxes(2, 3) + FLATNESS * np.eye(3)
    slopes = np.linalg.solve(variance, mean(colour * target) - usual * level)
    return (mean(slopes) * colour).sum(2) + mean(level[:, :, 0] - (slopes * usual).sum(2))
