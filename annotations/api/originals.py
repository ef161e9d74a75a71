from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from annotations.models import Image
from annotations.services.records.originals import fetch_original
from oralsite.projects.access import signed_in
from oralsite.projects.roles import CURATE


@require_GET
@never_cache
def original(request: HttpRequest, image_id: int) -> FileResponse:
    image = get_object_or_404(Image.objects.visible_to(request.user, CURATE), pk=image_id)
    name, content = fetch_original(image=image, actor=signed_in(request))
    return FileResponse(content, as_attachment=True, filename=name, content_type="application/octet-stream")
