"""An image's tissue, as everything that takes samples from it sees it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from django.db import transaction
from django.db.models.functions import Coalesce

from annotations.imaging.copy_search import UNREADABLE
from annotations.imaging.tissue.finding import find_tissue
from annotations.imaging.tissue.mask import TissueMask
from annotations.imaging.tissue.sharpness import sharpness_of
from annotations.models import Image, ImageKind, Tissue
from annotations.models.tissue import TISSUE_VERSION
from annotations.services.regions.locking import lock_regions_of
from annotations.services.tissue.applying import apply_correction
from annotations.storage import picture_of
from oralsite.batches import rows_at_a_time
from oralsite.faults import is_disk_full


def tissue_of(image: Image) -> TissueMask:
    """With its corrections. A photograph shows no glass, so all of it counts."""
    if image.kind != ImageKind.HISTOLOGY:
        return TissueMask.filled(image.width, image.height)
    row = Tissue.objects.current().filter(image=image).first() or store_tissue(image)
    return TissueMask.from_bytes(row.corrected_mask or row.mask)


def tissues_of(images: Sequence[Image]) -> Iterator[Callable[[], TissueMask]]:
    """The same for many, in few queries. Each is unpacked when it is called, on any thread."""
    for first in range(0, len(images), step := rows_at_a_time(Tissue)):
        some = images[first : first + step]
        rows = Tissue.objects.current().filter(image__in=some, image__kind=ImageKind.HISTOLOGY)
        stored = dict(rows.values_list("image", Coalesce("corrected_mask", "mask")))
        for image in some:
            yield partial(TissueMask.from_bytes, stored.get(image.pk) or tissue_of(image).to_bytes())


def store_tissue(image: Image) -> Tissue:
    """Raises Image.DoesNotExist if it was removed meanwhile."""
    scale, sharpness, unreadable = image.microns_per_pixel, None, False
    try:
        picture = picture_of(image)
        mask = find_tissue(picture, scale)
        sharpness = sharpness_of(picture, mask, scale)
    except UNREADABLE as error:
        if is_disk_full(error):
            raise
        mask, unreadable = TissueMask.filled(image.width, image.height, tissue=False), True
    found = {"mask": mask.to_bytes(), "area": mask.area, "sharpness": sharpness, "unreadable": unreadable}
    with transaction.atomic():
        lock_regions_of(image)
        row, _new = Tissue.objects.update_or_create(
            image=Image.objects.get(pk=image.pk),
            defaults=found | {"version": TISSUE_VERSION, "microns_per_pixel": scale},
        )
        apply_correction(row)
    return row
