from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from oralsite.jobs import services
from oralsite.jobs.models import Job
from oralsite.projects.roles import MANAGE


@require_safe
def progress(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job.objects.visible_to(request.user), pk=job_id)
    stay = "stay" in request.GET
    if job.is_active:
        return render(request, "jobs/_progress.html", {"job": job, "stay": stay})
    if stay:
        return render(request, "jobs/_ended.html", {"job": job})
    return HttpResponse(status=204, headers={"HX-Refresh": "true"})


@require_POST
def cancel(request: HttpRequest, job_id: int) -> HttpResponse:
    own = Job.objects.visible_to(request.user).filter(created_by=request.user.pk)
    services.cancel(get_object_or_404(Job.objects.visible_to(request.user, MANAGE) | own, pk=job_id))
    return HttpResponse(status=204)
