"""An image's tissue, as everything that takes samples from it sees it."""

from django.db import transaction

from annotations.imaging.tissue.finding import find_tissue
from annotations.imaging.tissue.mask import TissueMask
from annotations.models import Image, ImageKind, Tissue
from annotations.models.tissue import TISSUE_VERSION
from annotations.services.regions.locking import lock_regions_of
from annotations.services.tissue.applying import apply_correction
from annotations.storage import picture_of


def tissue_of(image: Image) -> TissueMask:
    """With its corrections. A photograph shows no glass, so all of it counts."""
    if image.kind != ImageKind.HISTOLOGY:
        return TissueMask.filled(image.width, image.height)
    row = Tissue.objects.current().filter(image=image).first() or store_tissue(image)
    return TissueMask.from_bytes(row.corrected_mask or row.mask)


def store_tissue(image: Image) -> Tissue:
    mask = find_tissue(picture_of(image), image.microns_per_pixel)
    found = {"mask": mask.to_bytes(), "area": mask.area, "microns_per_pixel": image.microns_per_pixel}
    with transaction.atomic():
        lock_regions_of(image)
        row = Tissue.objects.update_or_create(image=image, defaults=found | {"version": TISSUE_VERSION})[0]
        apply_correction(row)
    return row
