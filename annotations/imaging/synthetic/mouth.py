"""A synthetic clinical photograph of a tongue with a lesion on one side."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from shapely import Polygon

from .fields import Field, Points, Shape, blur, clouds, noise, pixel_grid, ramp
from .lesion import paint_lesion
from .lips_and_teeth import draw_lips_and_teeth
from .outlines import trace
from .surface import mix
from .tongue import draw_tongue, tongue_radius

MOST_POINTS = 80


@dataclass(frozen=True)
class Photograph:
    pixels: np.ndarray  # uint8 RGB
    lesion: Points
    normal: Points


def draw_mouth(seed: int, severity: float, width: int = 1200, height: int = 900) -> Photograph:
    """Draw a lesion from a thin white patch (severity 0) to a speckled, ulcerated one (1)."""
    rng, lesion_rng = np.random.default_rng(seed).spawn(2)
    shape = (height, width)
    side = int(rng.choice((-1, 1)))
    u, v = _aim_camera(rng, shape, side)
    flash = (-side * rng.uniform(0.05, 0.35), rng.uniform(0.0, 0.25))
    radius = tongue_radius(rng, u, v)

    lesion = _patch(rng, u - side * rng.uniform(0.5, 0.6), v - rng.uniform(0.08, 0.2), lobing=0.09)
    normal = _patch(rng, u + side * 0.25, v - rng.uniform(0.08, 0.2), lobing=0.03)
    tongue = draw_tongue(rng, u, v, radius, bald=ramp(lesion, -0.2, 0.15))
    paint_lesion(lesion_rng, tongue, lesion, float(np.clip(severity + lesion_rng.normal(0, 0.07), 0, 1)))

    exposure = (0.08 + 0.92 * ramp(v - 0.25 * u * u, -0.85, -0.12)) * (1 + 0.03 * noise(rng, shape, 200))
    front = tongue.lit(flash, exposure, ripples=0.9 * noise(rng, shape, 24) + 0.2 * noise(rng, shape, 7))
    cover = ramp(radius, 1.008, 0.985) * ramp(v - 0.22 * u * u, -0.67, -0.52)
    scene = mix(_background(rng, u, v, radius, flash), front, cover)

    return Photograph(
        pixels=_expose(rng, scene),
        lesion=_outline((lesion > 0) & (radius < 0.97)),
        normal=_outline((normal > 0) & (radius < 0.92) & (lesion < -0.2)),
    )


def _aim_camera(rng: Generator, shape: Shape, side: int) -> tuple[Field, Field]:
    """Each pixel's place in the mouth, from about -1 to 1, for a hand-held camera on the lesion's side."""
    x, y = pixel_grid(shape)
    zoom, tilt = rng.uniform(0.76, 0.84), rng.uniform(-0.13, 0.13)
    x, y = zoom * (2 * x / shape[1] - 1), zoom * (2 * y / shape[0] - 1)
    return x + 0.75 * tilt * y + side * rng.uniform(0.1, 0.2), y - 1.33 * tilt * x - rng.uniform(0, 0.05)


def _patch(rng: Generator, u: Field, v: Field, lobing: float) -> Field:
    """A lobed oval around the origin: 1 at its centre, 0 on its edge and negative outside."""
    across, down = (u + rng.uniform(-0.1, 0.1) * v) / rng.uniform(0.27, 0.32), v / rng.uniform(0.42, 0.5)
    return 1 - np.sqrt(across * across + down * down) + lobing * clouds(rng, u.shape, 130, 2)


def _background(rng: Generator, u: Field, v: Field, radius: Field, flash: tuple[float, float]) -> Field:
    """Lips and teeth lie out of focus, so half the resolution will do."""
    half = np.s_[::2, ::2]
    frame = draw_lips_and_teeth(rng, u[half].copy(), v[half].copy(), flash)
    tongue_shadow = ramp(radius[half], 1.11, 0.96) * ramp(v[half], -0.55, -0.1)
    return cv2.resize(blur(frame * (1 - 0.6 * tongue_shadow)[..., None], 1.3), u.shape[::-1])


def _expose(rng: Generator, scene: Field) -> np.ndarray:
    """The camera's own white balance, softness and grain."""
    balance = np.diag(rng.uniform(0.92, 1.03) * rng.normal(1, 0.012, 3))
    grain = 1.8 * noise(rng, (scene.shape[0], scene.shape[1]), 1.5)
    return cv2.convertScaleAbs(cv2.transform(blur(scene, 0.7), balance) + cv2.merge([grain] * 3))


def _outline(mask: Field) -> Points:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    # Growing and shrinking closes the hairline spurs of a traced mask, which would make it invalid.
    region = Polygon(max(contours, key=cv2.contourArea)[:, 0]).buffer(4).buffer(-5)
    return trace(Polygon(region.exterior), MOST_POINTS)
