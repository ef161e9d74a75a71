"""Outline tissues: one head reads each place at three scales, and their scores are averaged."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np
import shapely

from classifier.engine.outliner import rasters, rim
from classifier.engine.outliner.blending import Report, blended
from classifier.engine.outliner.certainty import certainty_of
from classifier.engine.outliner.dirty_glass import dirty_glass
from classifier.engine.outliner.frames import Frame
from classifier.engine.outliner.head import Head, Moments, balancing, fit_ridge
from classifier.engine.outliner.polygons import polygons_of, without_specks
from classifier.engine.outliner.rasters import Maps
from classifier.engine.outliner.tokens import TokenReader, Tokens
from classifier.engine.outliner.weights import Arrays, has_rim
from classifier.plans.outlining import Lesson, Outlines, Scene, Settings

# How many times coarser, and the quarter turns, which keep the head from learning where a label lies.
# The first has the frame's own tokens.
VIEWS = ((1, 0), (1.4, 2), (2, 1))
FINE, MOST_SCORES = 4, 24_000_000  # cells along a token's side, and the scores that are held at once
GLASS_WEIGHT = 0.1  # where it is the only background: the tissue mask already finds most of it
# In tokens: the least area of a piece is a share of the usual drawn one, within limits.
LEAST_SHARE, LEAST_AREAS = 0.25, (0.5, 8)


@dataclass(frozen=True)
class Evidence:
    moments: Moments
    areas: tuple[float, ...]  # of each lesson's usual piece, in tokens

    def __add__(self, other: Self) -> "Evidence":
        return Evidence(self.moments + other.moments, self.areas + other.areas)


@dataclass(frozen=True)
class Histology:
    settings: Settings
    reader: TokenReader

    def study(self, lesson: Lesson, frames: Sequence[Frame], _lessons: int) -> Evidence:
        """Each lesson weighs the same, however much of it is drawn."""
        moments = reduce(add, (self._moments(lesson, one, 1 / len(frames)) for one in frames))
        token = frames[0].width * frames[0].height / math.prod(frames[0].size())
        rings = shapely.get_rings(shapely.get_parts(lesson.outlines))
        areas = shapely.area(shapely.polygons(rings)) / token if len(rings) else []
        return Evidence(moments, (float(np.median(areas)),) if len(areas) else ())

    def fit(self, evidence: Evidence) -> Arrays:
        head, least = fit_ridge(evidence.moments), LEAST_SHARE * np.median(evidence.areas or 0)
        return {
            "whole.weights": head.weights,
            "whole.bias": head.bias,
            "least_area": np.array([least], np.float32),
        }

    def outline(self, arrays: Arrays, scene: Scene, frame: Frame, report: Report) -> Outlines:
        head, classes = Head(arrays["whole.weights"], arrays["whole.bias"]), self.settings.labels + 1

        def score(part: Frame) -> Maps:
            views = list(self._views(scene, part))
            found = np.mean([rasters.resized(head.scores(one), part.size()) for one in views], 0)
            glass = rasters.glass(scene, part, part.size(FINE)).astype(np.float32)[..., None]
            dirty = dirty_glass(views[0], rasters.resized(glass, part.size()), found[..., :classes])
            found[dirty] = np.eye(found.shape[-1])[0]
            return found

        scores = blended(scene, frame, score, (1, len(head.bias)), report)
        fine = max(1, min(FINE, math.isqrt(MOST_SCORES // scores.size)))
        size, least = frame.size(fine), float(np.clip(arrays["least_area"][0], *LEAST_AREAS))
        smooth = rasters.blurred(scores[..., :classes], math.sqrt(least / LEAST_AREAS[1]))
        smooth, glass = rasters.resized(smooth, size), rasters.glass(scene, frame, size)
        if has_rim(self.settings):
            of_rim = rasters.resized(scores[..., classes:], size)[..., 0]
            found = rim.settled(smooth, of_rim, glass, least * fine**2, fine)
        else:
            found = without_specks(smooth.argmax(-1), glass, least * fine**2)
        chances = smooth.clip(0, 1, out=smooth)
        chances[glass] = 0
        return Outlines(
            polygons_of(found, classes - 1, frame, max(1, fine / 2)), certainty_of(chances, found)
        )

    def _views(self, scene: Scene, frame: Frame) -> Iterator[Tokens]:
        return (self.reader.read(scene, frame.coarser(times), turns) for times, turns in VIEWS)

    def _moments(self, lesson: Lesson, frame: Frame, weight: float) -> Moments:
        shares = rasters.drawn(lesson, frame, frame.size(FINE), background=self.settings.background)
        of_classes = balancing(shares)
        if not self.settings.background:
            of_classes[0] = GLASS_WEIGHT
        targets = np.dstack([shares, rim.rim_of(shares, FINE)]) if has_rim(self.settings) else shares
        weights = (shares @ of_classes)[..., None]
        maps = np.dstack([targets, np.ones_like(weights)]) * (weights / max(weights.mean(), 1e-6))
        tokens, rows = [], []
        for view in self._views(lesson.scene, frame):
            tokens.append(view.reshape(-1, view.shape[-1]))
            of_view = rasters.resized(maps, (view.shape[1], view.shape[0])).reshape(-1, maps.shape[-1])
            rows.append(of_view * weight / len(of_view))
        weighted = np.concatenate(rows)
        taught = weighted[:, -1] > 0
        weighted = weighted[taught]
        return Moments.of(
            np.concatenate(tokens)[taught], weighted[:, :-1] / weighted[:, -1:], weighted[:, -1]
        )
