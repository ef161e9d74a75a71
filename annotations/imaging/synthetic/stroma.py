"""The connective tissue under the epithelium: collagen, fibroblasts, vessels and lymphocytes."""

import cv2
import numpy as np
from numpy.random import Generator

from .dyes import Dyes
from .fields import Field, blur, clouds, noise, ramp
from .nuclei import Nuclei
from .ridges import Architecture


class Stroma:
    def __init__(self, rng: Generator, tissue: Architecture, severity: float) -> None:
        self.rng = rng
        self.tissue = tissue
        self.severity = severity
        self.shape = tissue.depth.shape
        self.free = ((tissue.inside == 0) & (tissue.depth > 0) & (tissue.to_border > 6)).astype(np.uint8)
        self.grain = self._grain()

    def draw(self, nuclei: Nuclei) -> Dyes:
        dyes = self._collagen()
        vessels: list[tuple[int, int]] = []
        for x, y in self._scatter(ramp(self.tissue.to_border, 17, 22), one_in=28_000):
            if all(np.hypot(x - other_x, y - other_y) > 90 for other_x, other_y in vessels):
                self._add_vessel(dyes, nuclei, x, y)
                vessels.append((x, y))
        self._add_fibroblasts(nuclei)
        self._add_lymphocytes(nuclei)
        return dyes

    def _grain(self) -> Field:
        """The direction of the fibres: along the ridges near them, and roughly level deeper down."""
        coarse = blur(self.tissue.to_border[::8, ::8], 1.5)
        down, across = np.gradient(coarse)
        near = np.exp(-coarse / 55)
        wander = 0.45 * noise(self.rng, coarse.shape, 13)
        # Averaging doubled angles treats opposite directions as the same one.
        doubled = -near * (across + 1j * down) ** 2 / 64 + 0.6 * (1 - near) * np.exp(2j * wander)
        return np.kron(np.angle(doubled) / 2, np.ones((8, 8), np.float32))

    def _scatter(self, chance: Field, one_in: int) -> list[list[int]]:
        """Random free pixels: one in `one_in` of those where the chance is 1."""
        height, width = self.shape
        points = self.rng.integers(0, (width, height), (height * width // one_in, 2))
        x, y = points.T
        return points[self.rng.random(len(points)) < chance[y, x] * self.free[y, x]].tolist()

    def _collagen(self) -> Dyes:
        rng, shape = self.rng, self.shape
        deep = ramp(self.tissue.to_border, 0, 130)
        canvas = np.full(shape, 45, np.uint8)
        self._lay_fibres(canvas, self._scatter(0.45 + 0.55 * deep, 330), (4, 9), (90, 215))
        self._lay_fibres(canvas, self._scatter(np.ones_like(deep), 520), (1, 4), (0, 40))
        self._lay_fibres(canvas, self._scatter(np.ones_like(deep), 170), (1, 2), (70, 235))
        density = 1 + 0.13 * clouds(rng, shape, 70, 2) + 0.12 * noise(rng, shape, 3)
        fibres = blur(canvas, 0.8) / 255 * density * (0.75 + 0.25 * deep)
        fibres += 0.25 * ramp(self.tissue.to_border, 5, 1)
        return Dyes(0.02 + 0.13 * fibres, 0.04 + rng.uniform(0.7, 0.95) * fibres)

    def _lay_fibres(
        self, canvas: Field, starts: list[list[int]], widths: tuple[int, int], shades: tuple[int, int]
    ) -> None:
        """Walk each fibre along the grain, with the crimp that makes collagen wavy."""
        rng, count = self.rng, len(starts)
        path = [np.array(starts, np.float64).reshape(-1, 2)]
        heading, phase = rng.normal(0, 0.2, count), rng.uniform(0, 2 * np.pi, count)
        beat, last = rng.uniform(0.6, 1.2, count), np.zeros(count)
        for step in range(12):
            x, y = np.clip(path[-1], 0, (self.shape[1] - 1, self.shape[0] - 1)).astype(int).T
            grain = self.grain[y, x]
            last = grain + np.pi * np.round((last - grain) / np.pi)
            angle = last + heading + 0.5 * np.sin(phase + beat * step)
            path.append(path[-1] + 5.5 * np.column_stack([np.cos(angle), np.sin(angle)]))
        fibres = np.rint(np.stack(path, axis=1) - (path[6] - path[0])[:, None]).astype(np.int32)
        styles = rng.integers((5, shades[0], widths[0]), (14, shades[1], widths[1]), (count, 3)).tolist()
        for fibre, (length, shade, width) in zip(fibres, styles, strict=True):
            cv2.polylines(canvas, [fibre[:length]], False, shade, width)

    def _add_vessel(self, dyes: Dyes, nuclei: Nuclei, x: int, y: int) -> None:
        rng = self.rng
        length = min(rng.uniform(13, 44), float(self.tissue.to_border[y, x]) - 8)
        breadth, angle = max(8, length * rng.uniform(0.35, 0.7)), float(self.grain[y, x])
        frame = complex(np.exp(1j * angle))

        def place(turn: float, reach: float) -> tuple[float, float]:
            offset = frame * reach * complex(length * np.cos(turn), breadth * np.sin(turn))
            return x + offset.real, y + offset.imag

        turns = np.linspace(0, 2 * np.pi, 18, endpoint=False)
        wall = np.rint([place(turn, rng.normal(1, 0.05)) for turn in turns]).astype(np.int32)
        for layer, lumen, lining in ((dyes.haematoxylin, 0.01, 0.2), (dyes.eosin, 0.09, 0.58)):
            cv2.fillPoly(layer, [wall], lumen)
            cv2.polylines(layer, [wall], True, lining, 4)
        cv2.fillPoly(self.free, [wall], 0)
        cv2.polylines(self.free, [wall], True, 0, 12)
        for _ in range(int(length * breadth * rng.uniform(0.008, 0.035))):
            centre = place(rng.uniform(0, 2 * np.pi), 0.72 * np.sqrt(rng.random()))
            red_cell = centre, (10.0, rng.uniform(5, 10)), rng.uniform(0, 180)
            cv2.ellipse(dyes.eosin, red_cell, rng.uniform(1.3, 1.9), -1)
            cv2.ellipse(dyes.eosin, red_cell, 0.9, 1)
        for turn in rng.choice(turns[::2], 2 + int(length / 12), replace=False):
            tangent = angle + np.arctan2(breadth * np.cos(turn), -length * np.sin(turn))
            nuclei.add(*place(turn, 1.03), rng.uniform(5, 8), 2.2, np.degrees(tangent), rng.uniform(0.9, 1.5))

    def _add_fibroblasts(self, nuclei: Nuclei) -> None:
        rng = self.rng
        for x, y in self._scatter(self.free, one_in=1900):
            angle = np.degrees(self.grain[y, x]) + rng.normal(0, 14)
            nuclei.add(x, y, rng.uniform(4, 11), rng.uniform(1.2, 2.8), angle, rng.uniform(0.7, 1.5))

    def _add_lymphocytes(self, nuclei: Nuclei) -> None:
        """They gather in patches under the border, and more so under dysplasia."""
        rng = self.rng
        patches = ramp(noise(rng, self.shape, 150), -1, 1.2) * ramp(self.tissue.to_border, 240, 30)
        inflammation = rng.uniform(0.04, 0.3) + 0.55 * self.severity * rng.random()
        for x, y in self._scatter(0.015 + inflammation * patches, one_in=130):
            if self.free[y, x]:
                radius = rng.uniform(2.8, 4.3)
                nuclei.add(x, y, radius * 1.15, radius, rng.uniform(0, 180), rng.uniform(1.2, 2.1))
                cv2.circle(self.free, (x, y), 9, 0, -1)
