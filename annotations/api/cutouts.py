from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotations.api.pixels import jpeg_response
from annotations.geometry.repair import from_geojson
from annotations.models import Region, RegionKind
from annotations.storage import picture_of

THUMBNAIL_SIZE = 256


@require_safe
def thumbnail(request: HttpRequest, region_id: UUID) -> HttpResponse:
    """Browsers cache it, so a link to it carries the cutout's version in its query."""
    cutouts = Region.objects.visible_to(request.user).filter(kind=RegionKind.CUTOUT)
    cutout = get_object_or_404(cutouts.select_related("image"), pk=region_id)
    left, top, right, _ = map(round, from_geojson(cutout.geometry).bounds)
    box = left, top, right - left, right - left
    return jpeg_response(picture_of(cutout.image).preview(box, THUMBNAIL_SIZE))
