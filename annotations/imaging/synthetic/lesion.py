"""A lesion, from a thin even leukoplakia through a speckled red and white one to an ulcer."""

import numpy as np
from numpy.random import Generator

from .fields import Field, blur, clouds, noise, ramp
from .surface import Surface


def paint_lesion(rng: Generator, mucosa: Surface, inward: Field, severity: float) -> None:
    """`inward` is 0 on the lesion's outline and 1 at its centre."""
    shape = inward.shape
    ragged = inward + (0.025 + 0.02 * severity) * clouds(rng, shape, 34)
    speckling = float(np.clip((severity - 0.2) / 0.5, 0, 1))
    islands = 0.85 * clouds(rng, shape, 22, 3) + 0.7 * noise(rng, shape, 85)
    eroded = ramp(islands + 1.1 * inward, 3.0 - 4.4 * speckling, 6.0 - 4.2 * speckling)

    redness = ramp(ragged, -0.15, 0.3) * (0.05 + 0.7 * speckling) * (1 + 0.18 * clouds(rng, shape, 16, 3))
    mucosa.paint((174, 52, 60), redness)

    cracks = ramp(np.abs(clouds(rng, shape, 26, 2)), 0.45, -0.05) * ramp(noise(rng, shape, 50), -0.6, 1.2)
    plaque = ramp(ragged, -0.08, 0.3) * (1 - eroded) * (1 - 0.2 * cracks)
    thickness = plaque * (
        1 + 0.12 * clouds(rng, shape, 60, 5) + 0.08 * noise(rng, shape, 9, 4) + 0.05 * noise(rng, shape, 4)
    )
    mucosa.paint((222, 208, 202), thickness * (0.52 + 0.5 * min(severity, 0.6)))
    mucosa.relief += blur(thickness, 3) * (2 + 2 * severity)
    mucosa.gloss *= 1 - 0.5 * plaque

    if severity > 0.7:
        _ulcerate(rng, mucosa, ragged - (0.8 - 0.9 * (severity - 0.7)))


def _ulcerate(rng: Generator, mucosa: Surface, inward: Field) -> None:
    """A floor of yellow fibrin, sunk inside a red, rolled margin."""
    slough = clouds(rng, inward.shape, 20)
    floor = ramp(inward + 0.02 * slough, -0.04, 0.12)
    mucosa.paint((164, 34, 44), 0.65 * ramp(inward, -0.2, -0.01))
    mucosa.paint((218, 192, 170), floor * (0.72 + 0.13 * slough))
    mucosa.relief += blur(8 * ramp(inward, -0.35, -0.08) - 7 * floor, 5) + 0.5 * floor * slough
    mucosa.gloss += floor * (1 - mucosa.gloss)
