from dataclasses import astuple
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from shapely import box

from annotations.geometry.repair import from_geojson
from annotations.geometry.rings import Ring, rings_of
from annotations.services.records.sightings import record_sightings
from annotations.services.records.viewer_source import viewer_source
from classifier.models import Learner, Predictor, Sample, Unit
from classifier.services.evaluation.calls import UnitCall
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.evaluation.sample_scores import unit_of
from classifier.services.predictors.heat_addresses import heat_addresses
from classifier.services.predictors.origins import provider_of
from frontend.pages.experiments.calls import narrowed
from frontend.pages.experiments.results_at_cost import ResultsAtCost
from frontend.pages.validations import sections as validations


def page(request: HttpRequest, experiment_id: int, sample_id: int) -> HttpResponse:
    """A sample's image under its heat map, with the call on the case or region that it belongs to."""
    finished = Predictor.objects.visible_to(request.user).finished()
    predictor = get_object_or_404(finished, pk=experiment_id)
    sample = get_object_or_404(Sample.objects.visible_to(request.user), pk=sample_id)
    cohort = next((one for one in provider_of(predictor).cohorts() if one.holds(sample)), None)
    if cohort is None:
        raise Http404

    at_cost = ResultsAtCost(cohort, request)
    calls, unit = at_cost.calls, at_cost.unit
    call = next((one for one in calls if one.key == unit_of(sample, unit)), None)
    if call is None:
        raise Http404
    record_sightings(request.user, [sample.case])
    order = narrowed(calls, request.GET, at_cost.threshold)
    place = order.index(call) if call in order else None

    by_region = unit in (Unit.REGION, Unit.SAMPLE)
    of_case = (
        [sample] if by_region else sample.dataset.samples.filter(case=sample.case).select_related("image")
    )
    images = {one.image_id: one for one in of_case}
    second = _second_model(
        request, finished.filter(project=predictor.project).exclude(pk=predictor.pk), sample
    )
    shown = [one for one in (predictor, second["beside"]) if one]
    context = second | {
        "project": predictor.project,
        "predictor": predictor,
        "dataset": sample.dataset,
        "back_to": "heat" if request.GET.get("view") == "heat" else "errors",
        "at_cost": at_cost,
        "sample": sample,
        "call": call,
        "previous": order[place - 1] if place else None,
        "next": order[place + 1] if place is not None and place + 1 < len(order) else None,
        "images": list(images.values()),
        # Two models have the two sides in common, and perhaps no grades.
        "heat_classes": predictor.heat_classes[: 2 if second["beside"] else None],
        "config": {
            "heats": [
                heat_addresses(provider_of(one), "api-heat", [(one.pk, image) for image in images])
                for one in shown
            ],
            "picture": list(images).index(sample.image_id),
            "pictures": [
                {
                    "source": viewer_source(one.image),
                    "page": reverse("experiment-sample", args=[predictor.pk, one.pk]),
                }
                for one in images.values()
            ],
            "outlines": _outline_of(sample, unit) if by_region else [],
        },
    }
    context |= validations.on_sample(request, cohort, call, unit, sample)
    return render(request, "experiments/heat_map.html", context)


def _outline_of(sample: Sample, unit: Unit) -> list[Ring]:
    if unit == Unit.REGION and sample.region and sample.dataset.kind == "patches":
        return rings_of(from_geojson(sample.region.geometry))
    x, y, width, height = astuple(sample.window)
    return rings_of(box(x, y, x + width, y + height))


def _second_model(request: HttpRequest, others: QuerySet[Predictor], sample: Sample) -> dict[str, Any]:
    offered = [one for one in others if provider_of(one).heat_maps(sample.image, sample.window)]
    beside = next((one for one in offered if str(one.pk) == request.GET.get("beside")), None)
    cohorts = provider_of(beside).cohorts() if beside else []
    found = ((call, one.point) for one in cohorts if (call := _call_on(sample.image_id, one)))
    call, point = next(found, (None, None))
    return {
        "others": offered,
        "beside": beside,
        "beside_call": call,
        "beside_point": point,
        "kept": [(name, value) for name, value in request.GET.items() if name != "beside"],
    }


def _call_on(image: int, cohort: ScoredCohort) -> UnitCall | None:
    calls = cohort.calls(Unit.IMAGE, cohort.point.threshold)[Learner.MODEL]
    return next((one for one in calls if one.key == image), None)
