"""The list of a project's own fields and extra columns, and the page of one."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.models import FieldKind, ProjectField
from annotations.services.fields import catalogue
from annotations.services.fields.defining import add_field, change_field, holders_of
from annotations.services.fields.proposing import asks_order, propose
from annotations.services.fields.unfit import count_unfit, record_seen, unfit_values
from annotations.services.records.facts import Fact
from annotations.services.records.field_filters import UNFIT, filter_name
from annotations.services.records.validation import InvalidValues
from classifier.access import whole_projects
from frontend.pages.fields.forms import FieldForm
from frontend.pages.form_renderer import refusals_as_messages
from frontend.pages.records.pages import cases_tab
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import CURATE
from oralsite.refusal import Refusal

EXAMPLES, UNFIT_PER_PAGE = 4, 50


@dataclass(frozen=True)
class Column:
    """A field, or an extra column as it would be, with how many records hold each text."""

    fact: Fact
    cells: Counter[str]
    pk: int | None = None

    @property
    def filled(self) -> int:
        return self.cells.total()

    @property
    def recorded(self) -> int:
        return sum(count for text, count in self.cells.items() if self.fact.read(text) is not None)

    @property
    def unfit(self) -> int:
        return count_unfit(self.fact, self.cells)

    @property
    def examples(self) -> list[str]:
        return [text for text, _count in self.cells.most_common(EXAMPLES)]

    @property
    def is_hidden(self) -> bool:
        return not catalogue.may_be_shown_to_raters(self.fact)

    @property
    def asks_order(self) -> bool:
        return asks_order(self.fact, self.cells)


def fields(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(_projects(request), pk=project_id)
    of_cases, of_patients = (
        catalogue.stored_columns(rows.all()) for rows in (project.cases, project.patients)
    )
    own = [
        Column(Fact.of(one), (of_patients if one.of_patient else of_cases).get(one.name, Counter()), one.pk)
        for one in project.own_fields.order_by("retired", "pk")
    ]
    extra = [Column(fact, of_cases.get(fact.name, Counter())) for fact in catalogue.proposed_facts(project)]
    return render(request, "fields/list.html", cases_tab(request, project) | {"own": own, "extra": extra})


def new(request: HttpRequest, project_id: int) -> HttpResponse:
    project, name = get_object_or_404(_projects(request), pk=project_id), request.GET.get("column", "")
    if known := project.own_fields.filter(name=name).first():
        return redirect("field", known.pk)
    cells = catalogue.stored_cells(project.cases.all(), name) if name else Counter()
    if name and not cells:
        raise Http404
    start = propose(name, cells) if name else Fact("", "", FieldKind.NUMBER)
    return _page(request, ProjectField(project=project, name=name), start, cells)


def edit(request: HttpRequest, field_id: int) -> HttpResponse:
    field = _field(request, field_id)
    return _page(request, field, Fact.of(field), catalogue.stored_cells(holders_of(field), field.name))


@require_POST
def retire(request: HttpRequest, field_id: int) -> HttpResponse:
    field, retired = _field(request, field_id), "restore" not in request.POST
    with refusals_as_messages(request):
        change_field(field=field, values={"retired": retired}, actor=signed_in(request))
        said = _("“%(name)s” is retired. Its values stay.") if retired else _("“%(name)s” is in use again.")
        messages.success(request, said % {"name": field})
    return redirect("fields", field.project_id)


def _page(request: HttpRequest, field: ProjectField, start: Fact, cells: Counter[str]) -> HttpResponse:
    """Posted without “save”, it only shows which values would not fit."""
    holders, kind = holders_of(field), "patient" if field.of_patient else "case"
    form = FieldForm(request.POST or None, start, cells, is_stored=bool(field.pk))
    if form.is_valid() and "save" in request.POST and (saved := _saved(request, field, form)):
        messages.success(request, _("Saved."))
        has_unfit = count_unfit(Fact.of(saved), catalogue.stored_cells(holders_of(saved), saved.name))
        return redirect("field", saved.pk) if has_unfit else redirect("fields", field.project_id)
    if form.is_bound and "save" not in request.POST:
        form.errors.pop("label", None)  # it may well be typed last
    column = Column(form.fact, cells, field.pk)
    unfit = list(unfit_values(column.fact, holders)) if column.unfit and not column.asks_order else []
    page = Paginator(unfit, UNFIT_PER_PAGE).get_page(request.GET.get("page"))
    record_seen(signed_in(request), start, page)
    context: dict[str, Any] = {
        "form": form,
        "column": column,
        "saved": start,
        "page": page,
        "edit_route": f"{kind}-edit",
        "unfit_list": reverse(f"{kind}s", args=[field.project_id], query={filter_name(start): UNFIT}),
    }
    return render(request, "fields/field.html", cases_tab(request, field.project) | context)


def _saved(request: HttpRequest, field: ProjectField, form: FieldForm) -> ProjectField | None:
    try:
        if not field.pk:
            values = form.values() | {"name": field.name}
            return add_field(project=field.project, values=values, actor=signed_in(request))
        change_field(field=field, values=form.values(), actor=signed_in(request))
    except InvalidValues as invalid:
        for name, problem in invalid.problems.items():
            form.add_error(name if name in form.fields else None, problem)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
    return None if form.errors else field


def _field(request: HttpRequest, field_id: int) -> ProjectField:
    return get_object_or_404(ProjectField.objects.filter(project__in=_projects(request)), pk=field_id)


def _projects(request: HttpRequest) -> QuerySet[Project]:
    """Not for a member confined to a site: a field holds for all sites, and its page lists their values."""
    return whole_projects(request.user, CURATE)
