"""Haematoxylin and eosin, mixed in optical density as they are on a slide."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from .fields import Field, blur, noise, pixel_grid, sample

# How much red, green and blue one unit of each dye absorbs.
HAEMATOXYLIN = np.array([0.78, 1.0, 0.44])
EOSIN = np.array([0.11, 0.8, 0.36])
USUAL_HAEMATOXYLIN = 0.25
LAMP = np.array([245, 242, 246])


@dataclass(frozen=True)
class Dyes:
    """How much of each dye every pixel has taken up."""

    haematoxylin: Field
    eosin: Field

    def covered_by(self, other: "Dyes", cover: Field) -> "Dyes":
        return Dyes(
            self.haematoxylin + cover * (other.haematoxylin - self.haematoxylin),
            self.eosin + cover * (other.eosin - self.eosin),
        )


def photograph_slide(rng: Generator, dyes: Dyes, stain: float) -> np.ndarray:
    """Shine the lamp through the section. `stain` tints it from pink (-1) to blue (1)."""
    shape = dyes.eosin.shape
    strength = rng.uniform(0.82, 1.25)
    # Crowded sections are stained a little lighter, so that mean colour does not give the grade away.
    restraint = (USUAL_HAEMATOXYLIN / float(dyes.haematoxylin.mean())) ** 0.45
    haematoxylin = (
        HAEMATOXYLIN * restraint * rng.uniform(0.8, 1.25) * (1 + stain * np.array([0.16, 0.08, 0.0]))
    )
    eosin = EOSIN * rng.uniform(0.85, 1.15) * (1 + stain * np.array([0.55, -0.12, -0.22]))
    absorption = -strength * np.column_stack([haematoxylin, eosin])

    thickness = 1 + 0.04 * noise(rng, shape, 220) + 0.05 * noise(rng, shape, 1.6)
    amounts = cv2.merge([dyes.haematoxylin * thickness, dyes.eosin * thickness])
    light = cv2.exp(cv2.transform(_crumple(rng, amounts), absorption))
    lamp = LAMP + rng.uniform(-5, 5) + rng.uniform(-3, 3, 3)
    return cv2.convertScaleAbs(cv2.transform(blur(light, 0.55), np.diag(lamp)))


def _crumple(rng: Generator, amounts: Field) -> Field:
    """Nudge everything by a pixel or so: no real membrane is a straight line or a true ellipse."""
    shape = amounts.shape[0], amounts.shape[1]
    x, y = pixel_grid(shape)
    return sample(amounts, x + 0.85 * noise(rng, shape, 8), y + 0.85 * noise(rng, shape, 8))
