"""Outline photographs: one head finds the labels in the whole, and another outlines each find close up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np
import shapely
from numpy.typing import NDArray

from classifier.engine.outliner import rasters
from classifier.engine.outliner.blending import Report, blended
from classifier.engine.outliner.certainty import certainty_of
from classifier.engine.outliner.close_ups import close_up, guided, suspects
from classifier.engine.outliner.frames import Frame, Window
from classifier.engine.outliner.head import Head, Samples, balancing, fit_logistic
from classifier.engine.outliner.polygons import polygons_of, without_specks
from classifier.engine.outliner.rasters import Classes, Maps
from classifier.engine.outliner.tokens import TokenReader
from classifier.engine.outliner.weights import CELLS, Arrays
from classifier.plans.outlining import Lesson, Outlines, Scene, Settings

# Close-ups, as times the width of a piece: those that teach, each nudged off centre, and those that propose.
TAUGHT, PROPOSED = ((1.5, (0, 0)), (2.1, (1, -1)), (3, (-1, 1))), (2.1, 3)
BLUR = 1.3  # cells, or one lesion would be found as many crumbs
FAINT, LEAST_CHANCE, OF_DICE = 0.1, 0.3, 0.6
PIECES = 3  # the largest of each label teach close up
SAMPLES, ALL_SAMPLES = 800, 24_000  # tokens for each head: of one lesson, and of all together
NEAR = 2  # tokens from a label, within which half of the samples are taken
CANVAS, GUIDE, MOST_SCORES = 16, 8, 8_000_000  # cells along a token's side, of the whole and close up
LEAST_AREA, LEAST_SHARE = 0.1, 0.02  # of a piece: in tokens, and of all that is proposed
TOLERANCE = 0.05  # of the side of a square as large as the proposal


@dataclass(frozen=True)
class Evidence:
    whole: tuple[Samples, ...]
    close: tuple[Samples, ...]

    def __add__(self, other: Self) -> "Evidence":
        return Evidence(self.whole + other.whole, self.close + other.close)


@dataclass(frozen=True)
class Photographs:
    settings: Settings
    reader: TokenReader

    def study(self, lesson: Lesson, frames: Sequence[Frame], lessons: int) -> Evidence:
        count, frame = max(4, min(SAMPLES, ALL_SAMPLES // lessons)), frames[0]
        pieces = [
            piece.bounds
            for outline in lesson.outlines
            for piece in sorted(shapely.get_parts(outline), key=lambda one: -one.area)[:PIECES]
            if piece.area
        ]
        # A photograph without any label teaches by its middle.
        pieces = pieces or [frame.part(frame.columns // 2 - 1, frame.rows // 2 - 1, 2, 2).bounds]
        closer = dict.fromkeys(close_up(frame, one, *how) for one in pieces for how in TAUGHT)
        return Evidence((self._of_whole(lesson, frame, count),), (self._of_close(lesson, [*closer], count),))

    def fit(self, evidence: Evidence) -> Arrays:
        heads = {"whole": fit_logistic(evidence.whole), "close": fit_logistic(evidence.close)}
        return {f"{name}.{part}": one for name, head in heads.items() for part, one in vars(head).items()}

    def outline(self, arrays: Arrays, scene: Scene, frame: Frame, report: Report) -> Outlines:
        whole, close = (Head(arrays[f"{one}.weights"], arrays[f"{one}.bias"]) for one in ("whole", "close"))
        classes = self.settings.labels + 1
        first = blended(
            scene, frame, lambda part: self._chances(whole, scene, part), (CELLS, classes), report
        )
        fine = max(CELLS, min(CANVAS, math.isqrt(MOST_SCORES // (math.prod(frame.size()) * classes))))
        first = rasters.resized(rasters.blurred(first, BLUR), frame.size(fine))
        closer = dict.fromkeys(
            close_up(frame, one, times) for one in suspects(first, frame) for times in PROPOSED
        )
        chances = self._looked_closer(close, scene, frame, first, [*closer]).clip(0, 1)
        found = _likeliest(chances)
        area = np.count_nonzero(found)
        found = without_specks(
            found, np.zeros(found.shape, bool), max(LEAST_AREA * fine**2, LEAST_SHARE * area)
        )
        polygons = polygons_of(found, classes - 1, frame, np.clip(TOLERANCE * math.sqrt(area), 1.5, fine / 3))
        # Where the two looks disagree, the proposal is less sure.
        return Outlines(polygons, certainty_of((chances + first.clip(0, 1)) / 2, found))

    def _chances(self, head: Head, scene: Scene, frame: Frame) -> Maps:
        logits = head.scores(self.reader.read(scene, frame)).reshape(
            frame.rows, frame.columns, CELLS, CELLS, -1
        )
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        return (odds / odds.sum(-1, keepdims=True)).swapaxes(1, 2).reshape(*frame.size(CELLS)[::-1], -1)

    def _looked_closer(
        self, head: Head, scene: Scene, whole: Frame, first: Maps, closer: list[Frame]
    ) -> Maps:
        """The first look stays only where no close-up reaches."""
        weights = np.full((*first.shape[:2], 1), 1e-4, np.float32)
        total, cell = first * weights, np.array([whole.width, whole.height]) / first.shape[1::-1]
        for frame in closer:
            pixels = scene.picture.read(*frame.box, frame.size(GUIDE))
            chances = rasters.resized(self._chances(head, scene, frame), frame.size(GUIDE))
            fading = Window(frame, 0, 0).fading(GUIDE)[..., None]
            maps = np.dstack([guided(chances, pixels, GUIDE + 3) * fading, fading])
            corners = (np.reshape(frame.bounds, (2, 2)) - (whole.x, whole.y)) / cell
            (left, top), (right, bottom) = corners.round().astype(int).tolist()
            if left < right and top < bottom:
                maps = rasters.resized(maps, (right - left, bottom - top))
                total[top:bottom, left:right] += maps[..., :-1]
                weights[top:bottom, left:right] += maps[..., -1:]
        return total / weights

    def _samples(self, lesson: Lesson, frame: Frame) -> Samples:
        drawn = rasters.drawn(lesson, frame, frame.size(2 * CELLS), background=self.settings.background)
        shares = rasters.resized(drawn, frame.size(CELLS)).reshape(
            frame.rows, CELLS, frame.columns, CELLS, -1
        )
        tokens, count = self.reader.read(lesson.scene, frame), math.prod(frame.size())
        return Samples(tokens.reshape(count, -1), shares.swapaxes(1, 2).reshape(count, CELLS**2, -1))

    def _of_whole(self, lesson: Lesson, frame: Frame, count: int) -> Samples:
        """Each sample weighs as much as the tokens that it stands for."""
        every = self._samples(lesson, frame)
        near = rasters.within(every.shares[..., 1:].any((1, 2)).reshape(frame.rows, -1), NEAR + 0.9).ravel()
        weights = np.zeros(len(near), np.float32)
        for places in filter(len, (np.flatnonzero(near), np.flatnonzero(~near))):
            chosen = _some(places, count // 2, lesson)
            weights[chosen] = len(places) / len(chosen)
        shares = every.shares * balancing(every.shares) * weights[:, None, None]
        return Samples(every.tokens[weights > 0], shares[weights > 0])

    def _of_close(self, lesson: Lesson, frames: Sequence[Frame], count: int) -> Samples:
        tokens, shares = [], []
        for frame in frames[:count]:
            every = self._samples(lesson, frame)
            chosen = _some(np.arange(len(every.tokens)), max(1, count // len(frames)), lesson, *frame.box)
            tokens.append(every.tokens[chosen])
            shares.append(every.shares[chosen])
        return Samples(np.concatenate(tokens), np.concatenate(shares))


def _likeliest(chances: Maps) -> Classes:
    """The cut that gives the best Dice is a little over half of that Dice: a doubtful find is cut lower."""
    labelled = 1 - chances[..., 0]
    falling = np.sort(labelled[labelled > FAINT])[::-1].astype(float)
    expected = 2 * falling.cumsum() / (falling.sum() + np.arange(1, len(falling) + 1))
    cut = np.clip(OF_DICE * expected.max(initial=0), LEAST_CHANCE, 0.5)
    return np.where(labelled > cut, 1 + chances[..., 1:].argmax(-1), 0).astype(np.uint8)


def _some(places: NDArray[np.intp], count: int, lesson: Lesson, *more: int) -> NDArray[np.intp]:
    """The same each time, but not the same places in every lesson."""
    return np.random.default_rng([crc32(lesson.scene.key.encode()), *more]).permutation(places)[:count]
