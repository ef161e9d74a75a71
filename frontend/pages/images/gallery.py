from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotations.services.records.filters import ImageFilter
from annotations.services.records.sightings import record_sightings
from annotations.services.tissue.quality_list import visible_slides
from classifier.models import Outliner
from frontend.pages.records.lists import listing
from frontend.pages.records.pages import image_cards
from oralsite.projects.roles import CURATE


def gallery(request: HttpRequest, project_id: int) -> HttpResponse:
    context = listing(
        request, project_id, image_cards(request).prefetch_related("case__patient"), ImageFilter
    )
    record_sightings(request.user, [image.case for image in context["page"]])
    context["has_slides"] = visible_slides(request.user).filter(project=project_id).exists()
    outliners = Outliner.objects.visible_to(request.user, CURATE).filter(project=project_id)
    context["may_propose"] = outliners.taught().exists()
    return render(request, "images/gallery.html", {**context, "tab": "images"})
