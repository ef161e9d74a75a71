"""Set an experiment up, look at its data, and start it."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from annotations.services.records.sightings import record_sightings
from classifier.access import whole_projects
from classifier.models import LeftOut, Predictor, Split
from classifier.plans.recipes import Plan
from classifier.services.datasets.freezing import is_guided_unblinded
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.datasets.sample_counts import count_samples
from classifier.services.datasets.slide_samples import examples_of
from classifier.services.predictors.origins import provider_of, training_of
from classifier.services.training.experiments import (
    SAMPLE_NAMES,
    Draft,
    Unworkable,
    draft_experiment,
    model_title,
    start_draft,
)
from classifier.services.training.forecast import forecast
from classifier.services.training.previews import start_preview
from frontend.pages.experiments.forms import ExperimentForm
from frontend.pages.form_renderer import typed_in
from frontend.reporting.plan_words import CHOICES
from frontend.reporting.training_record import protocol_in_words
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import MANAGE
from oralsite.refusal import Refusal

SHOWN_OF_A_GRADE, SHOWN_ON_THE_FORM = 16, 8


def new(request: HttpRequest, project_id: int) -> HttpResponse:
    """The form's buttons name a `step`: "data" shows the dataset, "change" the form again; none starts.

    The form itself asks for the step "forecast" whenever it changes.
    """
    project = get_object_or_404(whole_projects(request.user, MANAGE), pk=project_id)
    posted, step = request.POST if request.method == "POST" else None, request.POST.get("step")
    form = ExperimentForm(posted, project, signed_in(request), _original(request, project))
    context = {"project": project, "tab": "models", "form": form, "step": step}
    if step == "forecast":
        return _forecast(request, project, form.cleaned_data["plan"] if form.is_valid() else None)
    if form.is_valid() and step != "change":
        plan, split, name = (form.cleaned_data[key] for key in ("plan", "split", "name"))
        try:
            draft = _draft(project, plan, split)
            if step == "data":
                return render(
                    request, "experiments/dataset.html", context | _dataset(request, project, draft)
                )
            started = start_draft(project=project, draft=draft, name=name, actor=signed_in(request))
            return redirect("experiment", started.pk)
        except Unworkable as refusal:
            form.add_error(refusal.setting, str(refusal))
    return render(request, "experiments/new.html", context)


def _forecast(request: HttpRequest, project: Project, plan: Plan | None) -> HttpResponse:
    if plan is None or not plan.of_slides:
        return HttpResponse()
    try:
        found = forecast(project, plan)
        context = {
            "forecast": found,
            "sentences": found.embedding.sentences() if found.embedding else [],
            "examples": examples_of(found.counted, SHOWN_ON_THE_FORM),
        }
    except Refusal as refusal:
        context = {"sentences": [str(refusal)]}
    return render(request, "experiments/_forecast.html", context | {"project": project})


def _draft(project: Project, plan: Plan, split: Split | None) -> Draft:
    """Whoever asked for grades must not get a model of two sides without a word."""
    draft = draft_experiment(project, plan, split, in_a_form=True)
    if plan.grades and not draft.selection.grades(project.scale):
        why = _("These samples have only two grades. Choose “Positive or negative”, or other samples.")
        raise Unworkable(why, "grades")
    return draft


def _original(request: HttpRequest, project: Project) -> Predictor | None:
    if not (number := request.GET.get("copy")):
        return None
    if not number.isdecimal() or len(number) > 18:
        raise Http404
    original = get_object_or_404(Predictor.objects.visible_to(request.user), project=project, pk=number)
    if not (training_of(original) or provider_of(original).final_fit()):
        raise Http404
    return original


def _dataset(request: HttpRequest, project: Project, draft: Draft) -> dict[str, Any]:
    selection = draft.selection
    counts, gallery = count_samples(selection.samples, project.scale), {}
    for grade in counts.grades:
        of_grade = [one for one in selection.samples if one.label == grade and not one.locked]
        gallery[grade] = examples_of(of_grade, SHOWN_OF_A_GRADE)
    record_sightings(request.user, [sample.case for some in gallery.values() for sample in some])
    preview, embedding = None, draft.embedding(project)
    if draft.plan.uses("jitter"):
        preview = start_preview(
            project=project, plan=draft.plan, samples=selection.samples, actor=signed_in(request)
        )
    return {
        "preview": preview,
        "sentences": embedding.sentences() if embedding else [],
        "microns": selection.microns_per_pixel,
        "small_regions": selection.small_regions,
        "plan": draft.plan,
        "kind": CHOICES["kind"][draft.plan.kind],
        "model": model_title(draft.plan),
        "test": protocol_in_words(draft.plan, len(draft.folds)),
        "sample_name": SAMPLE_NAMES[draft.plan.samples],
        "sample_counts": counts,
        "guided_unblinded": is_guided_unblinded(project, selection),
        "region_origins": RegionOrigins.before_freezing(selection),
        "gallery": gallery,
        "omissions": [(why.label, selection.left_out[why]) for why in LeftOut if selection.left_out[why]],
        "typed": typed_in(request),
    }
