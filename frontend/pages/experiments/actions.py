"""What a lead can do to an experiment from its page."""

from collections.abc import Callable
from functools import wraps

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classifier.models import Predictor
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.predictors.deletion import delete_predictor, prune_fold_weights
from classifier.services.predictors.operating_points import adopt_point, return_to_planned
from classifier.services.predictors.origins import require_training
from classifier.services.training.experiments import resume_experiment
from frontend.pages.form_renderer import refusals_as_messages
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE
from oralsite.refusal import Refusal

Action = Callable[[HttpRequest, Predictor], HttpResponse]


class AdoptionForm(forms.Form):
    name, miss_cost = forms.CharField(max_length=80), forms.FloatField()


def _by_a_lead(action: Action) -> Callable[[HttpRequest, int], HttpResponse]:
    @require_POST
    @wraps(action)
    def view(request: HttpRequest, experiment_id: int) -> HttpResponse:
        predictor = get_object_or_404(Predictor.objects.visible_to(request.user, MANAGE), pk=experiment_id)
        with refusals_as_messages(request):
            return action(request, predictor)
        return redirect(reverse("experiment", args=[experiment_id], query=request.GET))

    return view


@_by_a_lead
def resume(request: HttpRequest, predictor: Predictor) -> HttpResponse:
    resume_experiment(experiment=require_training(predictor), actor=signed_in(request))
    return redirect("experiment", predictor.pk)


@_by_a_lead
def evaluate(request: HttpRequest, predictor: Predictor) -> HttpResponse:
    # The button is offered only before the first result, so any later request comes from a stale page.
    evaluate_locked(require_training(predictor), signed_in(request), known_tests=0)
    return redirect(reverse("experiment", args=[predictor.pk], query={"view": "cohorts"}, fragment="locked"))


@_by_a_lead
def prune(request: HttpRequest, predictor: Predictor) -> HttpResponse:
    freed = prune_fold_weights(predictor=predictor, actor=signed_in(request))
    messages.success(
        request, _("Freed %(size)s. The results are unchanged.") % {"size": filesizeformat(freed)}
    )
    return redirect(reverse("experiment", args=[predictor.pk], query={"view": "details"}))


@_by_a_lead
def adopt(request: HttpRequest, predictor: Predictor) -> HttpResponse:
    form = AdoptionForm(request.POST)
    if not form.is_valid():
        raise Refusal(_("Give the operating point a name of up to 80 characters, and a cost."))
    point = adopt_point(predictor=predictor, actor=signed_in(request), **form.cleaned_data)
    messages.success(
        request, _("New calls are now made at the operating point “%(name)s”.") % {"name": point.name}
    )
    return redirect(reverse("experiment", args=[predictor.pk], query=request.GET))


@_by_a_lead
def planned_point(request: HttpRequest, predictor: Predictor) -> HttpResponse:
    return_to_planned(predictor=predictor, actor=signed_in(request))
    messages.success(request, _("New calls are made at the planned threshold again."))
    return redirect("experiment", predictor.pk)


@_by_a_lead
def delete(request: HttpRequest, predictor: Predictor) -> HttpResponse:
    delete_predictor(predictor=predictor, actor=signed_in(request))
    messages.success(request, _("“%(name)s” was deleted.") % {"name": predictor.name})
    return redirect("experiments", predictor.project_id)
