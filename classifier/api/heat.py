"""Heat maps as PNGs that span their image, or a box of it. `?class=N` picks one of `heat_classes`."""

from collections.abc import Iterable

import pyvips
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotations.models import Image
from classifier.models import Finding, Predictor
from classifier.plans.heat import Evidence, evidence_for, paint, stitch_within, unpack
from classifier.plans.windows import Window
from classifier.services.predictors.origins import provider_of


@require_safe
def heat(request: HttpRequest, experiment_id: int, image_id: int) -> HttpResponse:
    predictor = get_object_or_404(Predictor.objects.visible_to(request.user).finished(), pk=experiment_id)
    image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
    return heat_response(request, predictor, image, provider_of(predictor).heat_maps(image))


@require_safe
def finding_heat(request: HttpRequest, finding_id: int) -> HttpResponse:
    finding = get_object_or_404(Finding.objects.visible_to(request.user), pk=finding_id)
    maps = [(finding.window, unpack(finding.evidence))] if finding.evidence else []
    return heat_response(request, finding.run.predictor, finding.window, maps)


def heat_response(
    request: HttpRequest,
    predictor: Predictor,
    frame: Image | Window,
    maps: Iterable[tuple[Window, Evidence]],
) -> HttpResponse:
    classes = {str(place): chosen for place, (_title, chosen) in enumerate(predictor.heat_classes)}
    chosen = classes.get(request.GET.get("class", "0"))
    turned = [(window, evidence_for(evidence, chosen)) for window, evidence in maps] if chosen else []
    if not turned:
        raise Http404
    box = frame if isinstance(frame, Window) else Window(0, 0, frame.width, frame.height)
    pixels = paint(stitch_within(box, turned), provider_of(predictor).heat_limit)
    png = pyvips.Image.new_from_array(pixels, interpretation="srgb").pngsave_buffer(compression=3)
    return HttpResponse(png, content_type="image/png", headers={"Cache-Control": "private, max-age=3600"})
