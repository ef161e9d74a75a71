from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.models import Region, RegionKind
from classifier.access import whole_projects
from classifier.models import Experiment, Learner, Lock, Search
from classifier.services.evaluation.by_grade import grading_of
from classifier.services.training.deletion import disk_use, why_kept
from frontend.pages.experiments import breakdown, calls, headline, locked
from frontend.pages.experiments.shown_results import Asked
from frontend.reporting import training_record
from oralsite.projects.roles import SEE_RESULTS


def experiments(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(whole_projects(request.user, SEE_RESULTS), pk=project_id)
    rows = Experiment.objects.visible_to(request.user).filter(project=project)
    context = {
        "project": project,
        "tab": "models",
        "experiments": rows.select_related("job", "dataset", "split"),
        "searches": Search.objects.visible_to(request.user).filter(project=project).select_related("job"),
        "comparable": rows.finished().count() > 1,
        "locked_count": Lock.objects.visible_to(request.user).filter(patient__project=project).count(),
    }
    return render(request, "experiments/list.html", context)


def detail(request: HttpRequest, experiment_id: int) -> HttpResponse:
    """Each section has a template, and a module that gives its context."""
    experiment = get_object_or_404(Experiment.objects.visible_to(request.user), pk=experiment_id)
    context = {
        "project": experiment.project,
        "tab": "models",
        "experiment": experiment,
        "job": experiment.job,
        "plan": experiment.choices,
        "dataset": experiment.dataset,
        "fits_done": experiment.fits.filter(learner=Learner.MODEL).count(),
        "disk": disk_use(experiment),
        "why_kept": why_kept(experiment),
    } | training_record.section(experiment)
    if experiment.is_finished:
        asked = context["asked"] = Asked(experiment, request.GET)
        context |= headline.section(asked)
        context |= breakdown.section(asked.results)
        context |= locked.section(request, experiment)
        context |= calls.section(request, asked)
        context["grading"] = (
            grading_of(experiment) if experiment.dataset.grades and not experiment.card else None
        )
        polygons = Region.objects.present().filter(image__project=experiment.project, kind=RegionKind.POLYGON)
        context["has_lesions"] = polygons.exists()
    return render(request, "experiments/detail.html", context)
