from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.models import Label, Region
from annotations.services.regions.drawing_setup import PRESETS, apply_preset, set_cutout_size
from annotations.services.regions.labels import LabelFacts, free_colour, free_key, save_label, set_retired
from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.settings.forms import CutoutSizeForm, LabelForm
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import MANAGE


def settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = _project(request, project_id)
    form = CutoutSizeForm(request.POST or None, initial={"size": project.cutout_size})
    if form.is_valid():
        set_cutout_size(project=project, size=form.cleaned_data["size"], actor=signed_in(request))
        messages.success(request, _("New cutouts are %(size)d px square.") % form.cleaned_data)
        return redirect("settings", project.pk)
    regions = Region.objects.visible_to(request.user).filter(image__project=project).present()
    counts = dict(regions.values_list("label").annotate(Count("pk")))
    context = {
        "project": project,
        "tab": "settings",
        "form": form,
        "labels": [(label, counts.get(label.pk, 0)) for label in project.labels.order_by("retired", "pk")],
        "presets": [(name, preset, preset.labels_for(project)) for name, preset in PRESETS.items()],
    }
    return render(request, "settings/settings.html", context)


@require_POST
def preset(request: HttpRequest, project_id: int, name: str) -> HttpResponse:
    project = _project(request, project_id)
    if name not in PRESETS:
        raise Http404
    apply_preset(project=project, preset=PRESETS[name], actor=signed_in(request))
    messages.success(request, _("The preset's labels are ready. Retire any others that you do not need."))
    return redirect("settings", project.pk)


def new_label(request: HttpRequest, project_id: int) -> HttpResponse:
    project = _project(request, project_id)
    return _label_page(request, Label(project=project, colour=free_colour(project), key=free_key(project)))


def edit_label(request: HttpRequest, label_id: int) -> HttpResponse:
    return _label_page(request, _label(request, label_id))


@require_POST
def retire(request: HttpRequest, label_id: int, retired: bool) -> HttpResponse:
    label = _label(request, label_id)
    set_retired(label=label, retired=retired, actor=signed_in(request))
    return redirect("settings", label.project_id)


def _label_page(request: HttpRequest, label: Label) -> HttpResponse:
    form, title = LabelForm(request.POST or None, label), label.name or _("New label")
    if form.is_valid():
        with refusals_shown_on(form, "name"):
            save_label(label=label, facts=LabelFacts(**form.cleaned_data), actor=signed_in(request))
            return redirect("settings", label.project_id)
    context = {"project": label.project, "tab": "settings", "form": form, "title": title}
    return render(request, "settings/label.html", context)


def _project(request: HttpRequest, project_id: int) -> Project:
    return get_object_or_404(Project.objects.visible_to(request.user, MANAGE), pk=project_id)


def _label(request: HttpRequest, label_id: int) -> Label:
    return get_object_or_404(Label.objects.visible_to(request.user, MANAGE), pk=label_id)
