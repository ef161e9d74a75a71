from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.models import Export
from annotations.services.archiving.permission import leads_whole_project
from annotations.services.exporting import exports as service
from frontend.pages.exports.forms import ArchiveForm, ExportForm
from frontend.pages.form_renderer import refusals_shown_on
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import CURATE, MANAGE

PAGE_SIZE = 20


def exports(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, CURATE), pk=project_id)
    archiving = request.POST.get("what") == "archive"
    sites = Site.objects.visible_to(user, CURATE).filter(project=project)
    export_form = ExportForm(sites, request.POST if request.method == "POST" and not archiving else None)
    archive_form = ArchiveForm(request.POST if archiving else None)
    form = archive_form if archiving else export_form
    if form.is_valid():
        with refusals_shown_on(form):
            site = form.cleaned_data.get("site")
            service.start_export(project=project, parts=form.parts, site=site, actor=user)
            return redirect("exports", project.pk)
    stored = Export.objects.visible_to(user).filter(project=project).select_related("site", "job__created_by")
    member = user.memberships.get(project=project)
    context = {
        "project": project,
        "tab": "exports",
        "export_form": export_form,
        "archive_form": archive_form,
        "may_archive": archiving or leads_whole_project(user, project),
        "own_site": member.site,
        "may_date": member.holds(MANAGE),
        "page": Paginator(stored, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "exports/exports.html", context)


@require_POST
def delete(request: HttpRequest, export_id: int) -> HttpResponse:
    export = get_object_or_404(Export.objects.visible_to(request.user), pk=export_id)
    service.delete_export(export=export, actor=signed_in(request))
    messages.success(request, _("The export is deleted."))
    return redirect("exports", export.project_id)
