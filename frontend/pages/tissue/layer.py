"""One slide with its tissue over it, and the tools that correct it."""

from typing import Any

import shapely
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie
from shapely.geometry import shape

from annotations.models import Image, Region, Task
from annotations.services.records.sightings import record_sightings
from annotations.services.records.viewer_source import viewer_source
from annotations.services.tissue.corrections import CORRECT, limiting_regions
from annotations.services.tissue.pending import queue_tissue, tissue_job
from annotations.services.tissue.quality_list import TITLES, SlideFilter, visible_slides
from annotations.services.tissue.showing import ShownTissue
from frontend.pages.abilities import abilities
from frontend.pages.records.lists import matching
from frontend.pages.tissue.flags import explained
from oralsite.jobs.models import Job
from oralsite.projects import audit
from oralsite.projects.access import signed_in


@ensure_csrf_cookie
def tissue(request: HttpRequest, image_id: int) -> HttpResponse:
    user = signed_in(request)
    slides = visible_slides(user, CORRECT if request.method == "POST" else None)
    image = get_object_or_404(slides.select_related("project", "case"), pk=image_id)
    project = image.project
    if request.method == "POST":
        queue_tissue(project, user)
        return redirect(request.get_full_path())
    can, member, shown = (
        abilities(user, project),
        user.memberships.get(project=project),
        ShownTissue(image, user),
    )
    audit.record("image.viewed", project=project, actor=user, target=image)
    regions = Region.objects.visible_to(user).filter(pk__in=limiting_regions(project).filter(image=image))
    job = None if shown.mask else tissue_job(project)
    can_correct = member.holds(CORRECT) and shown.mask is not None and not shown.closed
    context = {
        "project": project,
        "image": image,
        "flags": [explained(flag, image, can) for flag in TITLES],
        "finding": job is not None,
        "job": job and Job.objects.visible_to(user).filter(pk=job.pk).first(),
        "may_find": not (shown.mask or job) and member.holds(CORRECT),
        "closed": shown.closed,
        "may_limit": can_correct and not member.works_alone,
        "labels": project.labels.filter(pk__in=regions.values("label")),
        "config": {
            "source": viewer_source(image),
            "url": reverse("api-tissue", args=[image.pk]),
            "state": shown.as_json(),
            "regions": [ring for region in regions for ring in _rings(region)],
            "canCorrect": can_correct,
            "isAwaited": job is not None,
        },
    }
    context |= _among_slides(request, image) if can.see_cases else _from_queue(request, image)
    return render(request, "tissue/tissue.html", context)


def _rings(region: Region) -> list[Any]:
    return [list(ring.coords) for ring in shapely.get_rings(shapely.get_parts(shape(region.geometry)))]


def _among_slides(request: HttpRequest, image: Image) -> dict[str, Any]:
    """The arrows step through the list that led here, with its filters."""
    record_sightings(request.user, [image.case])  # a file's name often holds the diagnosis
    slides = visible_slides(request.user).filter(project=image.project)
    others = matching(SlideFilter(request.GET, slides, request=request, project=image.project)).order_by("pk")
    return {
        "image_name": image.name,
        "back": (reverse("slide-quality", args=[image.project_id], query=request.GET), _("Slide quality")),
        "previous": others.filter(pk__lt=image.pk).last(),
        "next": others.filter(pk__gt=image.pk).first(),
    }


def _from_queue(request: HttpRequest, image: Image) -> dict[str, Any]:
    name = get_object_or_404(Task, image=image, annotator=request.user).neutral_name
    return {"image_name": name, "back": (reverse("image", args=[image.pk]), name)}
