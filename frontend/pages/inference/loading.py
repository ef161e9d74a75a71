from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from classifier.access import whole_projects
from classifier.services.inference.model_files import load_model_file
from frontend.pages.form_renderer import refusals_shown_on
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE


class ModelFileForm(forms.Form):
    file = forms.FileField(label=_("Model file"), widget=forms.FileInput(attrs={"accept": ".zip"}))


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(whole_projects(request.user, MANAGE), pk=project_id)
    form = ModelFileForm(request.POST, request.FILES) if request.method == "POST" else ModelFileForm()
    if form.is_valid():
        with refusals_shown_on(form, "file"):
            loaded = load_model_file(
                project=project, source=form.cleaned_data["file"], actor=signed_in(request)
            )
            return redirect("experiment", loaded.pk)
    return render(request, "inference/load.html", {"project": project, "tab": "models", "form": form})
