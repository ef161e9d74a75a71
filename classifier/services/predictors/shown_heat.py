"""A model's heat over one picture, for one class: what the viewer, the galleries and the report all show."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from classifier.plans.heat import LONGEST_SIDE, Evidence, evidence_for, paint, stitch_within
from classifier.plans.tile_heat import SuspiciousPlace, TileHeat, paint_tiles
from classifier.plans.windows import Window
from classifier.services.predictors.provider import Provider


class ShownHeat:
    """Coordinates start at the corner of `box`. There must be a map."""

    def __init__(
        self, provider: Provider, box: Window, maps: Iterable[tuple[Window, Evidence]], chosen: Sequence[bool]
    ) -> None:
        self.provider, self.box = provider, box
        self.maps = [(window, evidence_for(evidence, chosen)) for window, evidence in maps]

    @cached_property
    def tiles(self) -> TileHeat | None:
        return TileHeat.over(*self.maps[0]).within(self.box) if self.provider.maps_tiles else None

    @cached_property
    def places(self) -> list[SuspiciousPlace]:
        return self.tiles.places() if self.tiles else []

    def pixels(self, longest_side: int = LONGEST_SIDE) -> NDArray[np.uint8]:
        """RGBA. Tiles are drawn at the size that is shown, since shrinking would hide a focus."""
        if self.tiles:
            return paint_tiles(self.tiles.raster(self.box.width, self.box.height, longest_side))
        return paint(stitch_within(self.box, self.maps), self.provider.heat_limit)
