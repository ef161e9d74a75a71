"""The cells of the epithelium, from the basal palisade up to the keratin.

Cells are packed in a copy of the picture that is stretched near the surface. There they are all round,
and they come back flattened.
"""

import cv2
import numpy as np
import shapely
from numpy.random import Generator

from .dyes import Dyes
from .fields import Field, blur, noise, pixel_grid, ramp, sample
from .nuclei import Nuclei
from .ridges import Architecture


class Keratinocytes:
    def __init__(self, rng: Generator, tissue: Architecture, severity: float) -> None:
        self.rng = rng
        self.tissue = tissue
        self.severity = severity
        self.shape = tissue.depth.shape
        self.size = rng.uniform(0.92, 1.1)
        self.keratin = rng.uniform(14, 42) + 14 * severity
        self.depths = np.arange(self.shape[0], dtype=np.float32)
        self.flattening = 1 + 3.6 * np.exp(-self.depths / (115 - 45 * severity))
        self.stretched_depths = np.cumsum(self.flattening, dtype=np.float32)
        self.immaturity = self._immaturity()
        self.basal, self.basal_angles = self._line_the_border()
        self.upper = self._pack_the_rest()

    def cytoplasm(self) -> Dyes:
        rng, shape, depth = self.rng, self.shape, self.tissue.depth
        tone, membrane = self._mosaic()
        glycogen = rng.uniform(0.25, 0.7) * ramp(self.tissue.level, 0.25, 0.6) * (1 - self.immaturity)
        clearing = glycogen * ramp(tone, -1.6, 1.5) * ramp(blur(membrane, 2.2), 0.3, 0.02)
        body = (1 + 0.07 * tone + 0.09 * noise(rng, shape, 3.2, 1.5)) * (1 - clearing)
        # Mature cells show a dense border; between young ones there is a pale gap instead.
        body *= 1 + membrane * (1.6 * ramp(self.tissue.level, 0.1, 0.55) * (1 - self.immaturity) - 0.75)
        living = Dyes(body * (0.19 + 0.14 * self.immaturity), body * (0.5 - 0.04 * self.immaturity))

        x = pixel_grid(shape)[0]
        flakes = sample(noise(rng, shape, 2.4, 22), x, depth + 1.5 * noise(rng, shape, 22, 2))
        splits = 1 - 0.85 * ramp(flakes - depth / 14, 0.1, 0.8)
        horn = Dyes((0.1 + 0.03 * flakes) * splits, (0.8 + 0.12 * flakes) * splits)
        return living.covered_by(horn, ramp(depth + 3 * flakes, self.keratin + 9, self.keratin - 5))

    def add_nuclei(self, nuclei: Nuclei) -> None:
        for x, y in self.upper:
            self._add_upper_nucleus(nuclei, x, y)
        for (x, y), angle in zip(self.basal, self.basal_angles, strict=True):
            self._add_basal_nucleus(nuclei, x, y, angle)
        young = self.upper[_at(self.immaturity, self.upper) > 0.6]
        for x, y in self.rng.permutation(young)[: self.rng.poisson(0.5 + 12 * self.severity**2)]:
            nuclei.add_mitosis(x, y)

    def _immaturity(self) -> Field:
        """1 where cells still look basal: a layer or two in health, most of the thickness when severe."""
        reach = 0.12 + 0.72 * self.severity**1.3
        level = self.tissue.level * (1 + 0.14 * noise(self.rng, self.shape, 130))
        return ramp(level / reach, 1.4, 0.3)

    def _line_the_border(self) -> tuple[Field, Field]:
        """The centres of the basal cells, and the angles at which they stand on the border."""
        border = self.tissue.border
        stops = np.arange(4, border.length - 4, self.size * (11.5 + 4 * self.severity))
        stops += self.rng.normal(0, 1.1, len(stops))
        before, feet, after = (
            shapely.get_coordinates(shapely.line_interpolate_point(border, np.maximum(stops + shift, 0)))
            for shift in (-6, 0, 6)
        )
        angles = np.arctan2(*(after - before).T[::-1]) - np.pi / 2
        lift = self.rng.normal(12.5, 1.8 + 2 * self.severity, (len(stops), 1))
        return feet + lift * np.column_stack([np.cos(angles), np.sin(angles)]), np.degrees(angles)

    def _pack_the_rest(self) -> Field:
        """Throw cells at the epithelium, and keep each one that lands clear of the others."""
        height, width = self.shape
        throws = self.rng.uniform(0, (width - 1, height - 1), (height * width // 22, 2))
        throws = throws[(_at(self.tissue.inside, throws) > 0) & (_at(self.tissue.to_border, throws) > 26)]
        young_room = 14 + 4 * self.severity
        room = self.size * (28 + (young_room - 28) * _at(self.immaturity, throws))
        room += 14 * ramp(_at(self.tissue.depth, throws), 170, 30)
        taken = self._stretched_canvas()
        kept = []
        for index, (x, y) in enumerate(self._stretch(throws).tolist()):
            if not taken[y, x]:
                cv2.circle(taken, (x, y), round(room[index]), 1, -1)
                kept.append(index)
        return throws[kept]

    def _stretched_canvas(self) -> Field:
        return np.zeros((int(self.stretched_depths[-1]) + 1, self.shape[1]), np.uint8)

    def _stretch(self, points: Field) -> Field:
        y = np.interp(_at(self.tissue.depth, points), self.depths, self.stretched_depths)
        return np.column_stack([np.clip(points[:, 0], 0, self.shape[1] - 1), y]).astype(int)

    def _mosaic(self) -> tuple[Field, Field]:
        """Give each pixel to its nearest cell: a random tone for each cell, and the lines between them."""
        centres = self._stretch(np.vstack([self.basal, self.upper]))
        canvas = self._stretched_canvas() + 1
        canvas[centres[:, 1], centres[:, 0]] = 0
        _, owners = cv2.distanceTransformWithLabels(canvas, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
        tones = self.rng.standard_normal(len(centres) + 1, dtype=np.float32)[owners]
        rows = np.clip(self.tissue.depth, 0, self.shape[0] - 1).astype(np.intp)
        tone = cv2.remap(tones, pixel_grid(self.shape)[0], self.stretched_depths[rows], cv2.INTER_NEAREST)
        lines = cv2.morphologyEx(tone, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
        return tone, blur(lines, 0.75) * (0.85 + 0.25 * noise(self.rng, self.shape, 9))

    def _add_basal_nucleus(self, nuclei: Nuclei, x: float, y: float, angle: float) -> None:
        rng, severity = self.rng, self.severity
        size = self.size * (1 + 0.2 * severity) * rng.lognormal(0, 0.08 + 0.12 * severity)
        angle += rng.normal(0, 8 + 45 * severity**1.5)
        dye = rng.uniform(0.65, 1.2) + 0.1 * severity
        nuclei.add_vesicular(x, y, 7.8 * size, (3.9 + severity) * size, angle, dye)

    def _add_upper_nucleus(self, nuclei: Nuclei, x: float, y: float) -> None:
        rng, pixel = self.rng, (int(y), int(x))
        depth, young = float(self.tissue.depth[pixel]), float(self.immaturity[pixel])
        # The knife misses the nucleus of many a large cell, and keratin keeps few.
        if depth < 7 or rng.random() < (0.6 if depth < self.keratin else 0.22 * (1 - young)):
            return
        flat = float(self.flattening[int(depth)])
        atypia = young * self.severity
        size = self.size * (6.2 - 1.1 * young + 2.1 * atypia) * rng.lognormal(0, 0.11 + 0.15 * atypia)
        oval = rng.uniform(1.04, 1.22 + 0.2 * atypia)
        length, breadth = size * oval, size / oval / flat**0.7
        upright = flat < 1.25 and young > 0.3
        angle = rng.normal(90, 25 + 30 * atypia) if upright else rng.normal(0, 3 + 45 / flat**3)
        if rng.random() < 0.25 - 0.18 * young:
            nuclei.add_halo(x + rng.normal(), y + rng.normal(), length + 3.5, breadth + 3, angle)
        if flat > 2.4:
            nuclei.add(x, y, length * 0.9, breadth * 0.7, angle, rng.uniform(0.8, 1.6))
        else:
            dye = (0.64 + 0.16 * young + 0.12 * atypia) * rng.lognormal(0, 0.15 + 0.18 * atypia)
            nuclei.add_vesicular(x, y, length, breadth, angle, dye)


def _at(field: Field, points: Field) -> Field:
    x, y = np.clip(points, 0, (field.shape[1] - 1, field.shape[0] - 1)).astype(int).T
    return field[y, x]
