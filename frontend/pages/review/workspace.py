"""Review's share of the workspace: the tasks on this image, and where the user's queue leads."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from annotations.models import Image, Task, TaskState
from annotations.services.records.sightings import record_sightings
from annotations.services.records.viewer_source import viewer_source
from annotations.services.regions.review import unqueued_regions, waiting_for
from frontend.pages.abilities import abilities
from oralsite.projects.models import User


def review_context(user: User, image: Image) -> dict[str, Any]:
    """Its `previous` and `next` replace the gallery's order for someone who works through a queue."""
    project, can = image.project, abilities(user, image.project)
    if can.see_cases:
        record_sightings(user, [image.case])
    visible = Task.objects.visible_to(user).filter(image__project=project).select_related("image")
    tasks = list(visible.filter(image=image).with_pause().select_related("annotator").order_by("pk"))
    own = next((task for task in tasks if task.annotator_id == user.pk), None)
    reviewing = can.review and project.review_required
    waiting = list(waiting_for(project, user).filter(image=image)) if reviewing else []
    context = {
        "image_name": own.neutral_name if own and not can.see_cases else image.name,
        "back": (reverse("images", args=[project.pk]), _("Images")),
        "own_task": own,
        "tasks": tasks,
        "waiting": waiting,
        "loose": unqueued_regions(project, user).filter(image=image).count() if reviewing else 0,
        "may_submit": can.draw
        and (own.is_unfinished and not own.pause if own else project.review_required and not can.review),
        "may_take_back": can.draw and own and own.state == TaskState.SUBMITTED,
    }
    if waiting and not (own and own.is_unfinished):
        others = waiting_for(project, user).exclude(image=image).select_related("image")
        since = waiting[0].submitted_at
        before, after = others.filter(submitted_at__lte=since), others.filter(submitted_at__gt=since)
        back = (reverse("review", args=[project.pk]), _("To review"))
        return context | _navigation(back, before.last(), after.first(), after.first() or others.first())
    if own and can.draw:
        others = visible.filter(annotator=user).unpaused().exclude(pk=own.pk)
        before, after = others.filter(number__lt=own.number), others.filter(number__gt=own.number)
        onward = after.unfinished().first() or others.unfinished().first()
        back = (reverse("queue", args=[project.pk]), _("My queue"))
        return context | _navigation(back, before.last(), after.first(), onward)
    return context


def _navigation(
    back: tuple[str, str], before: Task | None, after: Task | None, onward: Task | None
) -> dict[str, Any]:
    """`onward` is where finishing this image leads: the next that still needs work."""
    likely = onward or after
    return {
        "back": back,
        "previous": before and before.image,
        "next": after and after.image,
        "onward": reverse("image", args=[onward.image_id]) if onward else back[0],
        "preload": likely and viewer_source(likely.image),
    }
