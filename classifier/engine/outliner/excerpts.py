"""The parts of a lesson that teach and are scored: all of a field, and a few tiles of a slide."""

import numpy as np
import shapely

from classifier.engine.outliner.blending import shows_tissue
from classifier.engine.outliner.frames import Frame
from classifier.engine.outliner.scale import frame_of
from classifier.plans.outlining import Lesson, Settings

MOST_TILES = 12


def excerpts_of(lesson: Lesson, settings: Settings) -> list[Frame]:
    """Tiles where labels meet, then of each label's edge, its inside and the background, in turns."""
    whole = frame_of(lesson.scene, settings)
    tiles = [one for one in whole.tiles() if shows_tissue(lesson.scene, one)] or whole.tiles()[:1]
    if len(tiles) == 1:
        return tiles
    boxes = shapely.box(*np.array([one.bounds for one in tiles]).T)
    shapely.prepare(lesson.outlines)
    touched = np.array([shapely.intersects(one, boxes) for one in lesson.outlines])
    filled = np.array([shapely.contains(one, boxes) for one in lesson.outlines])
    kinds = [touched.sum(0) > 1, *(touched & ~filled), *filled, ~touched.any(0) & settings.background]
    random = np.random.default_rng(0)
    turns = [
        (turn, kind, int(tile))
        for kind, among in enumerate(kinds)
        for turn, tile in enumerate(random.permutation(np.flatnonzero(among)))
    ]
    chosen = list(dict.fromkeys(tile for *_turn, tile in sorted(turns)))[:MOST_TILES]
    return [tiles[at] for at in sorted(chosen or [0])]
