"""Proposing for one image, a selection or the project, and accepting in bulk."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotations.models import Image, ImageKind, Label
from annotations.services.records.filters import ImageFilter
from classifier.access import whole_projects
from classifier.models import Outliner
from classifier.services.outlining import bulk
from classifier.services.outlining.proposing import start_proposing
from frontend.pages.form_renderer import refusals_as_messages, refusals_shown_on
from frontend.pages.records.bulk import chosen_rows
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import CURATE, MANAGE


class ProposeForm(forms.Form):
    outliner = forms.ModelChoiceField(Outliner.objects.none(), label=_("Outliner"), empty_label=None)
    mucosa = forms.ModelChoiceField(
        Label.objects.none(),
        label=_("Also place a region of nearby mucosa, with the label"),
        empty_label=_("Place none"),
        help_text=_("It is chosen by colour, so someone must confirm each one: it is never accepted unseen."),
        required=False,
    )

    def __init__(self, data: Any, project: Project, chosen: str | None) -> None:
        super().__init__(data, initial={"outliner": chosen})
        fields: Any = self.fields
        self.outliners = fields["outliner"].queryset = project.outliners.taught().newest()
        fields["mucosa"].queryset = project.labels.filter(retired=False, grade__in=project.negative)
        if not any(one.kind == ImageKind.PHOTOGRAPH for one in self.outliners):
            del fields["mucosa"]


class AcceptForm(forms.Form):
    most = forms.IntegerField(
        label=_("How many, starting with the most certain"), min_value=1, max_value=2**31
    )


def propose(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(whole_projects(user, CURATE), pk=project_id)
    images, _query = chosen_rows(request, project, Image.objects.visible_to(user, CURATE), ImageFilter)
    form = ProposeForm(request.POST or None, project, request.GET.get("outliner"))
    if not form.outliners:
        return redirect("outliners", project.pk)
    if not (total := images.count()):
        messages.warning(request, _("Tick the images to propose for first."))
        return redirect("images", project.pk)
    if form.is_valid():
        with refusals_shown_on(form):
            start_proposing(images=images, **form.cleaned_data, actor=user)
            then = {"open": images.get().pk} if total == 1 else {}
            return redirect(reverse("outliner", args=[form.cleaned_data["outliner"].pk], query=then))
    context = {"project": project, "tab": "images", "form": form, "total": total}
    return render(request, "outliners/propose.html", context)


def accept_unseen(request: HttpRequest, outliner_id: int) -> HttpResponse:
    outliner = get_object_or_404(Outliner.objects.visible_to(request.user, MANAGE), pk=outliner_id)
    total = bulk.acceptable(outliner).count()
    form = AcceptForm(request.POST or None, initial={"most": total})
    if form.is_valid():
        with refusals_shown_on(form):
            bulk.start_accepting(outliner=outliner, **form.cleaned_data, actor=signed_in(request))
            return redirect("outliner", outliner.pk)
    context = {"project": outliner.project, "tab": "images", "outliner": outliner, "total": total}
    return render(request, "outliners/accept.html", context | {"form": form})


@require_POST
def take_back(request: HttpRequest, outliner_id: int) -> HttpResponse:
    outliner = get_object_or_404(Outliner.objects.visible_to(request.user, MANAGE), pk=outliner_id)
    with refusals_as_messages(request):
        bulk.start_taking_back(outliner=outliner, actor=signed_in(request))
    return redirect("outliner", outliner.pk)
