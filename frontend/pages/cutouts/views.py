"""Every cutout of a project, by label."""

from dataclasses import dataclass

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.models import Label, Region, RegionKind
from annotations.models.regions import Regions
from annotations.services.records.sightings import record_sightings
from annotations.services.regions.relabelling import relabel
from frontend.pages.abilities import abilities
from frontend.pages.cutouts.forms import RelabelForm
from frontend.pages.form_renderer import refusals_as_messages
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import DRAW, SEE_CASES
from oralsite.refusal import Refusal

PAGE_SIZE = 96


@dataclass(frozen=True)
class Group:
    """The cutouts of one label. Those without one are grouped by the reference that they inherit."""

    count: int
    label: Label | None = None
    reference: str = ""

    @property
    def query(self) -> str:
        return urlencode({"label": self.label.pk} if self.label else {"reference": self.reference})

    @property
    def members(self) -> Q:
        return Q(label=self.label) if self.label else Q(label=None, image__case__reference=self.reference)

    def is_named_in(self, query: QueryDict) -> bool:
        if self.label:
            return query.get("label") == str(self.label.pk)
        return query.get("reference") == self.reference


def gallery(request: HttpRequest, project_id: int) -> HttpResponse:
    roles = DRAW if request.method == "POST" else SEE_CASES
    project = get_object_or_404(Project.objects.visible_to(request.user, roles), pk=project_id)
    regions = Region.objects.visible_to(request.user, roles)
    cutouts = regions.filter(image__project=project, kind=RegionKind.CUTOUT)
    if request.method == "POST":
        with refusals_as_messages(request):
            messages.success(request, _relabel_ticked(request, project, cutouts))
        return redirect(request.get_full_path())

    groups = _groups(project, cutouts.present())
    shown = next((group for group in groups if group.is_named_in(request.GET)), [*groups, Group(0)][0])
    listed = cutouts.present().filter(shown.members).select_related("label", "image__case")
    page = Paginator(listed.order_by("image", "created_at", "id"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    record_sightings(request.user, [cutout.image.case for cutout in page])
    context = {
        "project": project,
        "tab": "images",
        "can": abilities(signed_in(request), project),
        "groups": groups,
        "shown": shown,
        "page": page,
        "labels": project.labels.filter(retired=False),
    }
    return render(request, "cutouts/gallery.html", context)


def _groups(project: Project, cutouts: Regions) -> list[Group]:
    by_label = dict(cutouts.values_list("label").annotate(Count("pk")))
    inherited = dict(cutouts.filter(label=None).values_list("image__case__reference").annotate(Count("pk")))
    return [
        *(Group(by_label[label.pk], label) for label in project.labels.all() if label.pk in by_label),
        *(Group(inherited[grade], reference=grade) for grade in (*project.scale, "") if grade in inherited),
    ]


def _relabel_ticked(request: HttpRequest, project: Project, cutouts: Regions) -> str:
    form = RelabelForm(request.POST, project)
    if not form.is_valid():
        raise Refusal(_("Tick some cutouts, and choose a label for them."))
    versions = form.cleaned_data["id"]
    ticked = cutouts.filter(pk__in=versions).select_related("image", "label")
    seen = {cutout: versions[cutout.pk] for cutout in ticked}
    relabel(seen=seen, label=form.cleaned_data["label"], author=signed_in(request))
    done = ngettext("%(count)d cutout relabelled.", "%(count)d cutouts relabelled.", len(seen))
    return done % {"count": len(seen)}
