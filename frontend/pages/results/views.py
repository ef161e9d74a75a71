from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from annotations.services.records.sightings import record_sightings
from frontend.reporting.blocks import Chart
from frontend.reporting.results.analysis import Analysis
from frontend.reporting.results.cases import answer, narrowed, standard
from frontend.reporting.results.headline import caveats, headline
from frontend.reporting.results.sections import SECTIONS, blocks_of
from oralsite.projects.access import signed_in
from raters.models import Study
from raters.services.closing.visibility import shows_answers_to

PAGE_SIZE = 50
TABS = {**SECTIONS, "cases": _("Cases"), "report": _("Report")}


def analysis_for(request: HttpRequest, study_id: int) -> Analysis:
    study = get_object_or_404(Study.objects.visible_to(request.user), pk=study_id)
    if not shows_answers_to(study, signed_in(request)):
        raise Http404
    anonymous = request.GET.get("anonymous", "false").lower() not in ("false", "0")
    return Analysis(study, request.GET, signed_in(request), anonymous=anonymous)


def results(request: HttpRequest, study_id: int, section: str = "summary") -> HttpResponse:
    study = get_object_or_404(Study.objects.visible_to(request.user), pk=study_id)
    if section not in TABS:
        raise Http404
    if not shows_answers_to(study, signed_in(request)):
        return redirect("study", study.pk)
    analysis = Analysis(study, request.GET, signed_in(request))
    blocks = blocks_of(analysis, section) if section in SECTIONS else []
    context = {
        "project": study.project,
        "tab": "studies",
        "study": study,
        "analysis": analysis,
        "lens": analysis.lens,
        "tabs": TABS,
        "section": section,
        "blocks": blocks,
        "charts": {block.key: block.spec for block in blocks if isinstance(block, Chart)},
    }
    if section == "summary":
        context |= {"headline": headline(analysis), "caveats": list(caveats(analysis))}
    elif section == "cases":
        context |= _grid(request, analysis)
    elif section == "comparisons":
        context["focuses"] = [(str(row), analysis.panel.names[row]) for row in analysis.rows]
    return render(request, "results/results.html", context)


def _grid(request: HttpRequest, analysis: Analysis) -> dict[str, Any]:
    places, words = narrowed(analysis)
    page, entries = Paginator(places, PAGE_SIZE).get_page(request.GET.get("page")), analysis.ratings.entries
    record_sightings(request.user, [entries[place].case for place in page])
    models = {row: analysis.ratings.models[analysis.panel.names[row]].pk for row in analysis.models}
    return {
        "page": page,
        "narrowing": words,
        "everyone": [analysis.who(row) for row in analysis.rows],
        "rows": [
            (
                entries[place],
                standard(analysis, place),
                [(answer(analysis, row, place), models.get(row)) for row in analysis.rows],
            )
            for place in page
        ],
    }
