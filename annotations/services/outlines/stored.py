"""The regions that an image already has, and which of them a shape is."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from uuid import NAMESPACE_OID, UUID, uuid5

import shapely
from django.db.models import Exists, OuterRef, Subquery

from annotations.geometry.repair import Outline, from_geojson
from annotations.models import Image, ImportedRegion, Region, RegionRevision
from annotations.services.outlines.placing import Placed

# In pixels. Tools round coordinates to two decimals.
SAME_WITHIN = 0.02


@dataclass(eq=False)
class Stored:
    """`brought` is its last import. `editor` is who last saved it by hand, unless an import came after."""

    region: Region
    outline: Outline
    brought: ImportedRegion | None
    editor: int | None

    @property
    def label(self) -> str:
        return self.region.label.name if self.region.label else ""

    @cached_property
    def parts(self) -> list[Outline]:
        return list(shapely.get_parts(self.outline))


class StoredRegions:
    def __init__(self, image: Image) -> None:
        self._image = image
        imports = ImportedRegion.objects.filter(region__image=image).select_related("source__created_by")
        brought = {one.region_id: one for one in imports.order_by("version")}
        imported = ImportedRegion.objects.filter(region=OuterRef("region"), version__gt=OuterRef("version"))
        by_hand = RegionRevision.objects.filter(~Exists(imported), region=OuterRef("pk")).exclude(author=None)
        last = by_hand.order_by("-version")[:1]
        regions = image.regions.select_related("label").annotate(editor=Subquery(last.values("author")))
        self.all = [
            Stored(one, from_geojson(one.geometry), brought.get(one.pk), vars(one)["editor"])
            for one in regions
        ]
        self.by_id = {str(one.region.pk): one for one in self.all}
        self._by_digest = defaultdict(list)
        for one in self.all:
            if one.brought:
                self._by_digest[one.brought.shape].append(one)
        present = [one for one in self.all if not one.region.deleted]
        self._pieces = [(one, -1, one.outline) for one in present]
        self._pieces += [
            (one, *part) for one in present if len(one.parts) > 1 for part in enumerate(one.parts)
        ]
        self._corners = shapely.STRtree([shapely.Point(piece.bounds[:2]) for *_of, piece in self._pieces])
        self._outlines = shapely.STRtree([one.outline for one in self.all])

    def same_as(self, placed: Placed, repeat: int) -> Iterator[tuple[Stored, int]]:
        """Each region that the shape is, with the number of the part, or -1 for all of it.

        An imported region stays known after it is edited or deleted. `repeat` counts a file's equal shapes.
        """
        yield from ((one, -1) for one in self._by_digest.get(placed.digest, ()))
        # Regions from before imports were recorded are known only by their ids.
        first = self.by_id.get(str(self._id(placed, repeat)))
        if (
            first
            and not first.brought
            and (first.region.version > 1 or _is_same(first.outline, placed.outline))
        ):
            yield first, -1
        near = self._corners.query(shapely.Point(placed.outline.bounds[:2]), "dwithin", 2 * SAME_WITHIN)
        for one, part, piece in (self._pieces[index] for index in sorted(near)):
            if one.label.casefold() == (placed.label or "").casefold() and _is_same(piece, placed.outline):
                yield one, part

    def touching(self, outline: Outline) -> list[Stored]:
        return [self.all[index] for index in sorted(self._outlines.query(outline, "intersects"))]

    def free_ids(self, placed: Placed) -> Iterator[UUID]:
        """Two imports of one file at the same time choose the same, so that only one of them adds it."""
        ids = (self._id(placed, repeat) for repeat in count(1))
        return (one for one in ids if str(one) not in self.by_id)

    def _id(self, placed: Placed, repeat: int) -> UUID:
        outline, image = placed.outline, self._image
        measures = (*outline.bounds, *outline.centroid.coords[0], outline.area**0.5)
        shape = " ".join(f"{measure + 0.00123:.2f}" for measure in measures)
        return uuid5(
            NAMESPACE_OID, f"{image.pk} {image.created_at} {placed.shape.source_class} {repeat} {shape}"
        )


def _is_same(one: Outline, other: Outline) -> bool:
    """Whichever corner they start from, and however a format cut them up."""
    if one.equals_exact(other, SAME_WITHIN):
        return True
    slivers = shapely.get_parts(one.symmetric_difference(other))
    return bool((shapely.area(slivers) <= SAME_WITHIN / 2 * shapely.length(slivers)).all())
