"""One patient, and one case."""

from typing import Any

from django.db.models import OuterRef, Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.models import Case, Image, Patient, Region, Sighting
from annotations.services.records.facts import defined_facts
from annotations.services.records.sightings import record_sightings
from frontend.pages.abilities import abilities
from frontend.pages.records.lists import count_of
from frontend.pages.records.own_fields import fact_rows
from oralsite.projects import audit
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project


def image_cards(request: HttpRequest) -> QuerySet[Image]:
    regions = Region.objects.present().filter(image=OuterRef("pk"))
    return Image.objects.visible_to(request.user).annotate(region_count=count_of(regions))


def cases_tab(request: HttpRequest, project: Project) -> dict[str, Any]:
    return {"project": project, "tab": "cases", "can": abilities(signed_in(request), project)}


def patient(request: HttpRequest, patient_id: int) -> HttpResponse:
    shown = get_object_or_404(Patient.objects.visible_to(request.user), pk=patient_id)
    cases = shown.cases.order_by("code").prefetch_related(Prefetch("images", image_cards(request)))
    context = {**cases_tab(request, shown.project), "patient": shown, "cases": cases}
    context["patient_rows"] = list(fact_rows(shown, defined_facts(shown.project)))
    record_sightings(request.user, cases)
    audit.record("patient.viewed", project=shown.project, actor=signed_in(request), target=shown)
    return render(request, "records/patient.html", context)


def case(request: HttpRequest, case_id: int) -> HttpResponse:
    shown = get_object_or_404(Case.objects.visible_to(request.user), pk=case_id)
    record_sightings(request.user, [shown])
    audit.record("case.viewed", project=shown.project, actor=signed_in(request), target=shown)
    defined = defined_facts(shown.project)
    context = {
        **cases_tab(request, shown.project),
        "case": shown,
        "patient": shown.patient,
        "case_rows": list(fact_rows(shown, defined)),
        "patient_rows": list(fact_rows(shown.patient, defined)),
        "images": image_cards(request).filter(case=shown),
        "history": shown.reference_revisions.select_related("author").order_by("-version"),
        "sightings": Sighting.objects.visible_to(request.user)
        .filter(case=shown)
        .select_related("user")
        .order_by("at"),
    }
    return render(request, "records/case.html", context)
