"""What a lead can do to an experiment from its page."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classifier.models import Experiment
from classifier.services.evaluation.locked_looks import evaluate_locked
from classifier.services.training.deletion import delete_experiment, prune_fold_weights
from classifier.services.training.experiments import resume_experiment
from frontend.pages.form_renderer import refusals_as_messages
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE

Action = Callable[[HttpRequest, Experiment], HttpResponse]


def _by_a_lead(action: Action) -> Callable[[HttpRequest, int], HttpResponse]:
    @require_POST
    @wraps(action)
    def view(request: HttpRequest, experiment_id: int) -> HttpResponse:
        experiment = get_object_or_404(Experiment.objects.visible_to(request.user, MANAGE), pk=experiment_id)
        with refusals_as_messages(request):
            return action(request, experiment)
        return redirect("experiment", experiment_id)

    return view


@_by_a_lead
def resume(request: HttpRequest, experiment: Experiment) -> HttpResponse:
    resume_experiment(experiment=experiment, actor=signed_in(request))
    return redirect("experiment", experiment.pk)


@_by_a_lead
def evaluate(request: HttpRequest, experiment: Experiment) -> HttpResponse:
    evaluate_locked(experiment, signed_in(request))
    return redirect(reverse("experiment", args=[experiment.pk], fragment="locked"))


@_by_a_lead
def prune(request: HttpRequest, experiment: Experiment) -> HttpResponse:
    freed = prune_fold_weights(experiment=experiment, actor=signed_in(request))
    messages.success(
        request, _("Freed %(size)s. The results are unchanged.") % {"size": filesizeformat(freed)}
    )
    return redirect("experiment", experiment.pk)


@_by_a_lead
def delete(request: HttpRequest, experiment: Experiment) -> HttpResponse:
    delete_experiment(experiment=experiment, actor=signed_in(request))
    messages.success(request, _("“%(name)s” was deleted.") % {"name": experiment.name})
    return redirect("experiments", experiment.project_id)
