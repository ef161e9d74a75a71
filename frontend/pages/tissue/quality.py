"""The project's slides, each with its tissue and its flags."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from annotations.models import Image
from annotations.models.tissue import TISSUE_JOB
from annotations.services.records.sightings import record_sightings
from annotations.services.tissue.corrections import CORRECT
from annotations.services.tissue.limiting import LIMITING
from annotations.services.tissue.pending import queue_tissue, tissue_job
from annotations.services.tissue.quality import Flag
from annotations.services.tissue.quality_list import (
    CHOICES,
    NOT_FOUND,
    SlideFilter,
    count_flags,
    flags_on,
    in_mm2,
    listed,
    visible_slides,
)
from frontend.pages.abilities import Abilities
from frontend.pages.records.lists import listing, matching
from frontend.pages.tissue.flags import ExplainedFlag, explained
from oralsite.jobs.models import Job, Status
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project


@dataclass(frozen=True)
class Card:
    slide: Image
    href: str
    area: float | None
    flags: list[ExplainedFlag]


def slides(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    if request.method == "POST":
        queue_tissue(get_object_or_404(Project.objects.visible_to(user, CORRECT), pk=project_id), user)
        return redirect(request.get_full_path())
    context = listing(request, project_id, listed(visible_slides(user)), SlideFilter)
    project, can, query = context["project"], context["can"], request.GET.copy()
    # File names often hold the diagnosis, and the list can be filtered by it.
    record_sightings(user, [slide.case for slide in context["page"]])
    query.pop("page", None)
    cards = [_card(slide, can, query) for slide in context["page"]]
    query.pop("flag", None)
    own = visible_slides(user).filter(project=project)
    counts = count_flags(matching(SlideFilter(query, own, request=request, project=project)))
    chosen = request.GET.get("flag") or None
    views = [
        (None, _("All")),
        *((value, title) for value, title in CHOICES if counts[value] or value == chosen),
    ]
    jobs = Job.objects.visible_to(user).filter(project=project, kind__in=[TISSUE_JOB, LIMITING]).whole()
    last, missing = jobs.last(), counts[NOT_FOUND] + counts[Flag.UNREADABLE]
    context |= {
        "tab": "images",
        "cards": cards,
        "chosen": chosen,
        "views": [(value, title, counts[value or "all"]) for value, title in views],
        "jobs": jobs.active(),
        "failed": last if last and last.status == Status.FAILED else None,
        "may_find": (can.draw or can.curate) and missing and not tissue_job(project),
        "may_limit": can.curate or can.review,
    }
    return render(request, "tissue/quality.html", context)


def _card(slide: Any, can: Abilities, query: Any) -> Card:
    href = reverse("tissue", args=[slide.pk], query=query)
    flags = [explained(flag, slide, can, href) for flag in flags_on(slide)]
    return Card(slide, href, in_mm2(slide.area_px, slide), flags)
