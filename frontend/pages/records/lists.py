"""The lists of cases and patients, and what the gallery shares with them."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.models import Case, Image, Patient
from annotations.services.records.duplicates import open_pairs
from annotations.services.records.filters import CaseFilter, PatientFilter, RecordFilter
from annotations.services.records.paging import RecordPaginator
from annotations.services.records.sightings import record_sightings
from annotations.services.records.similar_names import similar_names
from frontend.pages.abilities import abilities
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import SEE_CASES

PAGE_SIZE = 48


@dataclass(frozen=True)
class Chip:
    """A filter in force, and the query string without it."""

    label: str
    value: str
    without: str


def count_of(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.order_by().values(total=Func("pk", function="COUNT", output_field=IntegerField())))


def cases(request: HttpRequest, project_id: int) -> HttpResponse:
    rows = Case.objects.visible_to(request.user).prefetch_related("patient__site")
    rows = rows.annotate(image_count=count_of(Image.objects.filter(case=OuterRef("pk"))))
    context = listing(request, project_id, rows, CaseFilter)
    record_sightings(request.user, context["page"])
    return render(request, "records/cases.html", {**context, "tab": "cases"})


def patients(request: HttpRequest, project_id: int) -> HttpResponse:
    rows = Patient.objects.visible_to(request.user).prefetch_related("site")
    rows = rows.annotate(case_count=count_of(Case.objects.filter(patient=OuterRef("pk"))))
    context = listing(request, project_id, rows, PatientFilter)
    return render(request, "records/patients.html", {**context, "tab": "cases"})


def listing(
    request: HttpRequest, project_id: int, rows: QuerySet[Any], filter_class: type[RecordFilter]
) -> dict[str, Any]:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, SEE_CASES), pk=project_id)
    can = abilities(user, project)
    chosen = filter_class(request.GET, rows.filter(project=project), request=request, project=project)
    page = RecordPaginator(matching(chosen), PAGE_SIZE).get_page(request.GET.get("page"))
    filters = [field for field in chosen.form if field.name not in ("q", "sort")]
    return {
        "project": project,
        "can": can,
        "page": page,
        "total": page.paginator.count,
        "search": chosen.form,
        "filters": filters,
        "chips": [_chip(request, field) for field in filters if field.value() and not field.errors],
        "narrowed": chosen.errors or any(field.value() for field in [*filters, chosen.form["q"]]),
        "duplicates": open_pairs(project, user).count() if can.curate else 0,
        "similar_names": len(similar_names(project, user)) if can.curate else 0,
    }


def matching(chosen: RecordFilter) -> QuerySet[Any]:
    """A filter that is not understood matches nothing: dropping it would widen a bulk edit."""
    return chosen.qs if chosen.is_valid() else chosen.qs.none()


def _chip(request: HttpRequest, field: forms.BoundField) -> Chip:
    rest = request.GET.copy()
    for name in (field.name, "page"):
        rest.pop(name, None)
    labels = {str(value): label for value, label in getattr(field.field, "choices", ())}
    return Chip(str(field.label), labels.get(field.value(), field.value()), rest.urlencode())
