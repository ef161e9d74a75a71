"""Augmented samples, shown once the job that draws them has ended."""

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from classifier.services.training.previews import preview_name
from oralsite.jobs.models import Job, Status
from oralsite.projects.roles import MANAGE


@require_safe
def fragment(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job.objects.visible_to(request.user, MANAGE), pk=job_id, kind="preview")
    return render(request, "experiments/_preview.html", {"preview": job})


@require_safe
def picture(request: HttpRequest, job_id: int) -> FileResponse:
    drawn = Job.objects.visible_to(request.user, MANAGE).filter(kind="preview", status=Status.DONE)
    name = preview_name(get_object_or_404(drawn, pk=job_id))
    return FileResponse(default_storage.open(name), content_type="image/jpeg")
