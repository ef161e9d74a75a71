"""A model's page, whatever its origin. It opens on the verdict, and works out only the tab that is shown."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from annotations.models import Region, RegionKind
from classifier.models import Experiment, Learner, Origin, Predictor
from classifier.plans.outputs import Output
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.by_grade import cohort_by_grade
from classifier.services.evaluation.seen_copies import patients_left_out
from classifier.services.predictors.deletion import disk_use, why_kept
from classifier.services.predictors.origins import provider_of, training_of
from frontend.pages.combinations import sections as combinations
from frontend.pages.experiments import breakdown, calls, headline, locked
from frontend.pages.experiments.results_at_cost import ResultsAtCost, cohort_asked
from frontend.pages.validations import sections as validations
from frontend.reporting import training_record

VIEWS = {
    "verdict": _("Verdict"),
    "errors": _("Errors"),
    "heat": _("Heat maps"),
    "cohorts": _("Cohorts"),
    "details": _("Details"),
}
# An address that narrows the calls opens their list.
FILTERS = {"show", "truth", "reference", "grade", "fold", "site", "unit", "page"}


def page(request: HttpRequest, experiment_id: int) -> HttpResponse:
    predictor = get_object_or_404(Predictor.objects.visible_to(request.user), pk=experiment_id)
    provider, experiment = provider_of(predictor), training_of(predictor)
    combination = predictor.combination if predictor.origin == Origin.COMBINED else None
    context: dict[str, Any] = {
        "project": predictor.project,
        "tab": "models",
        "predictor": predictor,
        "combination": combination,
        "has_weights": bool(experiment or provider.final_fit()),
        "calls_only": provider.output is Output.CALL,
        "disk": disk_use(predictor),
        "why_kept": why_kept(predictor),
    } | (_training(experiment) if experiment else {"card": provider.card()})
    if not predictor.is_finished:
        return render(
            request, "combinations/fitting.html" if combination else "experiments/training.html", context
        )

    context |= locked.section(predictor)
    cohorts = provider.cohorts()
    at_cost = ResultsAtCost(cohort_asked(request, cohorts), request) if cohorts else None
    views = {name: title for name, title in VIEWS.items() if _has(name, at_cost)}
    view = request.GET.get("view") or ("errors" if FILTERS & set(request.GET) else "verdict")
    context |= {"views": views, "view": view if view in views else "verdict", "cohorts": cohorts}
    context |= {"in_force": predictor.operating_point(), "link": at_cost.link if at_cost else "?"}
    if at_cost:
        context |= {"at_cost": at_cost, "cohort": at_cost.cohort, "dataset": at_cost.cohort.target}
        context |= _section(context["view"], request, at_cost)
    if combination and at_cost:
        context |= combinations.section(context["view"], combination, at_cost.cohort, at_cost.link)
    elif context["view"] == "cohorts":
        context |= validations.on_cohorts(predictor)
    elif context["view"] == "verdict" and at_cost:
        context |= validations.on_verdict(at_cost.cohort)
    return render(request, "experiments/predictor.html", context)


def _has(view: str, at_cost: ResultsAtCost | None) -> bool:
    if view == "heat":
        return bool(at_cost and at_cost.cohort.dataset)
    return view != "errors" or at_cost is not None


def _training(experiment: Experiment) -> dict[str, Any]:
    context = {
        "experiment": experiment,
        "job": experiment.job,
        "plan": experiment.plan,
        "fits_done": experiment.fits.filter(learner=Learner.MODEL).count(),
    } | training_record.section(experiment)
    return context | (
        {"left_out_for_copies": patients_left_out(experiment)} if experiment.is_finished else {}
    )


def _section(view: str, request: HttpRequest, at_cost: ResultsAtCost) -> dict[str, Any]:
    predictor = at_cost.cohort.predictor
    match view:
        case "errors":
            return calls.section(request, at_cost)
        case "heat":
            polygons = Region.objects.present().filter(
                image__project=predictor.project, kind=RegionKind.POLYGON
            )
            has_lesions = at_cost.cohort.kind in ("folds", "locked") and polygons.exists()
            return calls.surest(request, at_cost) | {"has_lesions": has_lesions}
        case "cohorts":
            tested = [one for one in provider_of(predictor).cohorts()[1:] if one.kind == "locked"]
            return {"best_on_locked": best_of(tested[0])} if tested else {}
        case "details":
            return breakdown.section(at_cost.results)
    by_grade = cohort_by_grade(at_cost.cohort, at_cost.threshold)
    return headline.section(at_cost) | breakdown.section(at_cost.results) | {"by_grade": by_grade}
