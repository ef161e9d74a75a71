"""What makes a histology image doubtful to learn from."""

from django.db import models
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import LessThan
from django.utils.translation import gettext_lazy as _

from annotations.models import Image, ImageKind, Tissue

LEAST_SHARPNESS = 0.3  # sharp scans have 0.4 to 0.8; a blur of 1.5 µm brings them under this
# Nearly empty is both: a small biopsy is a tiny share of its slide, and a full field is tiny.
LEAST_SQUARE_MM, LEAST_SHARE = 0.1, 0.05
USUAL_MICRONS = 0.5  # per pixel, where an image states none


class Flag(models.TextChoices):
    UNREADABLE = "unreadable", _("Unreadable")
    BLURRED = "blurred", _("Blurred")
    NEARLY_EMPTY = "nearly_empty", _("Nearly empty")
    NO_SCALE = "no_scale", _("No scale")


def condition_of(flag: Flag) -> Q:
    """On images. One whose tissue is not found yet can only lack a scale."""
    found = Tissue.objects.current()
    match flag:
        case Flag.NO_SCALE:
            return Q(kind=ImageKind.HISTOLOGY, microns_per_pixel=None)
        case Flag.UNREADABLE:
            found = found.filter(unreadable=True)
        case Flag.BLURRED:
            found = found.filter(sharpness__lt=LEAST_SHARPNESS)
        case Flag.NEARLY_EMPTY:
            area = Cast(Coalesce("corrected_area", "area"), models.FloatField())
            microns = Coalesce("microns_per_pixel", USUAL_MICRONS)
            found = found.filter(
                LessThan(area * microns * microns, LEAST_SQUARE_MM * 1e6),
                LessThan(area / F("image__width") / F("image__height"), LEAST_SHARE),
                unreadable=False,
            )
    return Q(kind=ImageKind.HISTOLOGY, pk__in=found.values("pk"))


def with_flags(images: QuerySet[Image]) -> QuerySet[Image]:
    """Each image gets a true or false attribute for each flag, named by its value."""
    return images.annotate(
        **{flag.value: models.ExpressionWrapper(condition_of(flag), models.BooleanField()) for flag in Flag}
    )


def flags_of(image: Image) -> list[Flag]:
    """Of an image that came from `with_flags`."""
    return [flag for flag in Flag if getattr(image, flag.value)]
