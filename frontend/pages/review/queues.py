"""What waits for an annotator, and what waits for a reviewer."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Case, Count, Exists, OuterRef, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from annotations.models import Comment, Image, Region, Task, TaskState
from annotations.models.regions import Vote
from annotations.models.review import Tasks
from annotations.services.regions.review import (
    approve_imported,
    imported_regions,
    unqueued_regions,
    waiting_for,
)
from classifier.services.outlining.checking import queue_of
from frontend.pages.abilities import abilities
from frontend.pages.form_renderer import refusals_as_messages
from frontend.pages.records.lists import count_of
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import REVIEW

PAGE_SIZE = 48
UNQUEUED_SHOWN = 12
URGENCY = (TaskState.RETURNED, TaskState.ASSIGNED, TaskState.SUBMITTED, TaskState.APPROVED)


def review_tab(request: HttpRequest, project: Project, view: str) -> dict[str, Any]:
    return {"project": project, "tab": "review", "view": view, "can": abilities(signed_in(request), project)}


def task_page(request: HttpRequest, tasks: Tasks) -> Page[Task]:
    work = {"image": OuterRef("image"), "author": OuterRef("annotator")}
    comments = Comment.objects.visible_to(request.user).filter(
        resolved=False, **{f"region__{name}": value for name, value in work.items()}
    )
    cards: QuerySet[Task] = (
        tasks.with_pause()
        .select_related("image", "annotator")
        .annotate(
            region_count=count_of(Region.objects.present().filter(**work)),
            comment_count=count_of(comments),
            merged=Exists(Region.objects.filter(vote=Vote.MERGED, **work)),
        )
    )
    return Paginator(cards, PAGE_SIZE).get_page(request.GET.get("page"))


def own_queue(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user), pk=project_id)
    context = review_tab(request, project, "queue")
    if not context["can"].draw:
        raise Http404
    tasks = Task.objects.visible_to(user).filter(image__project=project, annotator=user).unpaused()
    urgency = Case(*(When(state=state, then=place) for place, state in enumerate(URGENCY)))
    tasks = tasks.order_by(urgency, "number")
    context |= {
        "page": task_page(request, tasks),
        "left": tasks.unfinished().count(),
        "first": tasks.unfinished().first(),
        "to_check": queue_of(user, project).count(),
    }
    return render(request, "review/queue.html", context)


def review_queue(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, REVIEW), pk=project_id)
    waiting, loose = waiting_for(project, user), unqueued_regions(project, user)
    images = Image.objects.filter(regions__in=loose).annotate(region_count=Count("regions")).order_by("pk")
    context = review_tab(request, project, "review") | {
        "page": task_page(request, waiting),
        "first": waiting.first(),
        "loose": Paginator(images, UNQUEUED_SHOWN).get_page(1),
        "imported": imported_regions(project, user).count(),
    }
    return render(request, "review/review.html", context)


@require_POST
def approve_all_imported(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, REVIEW), pk=project_id)
    with refusals_as_messages(request):
        count = approve_imported(project=project, reviewer=signed_in(request))
        text = ngettext("%(count)d region was approved.", "%(count)d regions were approved.", count)
        messages.success(request, text % {"count": count})
    return redirect("review", project.pk)
