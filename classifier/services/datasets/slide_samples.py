"""Whole slides as samples: which images are slides, and the tiles that stand for each."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median_low

from django.db.models import Q, QuerySet
from django.db.models.functions import Greatest
from django.utils.translation import gettext as _

from annotations.imaging.tissue.mask import TissueMask
from annotations.models import Image, ImageKind
from annotations.services.tissue.masks import tissues_of
from classifier.engine.feeding import read_ahead
from classifier.models import Sample
from classifier.plans.errors import PlanError
from classifier.plans.recipes import Kind, Plan
from classifier.plans.tiling import MAX_GRID, MAX_SLIDES, MAX_TILES, Tiling
from classifier.plans.windows import evenly

PAST_ANY_CAMERA = 10_000  # pixels along the longer side
SMALLEST_SCAN = 2_500
MOST_ENLARGED = 1.5  # Beyond that, a sample would be a blur of fewer pixels than it claims.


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
    places = (tissue.width // side) * (tissue.height // side)
    if places > MAX_GRID or (tiling := Tiling(side, tissue.tiles(side))).count > MAX_TILES:
        raise PlanError(
            _(
                "%(name)s gives too many tiles: one slide can have %(most)d. Choose a larger sample size, "
                "or more microns per pixel."
            )
            % {"name": name, "most": MAX_TILES}
        )
    return tiling


def tilings_of(slides: Sequence[Image], side_on: Callable[[Image], int]) -> Iterator[Tiling]:
    """On every core, since a form waits for thousands."""

    def tiled(image: Image, tissue: Callable[[], TissueMask]) -> Tiling:
        return tiling_of(tissue(), side_on(image), image.name)

    return read_ahead(partial(tiled, *pair) for pair in zip(slides, tissues_of(slides), strict=True))


def examples_of(samples: Sequence[Sample], count: int) -> list[Sample]:
    """Samples to show, from across these. A whole slide shows some of its tiles."""
    chosen, examples = evenly(samples, count), []
    for sample in chosen:
        tiling = sample.tiling
        for window in evenly(tiling.handful if tiling else [sample.window], count // len(chosen)):
            examples.append(Sample(case=sample.case, image=sample.image, **vars(window)))
    return examples
