from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.models import Region, RegionKind
from classifier.access import whole_projects
from classifier.models import Experiment, Learner, Predictor, Search
from classifier.services.datasets.locks import locked_patients
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.by_grade import results_by_grade
from classifier.services.predictors.deletion import disk_use, why_kept
from classifier.services.predictors.origins import provider_of, training_of
from frontend.pages.experiments import breakdown, calls, headline, locked
from frontend.pages.experiments.results_at_cost import ResultsAtCost
from frontend.reporting import training_record
from oralsite.projects.roles import SEE_RESULTS


def experiments(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(whole_projects(request.user, SEE_RESULTS), pk=project_id)
    rows = Predictor.objects.visible_to(request.user).filter(project=project)
    context = {
        "project": project,
        "tab": "models",
        "rows": [
            (one, training_of(one)) for one in rows.select_related("experiment__job", "experiment__dataset")
        ],
        "searches": Search.objects.visible_to(request.user).filter(project=project).select_related("job"),
        "comparable": Experiment.objects.visible_to(request.user).filter(project=project).finished().count()
        > 1,
        "locked_count": len(locked_patients(project)),
    }
    return render(request, "experiments/list.html", context)


def detail(request: HttpRequest, experiment_id: int) -> HttpResponse:
    predictor = get_object_or_404(Predictor.objects.visible_to(request.user), pk=experiment_id)
    context = {
        "project": predictor.project,
        "tab": "models",
        "predictor": predictor,
        "disk": disk_use(predictor),
        "why_kept": why_kept(predictor),
    }
    if experiment := training_of(predictor):
        return render(request, "experiments/training.html", context | _training(request, experiment))
    provider = provider_of(predictor)
    context |= {"card": provider.card(), "has_weights": provider.final_fit() is not None}
    return render(request, "experiments/predictor.html", context)


def _training(request: HttpRequest, experiment: Experiment) -> dict[str, Any]:
    """Each section has a template, and a module that gives its context."""
    context = {
        "experiment": experiment,
        "has_weights": True,
        "job": experiment.job,
        "plan": experiment.plan,
        "dataset": experiment.dataset,
        "fits_done": experiment.fits.filter(learner=Learner.MODEL).count(),
    } | training_record.section(experiment)
    if experiment.is_finished:
        at_cost = context["at_cost"] = ResultsAtCost(experiment, request)
        context |= headline.section(at_cost)
        context |= breakdown.section(at_cost.results)
        context |= locked.section(experiment)
        if evaluation := experiment.evaluations.exclude(results=None).first():
            context["best_on_locked"] = best_of(experiment, evaluation.headline, locked=True)
        context |= calls.section(request, at_cost)
        context["by_grade"] = results_by_grade(experiment) if experiment.grades else None
        polygons = Region.objects.present().filter(image__project=experiment.project, kind=RegionKind.POLYGON)
        context["has_lesions"] = polygons.exists()
    return context
