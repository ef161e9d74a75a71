"""The scale at which an outliner looks: chosen once from its lessons, then kept for every image."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_low

from classifier.engine.errors import EngineError
from classifier.engine.outliner.frames import Frame
from classifier.plans.outlining import (
    MAX_MICRONS,
    MAX_SHRINK,
    MIN_MICRONS,
    MIN_SHRINK,
    PHOTOGRAPH_SIDE,
    Scene,
    Settings,
)
from oralsite.translation import gettext as _

FIELD_SIDE = 400  # a field is seen with about as many pixels as a square of this side
SMALLEST_SIDE = 224  # an image that is not matched by scale is never seen smaller than this
MOST_ENLARGED = 0.5
# Large fields and slides are seen no coarser than this, by scale or else by their pixels.
COARSEST_MICRONS, MOST_SHRUNK = 2.0, 6.0
MOST_TOKENS = 4_000_000  # whose scores are held at once


def with_scale(settings: Settings, scenes: Sequence[Scene]) -> Settings:
    """What `settings` already states is kept."""
    if not settings.histology:
        return replace(settings, microns_per_pixel=None, shrink=None)
    stated = [(scene, scene.microns_per_pixel) for scene in scenes if scene.microns_per_pixel]
    microns, shrink = settings.microns_per_pixel, settings.shrink
    if microns is None and stated:
        wanted = median_low(min(own * _fitting(scene), max(own, COARSEST_MICRONS)) for scene, own in stated)
        microns = _rounded(wanted, MIN_MICRONS, MAX_MICRONS)
    if shrink is None:
        shrinks = [min(_fitting(scene), MOST_SHRUNK) for scene in scenes if not scene.microns_per_pixel]
        if microns and not shrinks:
            # An image that states no scale most likely comes from the same camera or scanner.
            shrinks = [microns / own for _scene, own in stated]
        shrink = _rounded(median_low(shrinks), MIN_SHRINK, MAX_SHRINK)
    return replace(settings, microns_per_pixel=microns, shrink=shrink)


def frame_of(scene: Scene, settings: Settings) -> Frame:
    """Over the whole image."""
    if not settings.histology:
        shrink = _side(scene) / PHOTOGRAPH_SIDE
    elif settings.microns_per_pixel and scene.microns_per_pixel:
        shrink = settings.microns_per_pixel / scene.microns_per_pixel
    else:
        shrink = min(settings.shrink or 1, _side(scene) / SMALLEST_SIDE)
    frame = Frame.over((0, 0, scene.picture.width, scene.picture.height), shrink)
    if frame.columns * frame.rows > MOST_TOKENS:
        raise EngineError(
            _("This image is too large for the outliner's scale. Teach an outliner with more µm per pixel.")
        )
    return frame


def _side(scene: Scene) -> float:
    return math.sqrt(scene.picture.width * scene.picture.height)


def _fitting(scene: Scene) -> float:
    return max(MOST_ENLARGED, _side(scene) / FIELD_SIDE)


def _rounded(value: float, low: float, high: float) -> float:
    """To two figures, which a page can state, and which one more lesson seldom moves."""
    return float(f"{min(max(value, low), high):.2g}")
