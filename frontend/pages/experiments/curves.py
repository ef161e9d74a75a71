"""The learning curves, as a chart that the page asks for again while they grow."""

import math
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from classifier.models import Curve, Experiment

MOST_POINTS = 60  # of one curve


@require_safe
def chart(request: HttpRequest, experiment_id: int) -> JsonResponse:
    from frontend.reporting.charts.learning import learning_curves

    experiment = get_object_or_404(Experiment.objects.visible_to(request.user), pk=experiment_id)
    rows = [row for curve in experiment.curves.all() for row in _rows(curve)]
    steps = _("Epoch") if experiment.plan.uses("epochs") else _("Iteration")
    return JsonResponse({"spec": learning_curves(rows, steps) if rows else None})


def _rows(curve: Curve) -> list[dict[str, Any]]:
    fit = _("Fold %(number)d") % {"number": curve.fold} if curve.fold else _("Final refit")
    # From the end, so that the newest point is always drawn.
    points = curve.points[:: -max(1, math.ceil(len(curve.points) / MOST_POINTS))]
    return [
        {"fit": fit, "patients": patients, "step": step, "loss": loss}
        for step, *losses in points
        for patients, loss in zip((_("Training patients"), _("Tuning patients")), losses, strict=True)
        if loss is not None
    ]
