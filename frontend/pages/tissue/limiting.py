"""Limiting the ticked slides, or all that match the list's filters, to their drawn regions."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.models import Label
from annotations.services.records.sightings import record_sightings
from annotations.services.tissue.limiting import (
    LIMIT_MANY,
    start_lifting,
    start_limiting,
    with_limit,
    with_regions,
)
from annotations.services.tissue.quality_list import SlideFilter, visible_slides
from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.records.bulk import chosen_rows
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project


class LimitForm(forms.Form):
    labels = forms.ModelMultipleChoiceField(
        Label.objects.none(),
        label=gettext_lazy("Labels"),
        help_text=gettext_lazy("With none ticked, all regions count."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        field: Any = self.fields["labels"]
        field.queryset = project.labels.all()


def limit(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, LIMIT_MANY), pk=project_id)
    slides, query = chosen_rows(request, project, visible_slides(user, LIMIT_MANY), SlideFilter)
    back = reverse("slide-quality", args=[project.pk], query=query)
    if not (total := slides.count()):
        messages.warning(request, _("Tick the slides to limit first."))
        return redirect(back)
    if query.get("reference"):
        record_sightings(user, project.cases.filter(images__in=slides))  # also past the list's first page
    form = LimitForm(request.POST if request.method == "POST" else None, project)
    if form.is_valid():
        with refusals_shown_on(form):
            if "lift" in request.POST:
                start_lifting(project=project, slides=slides, actor=user)
            else:
                labels = [label.name for label in form.cleaned_data["labels"]]
                start_limiting(project=project, slides=slides, labels=labels, actor=user)
            return redirect(back)
    counts = {"outlined": with_regions(project, slides, []).count(), "limited": with_limit(slides).count()}
    context = {"project": project, "tab": "images", "form": form, "back": back, "total": total}
    return render(request, "tissue/limit.html", context | counts)
