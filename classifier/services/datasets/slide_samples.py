"""Whole slides as samples: which images are slides, and the tiles that stand for each."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import median_low

from django.db.models import Q, QuerySet
from django.db.models.functions import Greatest
from django.utils.translation import gettext as _

from annotations.imaging.tissue.mask import TissueMask
from annotations.imaging.tissue.tiles import MAX_GRID, places_in
from annotations.models import Image, ImageKind
from annotations.services.tissue.masks import tissues_of
from annotations.services.tissue.pending import queue_tiles
from annotations.services.tissue.tiles import Sides, kept_tiles
from classifier.engine.feeding import read_ahead
from classifier.models import Sample
from classifier.plans.errors import PlanError
from classifier.plans.recipes import Kind, Plan
from classifier.plans.tiling import MAX_SLIDES, MAX_TILES, Tiling
from classifier.plans.windows import evenly

PAST_ANY_CAMERA = 10_000  # pixels along the longer side
SMALLEST_SCAN = 2_500
MOST_ENLARGED = 1.5  # Beyond that, a sample would be a blur of fewer pixels than it claims.
TILED_AT_ONCE = 100  # slides, which take about a second


def slides_among(images: QuerySet[Image]) -> QuerySet[Image]:
    """Cameras write no tiled files, and a scanner knows its scale."""
    scanned = Q(pyramid="", microns_per_pixel__isnull=False, longer__gte=SMALLEST_SCAN)
    histology = images.filter(kind=ImageKind.HISTOLOGY).alias(longer=Greatest("width", "height"))
    return histology.filter(scanned | Q(longer__gte=PAST_ANY_CAMERA))


def usual_scale(images: QuerySet[Image]) -> float | None:
    scales = [one for one in images.values_list("microns_per_pixel", flat=True) if one]
    return median_low(scales) if scales else None


def is_too_coarse(image_microns: float, sample_microns: float) -> bool:
    return image_microns > MOST_ENLARGED * sample_microns


def readable_at(images: QuerySet[Image], sample_microns: float) -> QuerySet[Image]:
    """Those with a scale that is not too coarse. At 0, all are read as they are."""
    return images.filter(microns_per_pixel__lte=MOST_ENLARGED * sample_microns) if sample_microns else images


def require_slides_within_limits(plan: Plan, images: QuerySet[Image]) -> None:
    if plan.kind is Kind.PHOTOGRAPH:
        raise PlanError(_("Whole slides are histology. For photographs, choose other samples."))
    if (count := images.count()) > MAX_SLIDES:
        raise PlanError(
            _("That makes %(count)d slides, and the most is %(most)d. Choose fewer sites or cases.")
            % {"count": count, "most": MAX_SLIDES}
        )


def tiling_of(tissue: TissueMask, side: int, name: str) -> Tiling:
    """`name` is the slide's, for a refusal."""
    _require_few_tiles(name, places=places_in(tissue.width, tissue.height, side))
    tiling = Tiling(side, tissue.tiles(side))
    _require_few_tiles(name, tiles=tiling.count)
    return tiling


def packed_tilings(slides: Sequence[Image], sides: Sides, *, in_a_form: bool) -> dict[int, tuple[bytes, int]]:
    """With their counts, by the image's id. Where many are not kept, a form starts a job and is refused."""

    def tiled(image: Image, tissue: Callable[[], TissueMask]) -> tuple[int, tuple[bytes, int]]:
        tiling = tiling_of(tissue(), sides[image.pk], image.name)
        return image.pk, (tiling.to_bytes(), tiling.count)

    kept = kept_tiles(sides)
    for image in slides:
        count = kept[image.pk][1] if image.pk in kept else 0
        _require_few_tiles(image.name, places_in(image.width, image.height, sides[image.pk]), count)
    missing = [image for image in slides if image.pk not in kept]
    if in_a_form and len(missing) > TILED_AT_ONCE:
        queue_tiles(missing[0].project, {image.pk: sides[image.pk] for image in missing})
        message = _("%(count)d slides are being divided into tiles. Try again when that has finished.")
        raise PlanError(message % {"count": len(missing)})
    pairs = zip(missing, tissues_of(missing), strict=True)
    return kept | dict(read_ahead(partial(tiled, *pair) for pair in pairs))


def _require_few_tiles(name: str, places: int = 0, tiles: int = 0) -> None:
    if places > MAX_GRID or tiles > MAX_TILES:
        raise PlanError(
            _(
                "%(name)s gives too many tiles: one slide can have %(most)d. Choose a larger sample size, "
                "or more microns per pixel."
            )
            % {"name": name, "most": MAX_TILES}
        )


def examples_of(samples: Sequence[Sample], count: int) -> list[Sample]:
    """Samples to show, from across these. A whole slide shows some of its tiles."""
    chosen, examples = evenly(samples, count), []
    for sample in chosen:
        tiling = sample.tiling
        for window in evenly(tiling.handful if tiling else [sample.window], count // len(chosen)):
            examples.append(Sample(case=sample.case, image=sample.image, **vars(window)))
    return examples
