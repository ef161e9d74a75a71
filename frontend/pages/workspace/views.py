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
from oralsite.projects import audit
from oralsite.projects.access import signed_in

UNLABELLED = "#00e5ff"


def poster_of(image: Image) -> dict[str, object]:
    top = count_levels(image.width, image.height) - 1
    url = reverse("api-tile", args=[image.pk, top, 0, 0])
    return {"url": url, "span": TILE_SIZE << top, "width": image.width, "height": image.height}


@ensure_csrf_cookie
def workspace(request: HttpRequest, image_id: int) -> HttpResponse:
    visible = Image.objects.visible_to(request.user)
    image = get_object_or_404(visible.select_related("project", "case__patient__site"), pk=image_id)
    project, neighbours = image.project, visible.filter(project=image.project)
    can = abilities(signed_in(request), project)
    labels, seen = project.labels.all(), Seen.now(image, signed_in(request))
    audit.record("image.viewed", project=project, actor=signed_in(request), target=image)
    context = {
        "project": project,
        "image": image,
        "can": can,
        "poster": poster_of(image),
        "label_rows": [Label(name=_("Same as the case"), colour=UNLABELLED, key="0"), *labels],
        "cutout_size": min(project.cutout_size, image.width, image.height),
        "largest_cutout": min(image.width, image.height),
        "previous": neighbours.filter(pk__lt=image.pk).last(),
        "next": neighbours.filter(pk__gt=image.pk).first(),
        "config": {
            "source": viewer_source(image),
            "regionsUrl": reverse("api-regions", args=[image.pk]),
            "labels": list(labels.values("id", "name", "colour", "key", "retired")),
            "canDraw": can.draw,
            "projectId": project.pk,
            "userId": request.user.pk,
            "seen": {"at": seen.at.isoformat(), "tasks": seen.tasks},
        },
    }
    context |= review_context(signed_in(request), image)
    return render(request, "workspace/workspace.html", context)
