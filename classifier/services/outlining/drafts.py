"""Outlines, and what follows from them: the basal border with its cutouts, or mucosa near a lesion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon

from annotations.geometry.border_cutouts import Row
from annotations.geometry.borders import borders_between, cutouts_along
from annotations.geometry.repair import Outline, to_geojson
from annotations.imaging.mucosa import nearby_mucosa
from annotations.imaging.picture import Picture

PATCH_SIZE = 128  # of the photograph paper


@dataclass(frozen=True)
class Draft:
    polygons: Sequence[Sequence[Outline]]  # for each label
    certainty: float = 1
    borders: Sequence[NDArray[np.float64]] = ()
    cutouts: Sequence[Polygon] = ()
    mucosa: Polygon | None = None

    def with_border(self, size: int, width: int, height: int) -> Self:
        """Between the first label and the second, with cutouts of that size on the side of the first."""
        first, second = (shapely.union_all(some) if some else Polygon() for some in self.polygons[:2])
        borders = borders_between(first, second, size)
        return replace(self, borders=borders, cutouts=cutouts_along(borders, Row(size), width, height))

    def with_mucosa(self, picture: Picture) -> Self:
        lesions = [one for some in self.polygons for one in some]
        mucosa = nearby_mucosa(picture, shapely.union_all(lesions), PATCH_SIZE) if lesions else None
        return replace(self, mucosa=mucosa)

    def as_stored(self) -> dict[str, Any]:
        """The fields of a `Proposal`."""
        return {
            "polygons": [[to_geojson(one) for one in some] for some in self.polygons],
            "borders": [np.round(line, 1).tolist() for line in self.borders],
            "cutouts": [to_geojson(one) for one in self.cutouts],
            "mucosa": self.mucosa and to_geojson(self.mucosa),
            "certainty": self.certainty,
        }
