"""Slides with their tissue and flags. The database counts, filters and pages them, and no mask is loaded."""

from typing import Any

import django_filters as filters
from django.db.models import BooleanField, Case, Count, Exists, ExpressionWrapper, OuterRef, Q, QuerySet, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from annotations.models import Image, ImageKind, Tissue, TissueCorrection
from annotations.services.records.filters import ImageFilter
from annotations.services.tissue.quality import Flag, condition_of, flags_of, with_flags
from oralsite.projects.roles import Roles

NOT_FOUND, FLAGGED = "not_found", "any"
TITLES: dict[str, Any] = dict(Flag.choices) | {NOT_FOUND: _("Tissue not found yet")}
CHOICES = [(FLAGGED, _("Flagged")), *TITLES.items()]


def visible_slides(user: Any, roles: Roles | None = None) -> QuerySet[Image]:
    return Image.objects.visible_to(user, roles).filter(kind=ImageKind.HISTOLOGY)


def listed(slides: QuerySet[Image]) -> QuerySet[Any]:
    """Each gains `area_px`, `corrected`, `limited`, and what `flags_on` reads."""
    correction = TissueCorrection.objects.in_force().filter(image=OuterRef("pk"))
    area = Coalesce("tissue__corrected_area", "tissue__area")
    return (
        with_flags(slides)
        .prefetch_related("case__patient")
        .annotate(
            area_px=Case(When(_is_found() & Q(tissue__unreadable=False), then=area)),
            corrected=Exists(correction.exclude(added__isnull=True, removed__isnull=True)),
            limited=Exists(correction.filter(limit__isnull=False)),
            found=ExpressionWrapper(_is_found(), BooleanField()),
        )
    )


def flags_on(slide: Any) -> list[str]:
    """Of a slide from `listed`."""
    return [*(flag.value for flag in flags_of(slide)), *([] if slide.found else [NOT_FOUND])]


def count_flags(slides: QuerySet[Image]) -> dict[str, int]:
    """By each of `CHOICES`, and "all"."""
    counts = {flag: Count("pk", filter=_condition(flag)) for flag, _title in CHOICES}
    return slides.aggregate(all=Count("pk"), **counts)


def in_mm2(area_px: int | None, image: Image) -> float | None:
    scale = image.microns_per_pixel
    return None if area_px is None or not scale else area_px * (scale / 1000) ** 2


class SlideFilter(ImageFilter):
    kind = None
    flag = filters.ChoiceFilter(method="by_flag", label=_("Flag"), choices=CHOICES, empty_label=_("All"))

    def filter_queryset(self, queryset: QuerySet[Image]) -> QuerySet[Image]:
        return super().filter_queryset(queryset.filter(kind=ImageKind.HISTOLOGY))

    def by_flag(self, rows: QuerySet[Image], name: str, value: str) -> QuerySet[Image]:
        return rows.filter(_condition(value))


def _is_found() -> Q:
    return Q(pk__in=Tissue.objects.current().values("pk"))


def _condition(flag: str) -> Q:
    if flag == FLAGGED:
        return Q(*map(_condition, TITLES), _connector=Q.OR)
    return ~_is_found() if flag == NOT_FOUND else condition_of(Flag(flag))
