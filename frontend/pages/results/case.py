"""One case of a study: its pictures, outlines and heat maps, and every read of it."""

from typing import Any

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from annotations.geometry.repair import from_geojson
from annotations.geometry.rings import rings_of
from annotations.models import Region
from annotations.services.records.sightings import record_sightings
from frontend.pages.results.views import analysis_for
from frontend.reporting.results.analysis import Analysis
from frontend.reporting.results.cases import answer, narrowed, standard
from oralsite.projects import audit
from raters.models import StudyCase
from raters.services.closing.visibility import visible_reads
from raters.services.reading.queue import pictures_of


def case(request: HttpRequest, study_id: int, entry_id: int) -> HttpResponse:
    analysis = analysis_for(request, study_id)
    entries, panel = analysis.ratings.entries, analysis.panel
    place = next((place for place, entry in enumerate(entries) if entry.pk == entry_id), None)
    if place is None:
        raise Http404
    entry, order = entries[place], narrowed(analysis)[0]
    order = order if place in order else [place]
    at, pictures = order.index(place), _outlined(request, entry)
    record_sightings(request.user, [entry.case])
    audit.record("case.viewed", project=analysis.study.project, actor=analysis.viewer, target=entry.case)
    called = {
        row: analysis.ratings.models[panel.names[row]]
        for row in analysis.models
        if panel.calls[row, place] >= 0
    }
    context = {
        "project": analysis.study.project,
        "study": analysis.study,
        "entry": entry,
        "standard": standard(analysis, place),
        "standard_name": analysis.standard_name,
        "reads": _reads(analysis, entry, place),
        "calls": [
            (analysis.who(row), answer(analysis, row, place), panel.scores[row, place])
            for row in analysis.models
        ],
        "heat_models": called.values(),
        "number": at + 1,
        "total": len(order),
        "previous": entries[order[at - 1]].pk if at else None,
        "next": entries[order[at + 1]].pk if at + 1 < len(order) else None,
        "config": {
            "pictures": pictures,
            "heatUrls": {
                model.pk: [
                    reverse("api-study-heat", args=[entry.pk, one, model.pk]) for one in range(len(pictures))
                ]
                for model in called.values()
            },
        },
    }
    return render(request, "results/case.html", context)


def _reads(analysis: Analysis, entry: StudyCase, place: int) -> list[Any]:
    reads = visible_reads(analysis.study, analysis.viewer).filter(assignment__study_case=entry)
    ordered = list(
        reads.select_related("assignment__round").order_by(
            "assignment__round__number", "assignment__repeat", "aided"
        )
    )
    return [
        (
            analysis.who(row),
            answer(analysis, row, place),
            [(read, read.ticked(analysis.study.checklist)) for read in own],
        )
        for row, rater in enumerate(analysis.ratings.raters.values())
        if (own := [read for read in ordered if read.assignment.rater_id == rater.pk])
        or row in analysis.panel.humans
    ]


def _outlined(request: HttpRequest, entry: StudyCase) -> list[dict[str, Any]]:
    """With the guides that the raters had, or else the regions as they are now."""
    pictures = pictures_of(entry)
    for picture, view in zip(pictures, entry.views.all(), strict=True):
        regions = Region.objects.visible_to(request.user).present().filter(image=view.image_id)
        if not picture["guides"]:
            drawn = regions.filter(pk=entry.region_id) if entry.region_id else regions
            rings = [ring for region in drawn for ring in rings_of(from_geojson(region.geometry))]
            picture["guides"] = [np.subtract(ring, (view.x, view.y)).tolist() for ring in rings]
    return pictures
