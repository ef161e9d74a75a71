"""Corrections, laid over found tissue. The outcome is stored beside it, so that reading it costs no more."""

from shapely.geometry import shape

from annotations.imaging.tissue.mask import TissueMask
from annotations.models import Tissue, TissueCorrection
from annotations.services.tissue.tiles import renew_tiles


def redrawn(found: TissueMask, correction: TissueCorrection) -> TissueMask:
    """With what was added and removed by hand, and without the limit."""
    mask = found.added(shape(correction.added)) if correction.added else found
    return mask.removed(shape(correction.removed)) if correction.removed else mask


def apply_correction(tissue: Tissue) -> None:
    """Call under the image's lock, whenever its found tissue or its correction has changed."""
    correction = TissueCorrection.objects.in_force().filter(image=tissue.pk).first()
    if correction and not tissue.unreadable:
        mask = redrawn(TissueMask.from_bytes(tissue.mask), correction)
        mask = mask.within(shape(correction.limit)) if correction.limit else mask
        tissue.corrected_mask, tissue.corrected_area = mask.to_bytes(), mask.area
    else:
        tissue.corrected_mask = tissue.corrected_area = None
    tissue.save(update_fields=["corrected_mask", "corrected_area"])
    renew_tiles(tissue)
