"""Adding, correcting and removing one record. Each view starts from what the user may curate."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.models import Case, Image, Patient, Record, Region
from annotations.services.records import editing
from annotations.services.records.erasure import erase_patient
from annotations.services.records.frozen import is_frozen, why_unmovable
from annotations.services.records.sightings import record_sightings
from frontend.pages.form_renderer import refusals_as_messages, refusals_shown_on
from frontend.pages.records import forms
from frontend.pages.records.pages import cases_tab
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import CURATE
from oralsite.refusal import Refusal


def new_patient(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, CURATE), pk=project_id)
    form = forms.PatientFields(request.POST or None, project=project, user=user)
    if not form.sites.exists():
        messages.info(request, _("Every patient belongs to a site. Add the first site here."))
        return redirect("sites", project.pk)
    if form.is_valid():
        with form.showing_refusals("pseudonym"):
            return redirect(
                "patient", editing.add_patient(project=project, values=form.values(), actor=user).pk
            )
    context = {"form": form, "title": _("New patient"), "back": reverse("patients", args=[project.pk])}
    return render(request, "records/form.html", cases_tab(request, project) | context)


def new_case(request: HttpRequest, patient_id: int) -> HttpResponse:
    user = signed_in(request)
    patient = get_object_or_404(Patient.objects.visible_to(user, CURATE), pk=patient_id)
    form = forms.CaseFields(request.POST or None, project=patient.project, user=user)
    if form.is_valid():
        with form.showing_refusals("code"):
            return redirect("case", editing.add_case(patient=patient, values=form.values(), actor=user).pk)
    title = _("New case of %(patient)s") % {"patient": patient}
    context = {"form": form, "title": title, "back": reverse("patient", args=[patient.pk])}
    return render(request, "records/form.html", cases_tab(request, patient.project) | context)


def edit_patient(request: HttpRequest, patient_id: int) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user, CURATE), pk=patient_id)
    return _edit(request, patient, forms.PatientForm, reverse("patient", args=[patient.pk]))


def edit_case(request: HttpRequest, case_id: int) -> HttpResponse:
    case = get_object_or_404(Case.objects.visible_to(request.user, CURATE), pk=case_id)
    record_sightings(request.user, [case])
    return _edit(request, case, forms.CaseForm, reverse("case", args=[case.pk]))


def edit_image(request: HttpRequest, image_id: int) -> HttpResponse:
    image = get_object_or_404(Image.objects.visible_to(request.user, CURATE), pk=image_id)
    back = reverse("case", args=[image.case_id])
    return _edit(request, image, forms.ImageForm, back, "records/image_form.html")


def _edit(
    request: HttpRequest,
    record: Record,
    form_class: type[forms.EditForm],
    back: str,
    template: str = "records/form.html",
) -> HttpResponse:
    user = signed_in(request)
    form = form_class(request.POST or None, project=record.project, user=user)
    form.open(record)
    if form.is_valid():
        with form.showing_refusals(form.names[0]):
            try:
                editing.edit_record(
                    record=record, seen=form.cleaned_data["seen"], wanted=form.values(), actor=user
                )
            except editing.Clash as clash:
                form.show(clash)
            else:
                messages.success(request, _("Saved."))
                return redirect(back)
    context = {
        "form": form,
        "record": record,
        "title": _("Edit %(name)s") % {"name": record},
        "back": back,
        "frozen": isinstance(record, Image) and is_frozen(record),
    }
    return render(request, template, cases_tab(request, record.project) | context)


def move_image(request: HttpRequest, image_id: int) -> HttpResponse:
    user = signed_in(request)
    image = get_object_or_404(Image.objects.visible_to(user, CURATE), pk=image_id)
    form = forms.MoveForm(request.POST or None, image=image, user=user)
    if form.is_valid():
        seen, wanted = ({"case_id": form.cleaned_data[name]} for name in ("seen", "case_id"))
        try:
            editing.edit_record(record=image, seen=seen, wanted=wanted, actor=user)
        except editing.Clash as clash:
            messages.warning(request, str(clash))
            return redirect("image-move", image.pk)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect("case", image.case_id)
        messages.success(request, _("The image was moved to this case."))
        return redirect("case", wanted["case_id"])
    context = {
        "form": form,
        "title": _("Move %(name)s") % {"name": image},
        "lead": why_unmovable(image)
        or _("It is in case %(case)s. Its regions move with it.") % {"case": image.case},
        "back": reverse("case", args=[image.case_id]),
    }
    return render(request, "records/form.html", cases_tab(request, image.project) | context)


@require_POST
def remove(request: HttpRequest, image_id: int) -> HttpResponse:
    image = get_object_or_404(Image.objects.visible_to(request.user, CURATE), pk=image_id)
    with refusals_as_messages(request):
        editing.remove_image(image=image, actor=signed_in(request))
        messages.success(request, _("The image was removed."))
    return redirect("case", image.case_id)


def erase(request: HttpRequest, patient_id: int) -> HttpResponse:
    user = signed_in(request)
    patient = get_object_or_404(Patient.objects.visible_to(user, CURATE), pk=patient_id)
    form = forms.EraseForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form, "typed"):
            erase_patient(patient=patient, typed=form.cleaned_data["typed"], actor=user)
            messages.success(request, _("The patient was erased."))
            return redirect("patients", patient.project_id)
    context = {
        "form": form,
        "patient": patient,
        "cases": patient.cases.count(),
        "images": Image.objects.filter(case__patient=patient).count(),
        "regions": Region.objects.present().filter(image__case__patient=patient).count(),
    }
    return render(request, "records/erase.html", cases_tab(request, patient.project) | context)
