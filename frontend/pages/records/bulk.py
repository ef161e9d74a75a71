"""Editing the ticked rows of a list, or all that match its filters."""

from typing import Any
from urllib.parse import unquote

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.services.records.editing import edit_many
from annotations.services.records.filters import CaseFilter, ImageFilter, PatientFilter, RecordFilter
from annotations.services.tissue.quality_list import SlideFilter
from frontend.pages.records.forms import CaseFields, ImageFields, PatientFields, RecordFields
from frontend.pages.records.lists import matching
from frontend.pages.records.pages import cases_tab
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, User
from oralsite.projects.roles import CURATE

NAMES_SHOWN = 8


class BulkForm(RecordFields):
    """A blank field stays as it is in each record, so emptying one takes a tick."""

    expected = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, *, project: Project, user: User) -> None:
        super().__init__(data, project=project, user=user)
        names = [*self.names, *(name for name in self.own if name in self.fields)]
        optional = [(name, self.fields[name].label) for name in names if not self.fields[name].required]
        for name in names:
            field: Any = self.fields[name]
            field.required = False
            if isinstance(field, forms.ChoiceField):
                choices: Any = field.choices
                field.choices = [("", _("Leave as it is")), *(one for one in choices if one[0] != "")]
        self.fields["clear"] = forms.MultipleChoiceField(
            label=_("Empty these fields"),
            choices=optional,
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def clean_clear(self) -> list[str]:
        for name in self.cleaned_data["clear"]:
            if self.cleaned_data.get(name) not in ("", None):
                self.add_error(name, _("Either fill this in or tick it to be emptied."))
        return self.cleaned_data["clear"]

    def values(self) -> dict[str, Any]:
        cleared = set(map(unquote, self.cleaned_data["clear"]))
        return {n: value for n, value in super().values().items() if value not in ("", None) or n in cleared}


class BulkPatientForm(BulkForm, PatientFields):
    names = tuple(name for name in PatientFields.names if name != "pseudonym")


class BulkCaseForm(BulkForm, CaseFields):
    names = tuple(name for name in CaseFields.names if name != "code")


class BulkImageForm(BulkForm, ImageFields):
    pass


def patients(request: HttpRequest, project_id: int) -> HttpResponse:
    return _edit(request, project_id, BulkPatientForm, PatientFilter, "patients")


def cases(request: HttpRequest, project_id: int) -> HttpResponse:
    return _edit(request, project_id, BulkCaseForm, CaseFilter, "cases")


def images(request: HttpRequest, project_id: int) -> HttpResponse:
    return _edit(request, project_id, BulkImageForm, ImageFilter, "images")


def slides(request: HttpRequest, project_id: int) -> HttpResponse:
    return _edit(request, project_id, BulkImageForm, SlideFilter, "slide-quality")


def chosen_rows(
    request: HttpRequest, project: Project, visible: QuerySet[Any], filter_class: type[RecordFilter]
) -> tuple[QuerySet[Any], QueryDict]:
    """The ticked rows or all that match, and the query that leads back to their list."""
    query = request.GET.copy()
    everything, ticked = query.pop("all", None), query.pop("id", [])
    rows = matching(filter_class(query, visible.filter(project=project), request=request, project=project))
    if not everything:
        rows = rows.filter(pk__in=[int(pk) for pk in ticked if pk.isdecimal() and len(pk) < 19])
    return rows, query


def _edit(
    request: HttpRequest,
    project_id: int,
    form_class: type[BulkForm],
    filter_class: type[RecordFilter],
    origin: str,
) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, CURATE), pk=project_id)
    rows, query = chosen_rows(
        request, project, form_class.model.objects.visible_to(user, CURATE), filter_class
    )
    back = reverse(origin, args=[project.pk], query=query)
    total = rows.count()
    if not total:
        messages.warning(request, _("Tick the rows to edit first."))
        return redirect(back)
    form = form_class(request.POST or None, project=project, user=user)
    if form.is_valid():
        with form.showing_refusals():
            edit_many(rows=rows, expected=form.cleaned_data["expected"], changes=form.values(), actor=user)
            saved = ngettext("%(count)d record was saved.", "%(count)d records were saved.", total)
            messages.success(request, saved % {"count": total})
            return redirect(back)
    context = {"form": form, "total": total, "back": back, "first": rows[:NAMES_SHOWN], "origin": origin}
    return render(request, "records/bulk.html", cases_tab(request, project) | context)
