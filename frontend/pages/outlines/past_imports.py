"""Earlier imports of outlines, from the browser or the command line, and undoing one."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.models import OutlineImport
from annotations.services.outlines import undoing
from frontend.pages.form_renderer import refusals_as_messages
from oralsite.jobs.models import Job
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, User
from oralsite.projects.roles import CURATE

PAGE_SIZE = 50
IMAGES_SHOWN = 20


def listed(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, CURATE), pk=project_id)
    imports = OutlineImport.objects.visible_to(request.user).filter(project=project)
    imports = imports.select_related("created_by").annotate(
        count=Count("regions"), file=Min("regions__file"), files=Count("regions__file", distinct=True)
    )
    page = Paginator(imports.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "outlines/past_imports.html", {"project": project, "tab": "images", "page": page})


def one(request: HttpRequest, outline_import_id: int) -> HttpResponse:
    user = signed_in(request)
    source = get_object_or_404(OutlineImport.objects.visible_to(user), pk=outline_import_id)
    if request.method == "POST":
        with refusals_as_messages(request):
            undoing.start_undo(source=source, actor=user)
        return redirect("outline-import", source.pk)
    context = {"project": source.project, "tab": "images", **undo_context(source, user)}
    return render(request, "outlines/past_import.html", context)


def undo_context(source: OutlineImport, user: User) -> dict[str, Any]:
    job = undoing.last_undo(source)
    return {
        "source": source,
        "undoing": job and Job.objects.visible_to(user).filter(pk=job.pk).first(),
        "forecast": undoing.forecast_undo(source, user),
        "kept_images": undoing.kept_images(source, user)[:IMAGES_SHOWN],
    }
