"""Tiles and thumbnails. They are encoded afresh, so they carry nothing of the original's header."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotations.models import Image
from annotations.storage import picture_of

THUMBNAIL_SIZE = 320
PREVIEW_SIZE = 1024


@require_safe
def tile(request: HttpRequest, image_id: int, level: int, column: int, row: int) -> HttpResponse:
    image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
    return jpeg_response(picture_of(image).tile(level, column, row))


@require_safe
def thumbnail(request: HttpRequest, image_id: int, size: int = THUMBNAIL_SIZE) -> HttpResponse:
    image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
    return jpeg_response(picture_of(image).thumbnail(size))


def jpeg_response(jpeg: bytes | None) -> HttpResponse:
    if jpeg is None:
        raise Http404
    return HttpResponse(jpeg, content_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
