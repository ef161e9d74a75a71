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
from classifier.models import Experiment, Prediction, Sample, Unit
from classifier.services.evaluation.held_out import held_out_calls, unit_of
from frontend.pages.experiments.calls import narrowed
from frontend.pages.experiments.results_at_cost import ResultsAtCost


def page(request: HttpRequest, experiment_id: int, sample_id: int) -> HttpResponse:
    """A sample's image under its heat map, with the call on the case or region that it belongs to."""
    finished = Experiment.objects.visible_to(request.user).finished()
    experiment = get_object_or_404(finished, pk=experiment_id)
    dataset = experiment.dataset
    samples = Sample.objects.visible_to(request.user).filter(dataset=dataset)
    sample = get_object_or_404(samples, pk=sample_id)

    at_cost = ResultsAtCost(experiment, request)
    calls, unit = at_cost.calls(locked=sample.locked), at_cost.unit
    key = unit_of(sample, unit)
    call = next((one for one in calls if unit_of(one.first_sample, unit) == key), None)
    if call is None:
        raise Http404
    record_sightings(request.user, [sample.case])
    order = narrowed(calls, request.GET, at_cost.threshold_on(locked=sample.locked))
    place = order.index(call) if call in order else None

    by_region = unit in (Unit.REGION, Unit.SAMPLE)
    of_case = samples.filter(case=sample.case).select_related("image")
    second = _second_model(request, finished.exclude(pk=experiment.pk), sample)
    shown = [one for one in (experiment, second["beside"]) if one]
    context = second | {
        "project": experiment.project,
        "experiment": experiment,
        "predictor": experiment,
        "dataset": dataset,
        "at_cost": at_cost,
        "sample": sample,
        "call": call,
        "previous": order[place - 1] if place else None,
        "next": order[place + 1] if place is not None and place + 1 < len(order) else None,
        "images": [] if by_region else list({one.image_id: one for one in of_case}.values()),
        # Two models have the two sides in common, and perhaps no grades.
        "heat_classes": dataset.heat_classes[: 2 if second["beside"] else None],
        "config": {
            "source": viewer_source(sample.image),
            "heatUrls": [reverse("api-heat", args=[one.pk, sample.image_id]) for one in shown],
            "outlines": _outline_of(sample, unit) if by_region else [],
        },
    }
    return render(request, "experiments/heat_map.html", context)


def _outline_of(sample: Sample, unit: Unit) -> list[Ring]:
    if unit == Unit.REGION and sample.region and sample.dataset.kind == "patches":
        return rings_of(from_geojson(sample.region.geometry))
    x, y, width, height = astuple(sample.window)
    return rings_of(box(x, y, x + width, y + height))


def _second_model(request: HttpRequest, others: QuerySet[Experiment], sample: Sample) -> dict[str, Any]:
    mapped = Prediction.objects.held_out().filter(sample__image=sample.image_id).exclude(evidence=None)
    offered = list(others.filter(pk__in=mapped.values("fit__experiment")))
    beside = next((one for one in offered if str(one.pk) == request.GET.get("beside")), None)
    calls = held_out_calls(beside, Unit.IMAGE) if beside else []
    return {
        "others": offered,
        "beside": beside,
        "beside_call": next((one for one in calls if one.first_sample.image_id == sample.image_id), None),
        "kept": [(name, value) for name, value in request.GET.items() if name != "beside"],
    }
