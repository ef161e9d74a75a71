"""Start, validate and resume a combination. Its results are on the page that every model has."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from annotations.services.records.sightings import record_sightings
from classifier.access import whole_projects
from classifier.models import Combination, CombinedCohort
from classifier.services.combining.starting import start_combination
from classifier.services.combining.validating import resume_cohort, runnable_parts, validate_combination
from classifier.services.datasets.declarations import Declared
from classifier.services.predictors.combined_cohort import CombinedCalls
from classifier.services.validation.choosing import needs_declaration
from frontend.pages.combinations.forms import CombinationForm, CombinedValidationForm
from frontend.pages.combinations.sections import drawn
from frontend.pages.experiments.declaration import DeclarationForm
from frontend.pages.form_renderer import refusals_as_messages, refusals_shown_on
from frontend.reporting.combination.one_case import drivers
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE


def new(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(whole_projects(request.user, MANAGE), pk=project_id)
    form = CombinationForm(request.POST if request.method == "POST" else None, project)
    if form.is_valid():
        with refusals_shown_on(form):
            started = start_combination(project=project, request=form.request(), actor=signed_in(request))
            return redirect("experiment", started.pk)
    return render(request, "combinations/new.html", {"project": project, "tab": "models", "form": form})


def validate(request: HttpRequest, combination_id: int) -> HttpResponse:
    combination = get_object_or_404(Combination.objects.visible_to(request.user, MANAGE), pk=combination_id)
    project, posted = combination.project, request.POST if request.method == "POST" else None
    form, must_declare = (
        CombinedValidationForm(posted, combination),
        any(map(needs_declaration, runnable_parts(combination))),
    )
    declaration = DeclarationForm(posted, project=project) if must_declare else None
    if form.is_valid() and (declaration is None or declaration.is_valid()):
        with refusals_shown_on(form, "sites"):
            cohort = validate_combination(
                combination=combination,
                wanted=form.wanted(declaration.cleaned_data["declared"] if declaration else Declared()),
                version=form.cleaned_data.get("version"),
                name=form.cleaned_data["name"],
                actor=signed_in(request),
            )
            if cohort.finished_at:
                messages.info(
                    request, _("The model was validated on exactly these cases before. Here is the result.")
                )
            return redirect("combined-cohort", cohort.pk)
    context = {
        "project": project,
        "tab": "models",
        "predictor": combination,
        "form": form,
        "declaration": declaration,
    }
    return render(request, "validations/new.html", context)


@require_safe
def cohort_page(request: HttpRequest, cohort_id: int) -> HttpResponse:
    cohort = get_object_or_404(CombinedCohort.objects.visible_to(request.user), pk=cohort_id)
    combination = cohort.combination
    if cohort.finished_at or not cohort.is_validation:
        return redirect(reverse("experiment", args=[combination.pk], query={"cohort": cohort.key}))
    context = {"project": combination.project, "tab": "models", "predictor": combination, "stored": cohort}
    return render(request, "combinations/progress.html", context)


@require_POST
def resume(request: HttpRequest, cohort_id: int) -> HttpResponse:
    cohort = get_object_or_404(CombinedCohort.objects.visible_to(request.user, MANAGE), pk=cohort_id)
    with refusals_as_messages(request):
        resume_cohort(cohort=cohort, actor=signed_in(request))
    return redirect("combined-cohort", cohort.pk)


@require_safe
def case(request: HttpRequest, cohort_id: int) -> HttpResponse:
    """Without `case`, the one with the highest score."""
    stored = get_object_or_404(CombinedCohort.objects.visible_to(request.user).finished(), pk=cohort_id)
    combination, cohort = stored.combination, CombinedCalls(stored.combination, stored)
    ranked = sorted(zip(cohort.rows, cohort.scored, strict=True), key=lambda one: -one[1].score)
    wanted = request.GET.get("case")
    row, scored = next((one for one in ranked if wanted in (None, str(one[0].case_id))), (None, None))
    if row is None or scored is None:
        raise Http404
    record_sightings(request.user, [row.case])
    finding, blocks = drivers(combination, row, scored)
    context = {"project": combination.project, "tab": "models", "predictor": combination, "cohort": cohort}
    context |= {
        "row": row,
        "finding": finding,
        "combined_cases": sorted(cohort.rows, key=lambda one: one.case.code),
    }
    return render(request, "combinations/case.html", context | drawn(blocks))
