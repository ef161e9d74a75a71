"""A heat map in three forms: a PNG, and for a model of slides each tile's value and the suspicious places.

`?class=N` picks one of `heat_classes`.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import pyvips
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotations.models import Image
from classifier.models import Finding, Predictor
from classifier.plans.heat import LONGEST_SIDE, Evidence, unpack
from classifier.plans.tile_heat import HIGHEST_COLOUR, LOWEST_COLOUR, WEAK_BELOW
from classifier.plans.windows import Window
from classifier.services.predictors.origins import provider_of
from classifier.services.predictors.shown_heat import ShownHeat

SMALL_SIDE = 200  # of a gallery's card

Form = Callable[[HttpRequest, ShownHeat], HttpResponse]


def as_png(request: HttpRequest, shown: ShownHeat) -> HttpResponse:
    pixels = shown.pixels(SMALL_SIDE if "small" in request.GET else LONGEST_SIDE)
    png = pyvips.Image.new_from_array(pixels, interpretation="srgb").pngsave_buffer(compression=3)
    return HttpResponse(png, content_type="image/png")


def as_tiles(request: HttpRequest, shown: ShownHeat) -> HttpResponse:
    grid = None
    if tiles := shown.tiles:
        rows, columns = tiles.values.shape
        grid = {"x": tiles.x, "y": tiles.y, "size": tiles.side, "rows": rows, "columns": columns}
    found = {"colours": [LOWEST_COLOUR, HIGHEST_COLOUR], "weak_below": WEAK_BELOW, "grid": grid}
    return JsonResponse(
        found | {"runs": tiles.runs() if tiles else []}, json_dumps_params={"separators": (",", ":")}
    )


def as_places(request: HttpRequest, shown: ShownHeat) -> HttpResponse:
    return JsonResponse({"places": [asdict(one) for one in shown.places]})


@require_safe
def heat(request: HttpRequest, experiment_id: int, image_id: int, form: Form = as_png) -> HttpResponse:
    predictor = get_object_or_404(Predictor.objects.visible_to(request.user).finished(), pk=experiment_id)
    image = get_object_or_404(Image.objects.visible_to(request.user), pk=image_id)
    return heat_response(request, predictor, image, provider_of(predictor).heat_maps(image), form)


@require_safe
def finding_heat(request: HttpRequest, finding_id: int, form: Form = as_png) -> HttpResponse:
    """The PNG spans the finding's box, while coordinates are the image's."""
    finding = get_object_or_404(Finding.objects.visible_to(request.user), pk=finding_id)
    maps = [(finding.window, unpack(finding.evidence))] if finding.evidence else []
    frame = finding.window if form is as_png else finding.image
    return heat_response(request, finding.run.predictor, frame, maps, form)


def heat_response(
    request: HttpRequest,
    predictor: Predictor,
    frame: Image | Window,
    maps: Sequence[tuple[Window, Evidence]],
    form: Form,
) -> HttpResponse:
    classes = {str(place): chosen for place, (_title, chosen) in enumerate(predictor.heat_classes)}
    chosen = classes.get(request.GET.get("class", "0"))
    if not (chosen and maps):
        raise Http404
    box = frame if isinstance(frame, Window) else Window(0, 0, frame.width, frame.height)
    response = form(request, ShownHeat(provider_of(predictor), box, maps, chosen))
    response["Cache-Control"] = "private, max-age=3600"
    return response
