"""Nuclei, drawn one by one and then given their chromatin all together."""

import cv2
import numpy as np
from numpy.random import Generator

from .dyes import Dyes
from .fields import Shape, blur, noise

# OpenCV smooths edges only on 8-bit pictures, so one unit of dye is stored as this many levels.
LEVELS = 80


class Nuclei:
    def __init__(self, rng: Generator, shape: Shape) -> None:
        self.rng = rng
        self.shape = shape
        self.layers = np.zeros((*shape, 3), np.uint8)  # dye, cover, halo

    def add(self, x: float, y: float, length: float, breadth: float, angle: float, dye: float) -> None:
        """A solid nucleus with these half-axes, its long one turned by `angle` degrees."""
        self._ellipse(x, y, length, breadth, angle, (dye * LEVELS, 255, 0))

    def add_vesicular(
        self, x: float, y: float, length: float, breadth: float, angle: float, dye: float
    ) -> None:
        """An open nucleus: a dark membrane around paler chromatin and a nucleolus."""
        self.add(x, y, length, breadth, angle, dye * 1.25 + 0.25)
        self.add(x, y, length - 1.3, breadth - 1.3, angle, dye * 0.8)
        across, down = self.rng.uniform(-0.4, 0.4, 2) * breadth
        self.add(x + across, y + down, breadth * 0.2, breadth * 0.17, angle, dye + 0.9)

    def add_halo(self, x: float, y: float, length: float, breadth: float, angle: float) -> None:
        """The clear space where cytoplasm has shrunk away from a nucleus."""
        self._ellipse(x, y, length, breadth, angle, (0, 0, self.rng.uniform(60, 190)))

    def add_mitosis(self, x: float, y: float) -> None:
        """Chromosomes on one plate (metaphase) or two (anaphase), in a pale rounded cell."""
        angle = self.rng.uniform(0, np.pi)
        along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
        self.add_halo(x, y, 15, 13, np.degrees(angle) + 90)
        for offset in (0,) if self.rng.random() < 0.6 else (-6.5, 6.5):
            for step in np.linspace(-7.5, 7.5, 9):
                dx, dy = along * step + across * (offset + self.rng.normal(0, 0.9))
                turn = np.degrees(angle) + self.rng.normal(90, 30)
                self.add(x + dx, y + dy, 3.2 if offset else 5, 1, turn, 2.1)

    def laid_on(self, tissue: Dyes) -> Dyes:
        dye, cover, halo = (layer.astype(np.float32) for layer in cv2.split(self.layers))
        chromatin = 1 + 0.22 * noise(self.rng, self.shape, 2.2) + 0.1 * noise(self.rng, self.shape, 5)
        kept = 1 - blur(halo, 1.0) / 255
        return Dyes(
            tissue.haematoxylin * kept * (1 - cover / 400) + dye * chromatin / LEVELS,
            tissue.eosin * kept * (1 - cover / 480),
        )

    def _ellipse(
        self, x: float, y: float, length: float, breadth: float, angle: float, value: tuple[float, ...]
    ) -> None:
        box = (float(x), float(y)), (2 * max(float(length), 0.5), 2 * max(float(breadth), 0.5)), float(angle)
        cv2.ellipse(self.layers, box, tuple(map(float, value)), -1, cv2.LINE_AA)
