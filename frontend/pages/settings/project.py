"""Renaming a project, and deleting it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from annotations.models import Export, Region
from annotations.services.exporting.exports import start_export
from frontend.pages.exports.forms import ArchiveForm
from frontend.pages.form_renderer import refusals_shown_on
from oralsite.deleting import delete_project
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import MANAGE
from oralsite.projects.services.projects import MAX_NAME_LENGTH, rename_project
from raters.models import Read


class NameForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)


class DeleteForm(forms.Form):
    typed = forms.CharField(
        label=_("To confirm, type the project's name"), widget=forms.TextInput({"autocomplete": "off"})
    )


def rename(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, MANAGE), pk=project_id)
    form = NameForm(request.POST or None, initial={"name": project.name})
    if form.is_valid():
        with refusals_shown_on(form, "name"):
            rename_project(project=project, name=form.cleaned_data["name"], actor=signed_in(request))
            messages.success(request, _("Saved."))
            return redirect("settings", project.pk)
    return render(request, "settings/rename.html", {"project": project, "tab": "settings", "form": form})


def delete(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, MANAGE), pk=project_id)
    archiving = request.POST.get("what") == "archive"
    archive_form = ArchiveForm(request.POST if archiving else None, initial={"originals": True})
    form = DeleteForm(None if archiving else request.POST or None)
    if archive_form.is_valid():
        with refusals_shown_on(archive_form):
            start_export(project=project, parts=archive_form.parts, site=None, actor=user)
            return redirect("project-delete", project.pk)
    if form.is_valid():
        with refusals_shown_on(form, "typed"):
            delete_project(project=project, typed=form.cleaned_data["typed"], actor=user)
            messages.success(request, _("The project “%(name)s” was deleted.") % {"name": project})
            return redirect("home")
    elsewhere = Project.objects.visible_to(user, MANAGE).filter(synthetic=False).exclude(pk=project.pk)
    context = {
        "project": project,
        "tab": "settings",
        "form": form,
        "archive_form": archive_form,
        "export": Export.objects.visible_to(user).filter(project=project, is_archive=True).first(),
        "last_project": user.can_create_projects and not user.is_superuser and not elsewhere.exists(),
        "counts": [
            (_("Patients"), project.patients.count()),
            (_("Images"), project.images.count()),
            (_("Regions"), Region.objects.present().filter(image__project=project).count()),
            (_("Models"), project.predictors.count()),
            (_("Studies"), project.studies.count()),
            (_("Reads"), Read.objects.filter(assignment__round__study__project=project).count()),
        ],
    }
    return render(request, "settings/delete.html", context)
