from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie

from annotations.imaging.picture import TILE_SIZE, count_levels
from annotations.models import Image, Label
from annotations.services.records.viewer_source import viewer_source
from annotations.services.regions.stale_changes import Seen
from frontend.pages.abilities import abilities
from frontend.pages.review.workspace import review_context
from frontend.pages.workspace.outlining import outlining_context
from oralsite.projects import audit
from oralsite.projects.access import signed_in
from oralsite.projects.models import User

UNLABELLED = "#00e5ff"


def poster_of(image: Image) -> dict[str, object]:
    top = count_levels(image.width, image.height) - 1
    url = reverse("api-tile", args=[image.pk, top, 0, 0])
    return {"url": url, "span": TILE_SIZE << top, "width": image.width, "height": image.height}


def workspace_context(user: User, image: Image) -> dict[str, Any]:
    """All that is needed to draw on an image. It holds nothing of the case."""
    project = image.project
    can, labels, seen = abilities(user, project), project.labels.all(), Seen.now(image, user)
    audit.record("image.viewed", project=project, actor=user, target=image)
    return {
        "project": project,
        "image": image,
        "can": can,
        "poster": poster_of(image),
        "label_rows": [Label(name=_("Same as the case"), colour=UNLABELLED, key="0"), *labels],
        "cutout_size": min(project.cutout_size, image.width, image.height),
        "largest_cutout": min(image.width, image.height),
        "config": {
            "source": viewer_source(image),
            "regionsUrl": reverse("api-regions", args=[image.pk]),
            "labels": list(labels.values("id", "name", "colour", "key", "retired")),
            "canDraw": can.draw,
            "projectId": project.pk,
            "userId": user.pk,
            "seen": {"at": seen.at.isoformat(), "tasks": seen.tasks},
        },
    }


@ensure_csrf_cookie
def workspace(request: HttpRequest, image_id: int) -> HttpResponse:
    user = signed_in(request)
    visible = Image.objects.visible_to(user)
    image = get_object_or_404(visible.select_related("project", "case__patient__site"), pk=image_id)
    neighbours = visible.filter(project=image.project)
    context = workspace_context(user, image) | {
        "previous": neighbours.filter(pk__lt=image.pk).last(),
        "next": neighbours.filter(pk__gt=image.pk).first(),
    }
    context |= review_context(user, image) | outlining_context(user, image)
    return render(request, "workspace/workspace.html", context)
