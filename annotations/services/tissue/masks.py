"""An image's tissue, as everything that takes samples from it sees it."""

from annotations.imaging.tissue.finding import find_tissue
from annotations.imaging.tissue.mask import TissueMask
from annotations.models import Image, ImageKind, Tissue
from annotations.models.tissue import TISSUE_VERSION
from annotations.storage import picture_of


def tissue_of(image: Image) -> TissueMask:
    """With its corrections."""
    return found_tissue(image)


def found_tissue(image: Image) -> TissueMask:
    """Before corrections. A photograph shows no glass, so all of it counts."""
    if image.kind != ImageKind.HISTOLOGY:
        return TissueMask.filled(image.width, image.height)
    row = Tissue.objects.current().filter(image=image).first() or store_tissue(image)
    return TissueMask.from_bytes(row.mask)


def store_tissue(image: Image) -> Tissue:
    mask = find_tissue(picture_of(image), image.microns_per_pixel)
    found = {"mask": mask.to_bytes(), "area": mask.area, "microns_per_pixel": image.microns_per_pixel}
    return Tissue.objects.update_or_create(image=image, defaults=found | {"version": TISSUE_VERSION})[0]
