"""Start, follow and delete a validation, and accept a site. Its results are a cohort on the model's page."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from annotations.sheets.writer import Cell, write_csv
from classifier.models import AcceptedSite, Predictor, Validation
from classifier.services.datasets.declarations import Declared
from classifier.services.features.estimates import cost_of_new_tissue
from classifier.services.predictors.origins import require_fit
from classifier.services.validation.accepting import accept_site, revoke_acceptance
from classifier.services.validation.choosing import (
    ChoiceNeeded,
    needs_declaration,
    runnable,
)
from classifier.services.validation.deletion import delete_validation, why_kept
from classifier.services.validation.omissions import left_out_of, omissions_in_words
from classifier.services.validation.starting import resume_validation, start_validation
from classifier.services.validation.summary import Summary
from frontend.pages.downloads import attachment
from frontend.pages.experiments.declaration import DeclarationForm
from frontend.pages.form_renderer import refusals_as_messages, refusals_shown_on
from frontend.pages.validations.forms import AcceptanceForm, ValidationForm
from oralsite.projects import audit
from oralsite.projects.access import signed_in
from oralsite.projects.models import Site
from oralsite.projects.roles import MANAGE
from oralsite.refusal import Refusal


def new(request: HttpRequest, experiment_id: int) -> HttpResponse:
    predictor = get_object_or_404(Predictor.objects.visible_to(request.user, MANAGE), pk=experiment_id)
    try:
        fit = require_fit(predictor)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("experiment", predictor.pk)
    posted = request.POST if request.method == "POST" else None
    form = ValidationForm(posted, predictor)
    declaration = DeclarationForm(posted, project=predictor.project) if needs_declaration(predictor) else None
    if form.is_valid() and (declaration is None or declaration.is_valid()):
        wanted = form.wanted(declaration.cleaned_data["declared"] if declaration else Declared())
        try:
            validation = start_validation(
                predictor=predictor,
                wanted=wanted,
                name=form.cleaned_data["name"],
                actor=signed_in(request),
                in_a_form=True,
            )
        except Refusal as refusal:
            form.add_error(refusal.choice if isinstance(refusal, ChoiceNeeded) else "sites", str(refusal))
        else:
            if validation.is_finished:
                messages.info(
                    request, _("The model was validated on exactly these cases before. Here is the result.")
                )
            return redirect("validation", validation.pk)
    context = _of_model(predictor) | {
        "form": form,
        "declaration": declaration,
        "cost": cost_of_new_tissue(fit.plan, fit.slide_microns),
    }
    return render(request, "validations/new.html", context)


@require_safe
def page(request: HttpRequest, validation_id: int) -> HttpResponse:
    validation = get_object_or_404(Validation.objects.visible_to(request.user), pk=validation_id)
    if validation.is_finished:
        return _to_model(validation.predictor_id, cohort=validation.cohort_key)
    context = {
        "validation": validation,
        "job": validation.job,
        "left_out": omissions_in_words(left_out_of(validation)),
        "why_kept": why_kept(validation),
    }
    return render(request, "validations/progress.html", _of_model(validation.predictor) | context)


@require_safe
def left_out(request: HttpRequest, validation_id: int) -> HttpResponse:
    validation = get_object_or_404(Validation.objects.visible_to(request.user), pk=validation_id)
    rows: list[list[Cell]] = [["case", "patient", "site", "reason", "explanation"]]
    for one in validation.omitted.select_related("case__patient__site"):
        patient = one.case.patient
        rows.append(
            [one.case.code, patient.pseudonym, patient.site.name, one.reason, one.get_reason_display()]
        )
    project = validation.predictor.project
    audit.record("validation.exported", project=project, actor=signed_in(request), target=validation)
    return attachment(write_csv(rows), f"validation-{validation.pk}-left-out.csv")


@require_POST
def resume(request: HttpRequest, validation_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        resume_validation(validation=_led(request, validation_id), actor=signed_in(request))
    return redirect("validation", validation_id)


@require_POST
def delete(request: HttpRequest, validation_id: int) -> HttpResponse:
    validation = _led(request, validation_id)
    with refusals_as_messages(request):
        delete_validation(validation=validation, actor=signed_in(request))
        messages.success(request, _("“%(name)s” was deleted.") % {"name": validation})
    return _to_model(validation.predictor_id, view="cohorts")


def accept(request: HttpRequest, validation_id: int, site_id: int) -> HttpResponse:
    validation = get_object_or_404(
        Validation.objects.visible_to(request.user, MANAGE).finished(), pk=validation_id
    )
    sites = Site.with_retired.filter(pk__in=validation.dataset.cohort.values("site"))
    site, form = get_object_or_404(sites, pk=site_id), AcceptanceForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form, "reason"):
            accept_site(validation=validation, site=site, actor=signed_in(request), **form.cleaned_data)
            messages.success(request, _("%(site)s is now accepted for this model.") % {"site": site})
            return redirect("validation", validation.pk)
    summary = Summary(runnable(validation.predictor).cohort_of(validation))
    group, point = summary.evidence_for(site)
    context = {
        "validation": validation,
        "site": site,
        "group": group,
        "point": point,
        "cautions": list(summary.cautions()),
        "form": form,
    }
    return render(request, "validations/accept.html", _of_model(validation.predictor) | context)


@require_POST
def withdraw(request: HttpRequest, acceptance_id: int) -> HttpResponse:
    accepted = get_object_or_404(AcceptedSite.objects.visible_to(request.user, MANAGE), pk=acceptance_id)
    revoke_acceptance(accepted=accepted, actor=signed_in(request))
    messages.success(request, _("%(site)s is no longer accepted for this model.") % {"site": accepted.site})
    return _to_model(accepted.predictor_id, view="cohorts")


def _led(request: HttpRequest, validation_id: int) -> Validation:
    return get_object_or_404(Validation.objects.visible_to(request.user, MANAGE), pk=validation_id)


def _of_model(predictor: Predictor) -> dict[str, Any]:
    return {"project": predictor.project, "tab": "models", "predictor": predictor}


def _to_model(predictor_id: int, **query: str) -> HttpResponse:
    return redirect(reverse("experiment", args=[predictor_id], query=query))
