from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classifier.access import whole_projects
from classifier.metrics import D_CHANCE_BAND
from classifier.models import Search
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.evaluation.looks import looks_at_locked
from classifier.services.search.report import Report
from classifier.services.search.starting import draft_search, resume_search, start_search
from frontend.pages.downloads import attachment
from frontend.pages.form_renderer import refusals_as_messages, refusals_shown_on, typed_in
from frontend.pages.searches.forms import SearchForm
from frontend.pages.searches.workbook import workbook
from frontend.reporting.markers import model_marker, plain_marker
from frontend.reporting.plan_words import CHOICES
from frontend.reporting.training_record import flops_in_words, protocol_in_words
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE


def new(request: HttpRequest, project_id: int) -> HttpResponse:
    """The form leads to the estimate, whose buttons name the `step` "start" or "change"."""
    project = get_object_or_404(whole_projects(request.user, MANAGE), pk=project_id)
    form, step = SearchForm(request.POST or None, project), request.POST.get("step")
    context = {"project": project, "tab": "models", "form": form, "step": step}
    if form.is_valid() and step != "change":
        with refusals_shown_on(form):
            draft = draft_search(project, form.design())
            if step == "start":
                name = form.cleaned_data["name"]
                search = start_search(project=project, draft=draft, name=name, actor=signed_in(request))
                return redirect("search", search.pk)
            time = timedelta(seconds=draft.workload.seconds)
            kind = CHOICES["kind"][draft.design.plan.kind]
            estimate = {"draft": draft, "kind": kind, "time": time, "typed": typed_in(request)}
            context["region_origins"] = RegionOrigins.before_freezing(draft.selection)
            return render(request, "searches/estimate.html", context | estimate)
    return render(request, "searches/new.html", context)


def detail(request: HttpRequest, search_id: int) -> HttpResponse:
    search = get_object_or_404(Search.objects.visible_to(request.user), pk=search_id)
    report = Report(search)
    if "xlsx" in request.GET:
        return attachment(workbook(report), f"search-{search.pk}.xlsx")
    context = {
        "project": search.project,
        "tab": "models",
        "search": search,
        "job": search.job,
        "report": report,
        "region_origins": RegionOrigins.of(search.dataset),
        "looks": looks_at_locked(search.project),
        "folds": protocol_in_words(search.design.plan, search.split.fold_count),
        "costs": [
            (one, flops_in_words(one.cost.flops), one.cost.seconds * 1000)
            for one in report.tested
            if one.cost
        ],
        "chance": D_CHANCE_BAND,
        "charts": _charts(report),
    }
    return render(request, "searches/detail.html", context)


@require_POST
def resume(request: HttpRequest, search_id: int) -> HttpResponse:
    search = get_object_or_404(Search.objects.visible_to(request.user, MANAGE), pk=search_id)
    with refusals_as_messages(request):
        resume_search(search=search, actor=signed_in(request))
    return redirect("search", search.pk)


def _charts(report: Report) -> dict[str, Any]:
    from frontend.reporting.charts.plane import plane
    from frontend.reporting.charts.search import by_cost, by_patients

    charts: dict[str, Any] = {}
    if table := report.two_layers:
        charts["sensitivity"] = by_cost(table, "sensitivity", _("Mean sensitivity"))
        charts["specificity"] = by_cost(table, "specificity", _("Mean specificity"))
    if finalists := report.on_folds:
        *models, baseline = (row.model for row in finalists.rows)
        # As on a study's dashboard, a model's look follows its place in the project.
        finished = report.search.project.predictors.finished().order_by("pk").values_list("pk", flat=True)
        places = {
            one.model: list(finished).index(one.experiment.pk) for one in report.tested if one.experiment
        }
        markers = {name: model_marker(name, places.get(name, place)) for place, name in enumerate(models)}
        markers[baseline] = plain_marker(baseline)
        charts["plane"] = plane([(markers[one.model], one.performance) for one in report.tested], legend=True)
        if curve := report.curve:
            charts["curve"] = by_patients(curve, [markers[one.model] for one in curve])
    return charts
