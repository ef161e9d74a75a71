"""Each slide's tiles of tissue, kept by their side, since a form cannot wait for thousands to be tiled."""

from collections.abc import Mapping

from django.db import transaction

from annotations.imaging.tissue.mask import TissueMask
from annotations.imaging.tissue.tiles import MAX_GRID, pack_tiles, places_in, usual_side
from annotations.models import Image, Tissue, TissueTiles
from annotations.services.regions.locking import lock_regions_of

Sides = Mapping[int, int]  # of a tile, by the image's id


def kept_tiles(sides: Sides) -> dict[int, tuple[bytes, int]]:
    """The packed tiles and their count, of those images that have them."""
    found = Tissue.objects.current().filter(pk__in=list(sides))
    rows = TissueTiles.objects.filter(tissue__in=found, side__in=set(sides.values()))
    return {
        image: (bytes(packed), count)
        for image, side, packed, count in rows.values_list("tissue", "side", "packed", "count")
        if side == sides[image]
    }


@transaction.atomic
def keep_tiles(image_id: int, side: int) -> None:
    lock_regions_of(Image(pk=image_id))
    if tissue := Tissue.objects.current().filter(pk=image_id).exclude(tiles__side=side).first():
        _store(tissue, side)


def renew_tiles(tissue: Tissue) -> None:
    """Call under the image's lock, whenever its tissue has changed."""
    tissue.tiles.all().delete()
    _store(tissue, usual_side(tissue.microns_per_pixel))


def _store(tissue: Tissue, side: int) -> None:
    mask = TissueMask.from_bytes(tissue.corrected_mask or tissue.mask)
    if 0 < places_in(mask.width, mask.height, side) <= MAX_GRID:
        kept = mask.tiles(side)
        tissue.tiles.create(side=side, packed=pack_tiles(side, kept), count=int(kept.sum()))
