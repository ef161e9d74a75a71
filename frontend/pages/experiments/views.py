from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from classifier.access import whole_projects
from classifier.models import Predictor, Search
from classifier.services.datasets.locks import locked_patients
from classifier.services.predictors.origins import provider_of, training_of
from oralsite.projects.roles import SEE_RESULTS


def experiments(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(whole_projects(request.user, SEE_RESULTS), pk=project_id)
    predictors = Predictor.objects.visible_to(request.user).filter(project=project)
    rows = [
        (one, training_of(one), one.fitting_job, provider_of(one).cohorts())
        for one in predictors.select_related("experiment__job", "experiment__dataset", "experiment__split")
    ]
    context = {
        "project": project,
        "tab": "models",
        "rows": rows,
        "searches": Search.objects.visible_to(request.user).filter(project=project).select_related("job"),
        "comparable": sum(bool(cohorts) for _predictor, _experiment, _job, cohorts in rows) > 1,
        "locked_count": len(locked_patients(project)),
    }
    return render(request, "experiments/list.html", context)
