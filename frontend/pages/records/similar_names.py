"""Stored records whose names differ only in letter case or spacing, and the ways out."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from annotations.services.records.sightings import record_sightings
from annotations.services.records.similar_names import merge_similar, similar_names
from frontend.pages.form_renderer import refusals_as_messages
from frontend.pages.records.pages import cases_tab
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import CURATE

PAGE_SIZE = 30


class MergeForm(forms.Form):
    kind = forms.RegexField("^(patient|case)$")
    kept = forms.IntegerField()
    other = forms.IntegerField()


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, CURATE), pk=project_id)
    form = MergeForm(request.POST or None)
    if form.is_valid():
        with refusals_as_messages(request):
            merge_similar(project=project, actor=user, **form.cleaned_data)
            messages.success(request, _("The two are now one. Earlier results do not change."))
        return redirect("similar-names", project.pk)
    shown = Paginator(similar_names(project, user), PAGE_SIZE).get_page(request.GET.get("page"))
    record_sightings(user, [case for group in shown if group.kind == "case" for case in group.records])
    return render(request, "records/similar_names.html", cases_tab(request, project) | {"page": shown})
