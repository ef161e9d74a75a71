from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from classifier.models import Experiment
from classifier.services.evaluation.heat_in_lesions import heat_in_lesions


@require_safe
def fragment(request: HttpRequest, experiment_id: int) -> HttpResponse:
    """Loaded after its page, since it reads every heat map."""
    experiment = get_object_or_404(Experiment.objects.visible_to(request.user).finished(), pk=experiment_id)
    return render(request, "experiments/_heat_in_lesions.html", {"heat": heat_in_lesions(experiment)})
