"""What frames the tongue. Positions run from -1 to 1 across (u) and down (v) the picture."""

import numpy as np
from numpy.random import Generator

from .fields import Field, blur, clouds, noise, ramp
from .surface import Surface, flat, mix

# Half-width, and how far down it reaches, of each upper tooth from the midline outwards.
TEETH = ((0.135, -0.66), (0.1, -0.675), (0.085, -0.625), (0.06, -0.6), (0.045, -0.54))


def draw_lips_and_teeth(rng: Generator, u: Field, v: Field, flash: tuple[float, float]) -> Field:
    opening = (np.abs(u / 0.95) ** 2.3 + np.abs((v + 0.02) / 0.88) ** 2.3) ** (1 / 2.3)
    opening += 0.006 * noise(rng, u.shape, 60)
    shadow = 0.45 + 0.55 * ramp(opening, 1.0, 0.88)
    inside = mix(_cavity(rng, opening, v), *_teeth(rng, u, v, flash, shadow))
    return mix(inside, _lips(rng, u, v, opening, flash), ramp(opening, 0.99, 1.005))


def _cavity(rng: Generator, opening: Field, v: Field) -> Field:
    cheeks = ramp(opening + 0.025 * clouds(rng, v.shape, 40, 2), 0.7, 1.1) * ramp(v, -1.0, 0.1)
    return mix(flat((24, 7, 9), v), flat((140, 52, 56), v), cheeks)


def _teeth(
    rng: Generator, u: Field, v: Field, flash: tuple[float, float], shadow: Field
) -> tuple[Field, Field]:
    """The upper teeth, and how much of each pixel they cover."""
    crowns = np.full_like(u, -1)
    for side in (-1, 1):
        edge = 0.0
        for half_width, reach in TEETH:
            half_width *= rng.uniform(0.94, 1.06)
            across = np.abs(side * u - edge - half_width) / (half_width * 1.07)
            down = np.maximum(v - reach - rng.normal(0, 0.007) + 0.24, 0) / 0.24
            squareness = 1.2 + 24 * half_width
            crowns = np.maximum(crowns, 1 - np.minimum(across, 2) ** squareness - np.minimum(down, 2) ** 5)
            edge += 2 * half_width
    bulge = blur(np.sqrt(np.maximum(crowns, 0)), 2.5)
    enamel = Surface(flat((242, 234, 224), u), 11 * bulge - 75 * u * u, np.full_like(u, 0.7))
    enamel.paint((205, 172, 118), rng.uniform(0.1, 0.4) + 0.6 * u * u + 0.08 * noise(rng, u.shape, 30, 0.4))
    enamel.paint((150, 112, 78), 0.6 * ramp(crowns, 0.5, 0))
    exposure = shadow * (1 - 0.7 * ramp(np.abs(u), 0.25, 0.9))
    return enamel.lit(flash, exposure, 0.4 * noise(rng, u.shape, 14, 0.5)), ramp(crowns, 0, 0.15)


def _lips(rng: Generator, u: Field, v: Field, opening: Field, flash: tuple[float, float]) -> Field:
    shape = u.shape
    across_lip = (opening - 1) / (0.1 + 0.13 * np.minimum(v * v, 1))
    skin = ramp(across_lip, 0.75, 1.25)
    bearing = np.arctan2(u, -v + 0.5) + 0.006 * noise(rng, shape, 14)
    creases = np.interp(bearing, np.linspace(-np.pi, np.pi, 520), rng.normal(size=520)).astype(np.float32)
    creases *= (1 - skin) * ramp(across_lip, 0.1, 0.5)
    roll = 24 * np.sqrt(ramp(across_lip, -0.25, 0.8))

    complexion = rng.uniform(0, 1)
    lips = Surface(
        flat((198, 108, 106), u), roll + 0.35 * creases + 0.1 * noise(rng, shape, 2), 0.8 - 0.65 * skin
    )
    lips.paint((150, 92, 90), ramp(across_lip, 0.1, 0.7) * (0.2 + 0.7 * complexion))
    lips.paint((218 - 70 * complexion, 168 - 68 * complexion, 152 - 66 * complexion), skin)
    exposure = 0.6 + 0.32 * ramp(across_lip, -0.1, 0.45) + 0.035 * clouds(rng, shape, 16) + 0.015 * creases
    return lips.lit(flash, exposure, 0.25 * noise(rng, shape, 4))
