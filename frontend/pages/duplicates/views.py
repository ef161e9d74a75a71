from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.models import DuplicatePair
from annotations.services.records.duplicates import open_pairs, resolve_pair
from annotations.services.records.sightings import record_sightings
from frontend.pages.form_renderer import refusals_as_messages
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import CURATE, SEE_CASES

PAGE_SIZE = 10


def duplicates(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, SEE_CASES), pk=project_id)
    unresolved = open_pairs(project, signed_in(request))
    dismissed = DuplicatePair.objects.visible_to(request.user).filter(project=project, dismissed=True)
    show_dismissed = "dismissed" in request.GET
    pairs = (dismissed if show_dismissed else unresolved).order_by("-is_copy", "-similarity", "pk")
    pairs = pairs.select_related("first__case__patient__site", "second__case__patient__site")
    page = Paginator(pairs, PAGE_SIZE).get_page(request.GET.get("page"))
    record_sightings(request.user, [image.case for pair in page for image in pair.images])
    context = {
        "project": project,
        "tab": "images",
        "page": page,
        "show_dismissed": show_dismissed,
        "dismissed_count": dismissed.count(),
    }
    return render(request, "duplicates/list.html", context)


@require_POST
def resolve(request: HttpRequest, pair_id: int) -> HttpResponse:
    pair = get_object_or_404(DuplicatePair.objects.visible_to(request.user, CURATE), pk=pair_id)
    with refusals_as_messages(request):
        choice = request.POST.get("choice", "")
        messages.success(request, resolve_pair(pair=pair, choice=choice, actor=signed_in(request)))
    return redirect("duplicates", pair.project_id)
