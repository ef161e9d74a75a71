"""An image's tissue, as everything that takes samples from it sees it."""

from django.db import transaction

from annotations.imaging.copy_search import UNREADABLE
from annotations.imaging.tissue.finding import find_tissue
from annotations.imaging.tissue.mask import TissueMask
from annotations.imaging.tissue.sharpness import sharpness_of
from annotations.models import Image, ImageKind, Tissue
from annotations.models.tissue import TISSUE_VERSION
from annotations.services.regions.locking import lock_regions_of
from annotations.services.tissue.applying import apply_correction
from annotations.storage import picture_of
from oralsite.faults import is_disk_full


def tissue_of(image: Image) -> TissueMask:
    """With its corrections. A photograph shows no glass, so all of it counts."""
    if image.kind != ImageKind.HISTOLOGY:
        return TissueMask.filled(image.width, image.height)
    row = Tissue.objects.current().filter(image=image).first() or store_tissue(image)
    return TissueMask.from_bytes(row.corrected_mask or row.mask)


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
