"""The queue of proposals, each shown in the workspace without its diagnosis."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie

from annotations.geometry.repair import to_geojson
from annotations.models import RegionKind
from annotations.services.records.viewer_source import viewer_source
from classifier.models import Proposal, ProposalState
from classifier.services.outlining.checking import following, queue_of, shapes_to_add
from frontend.pages.abilities import abilities
from frontend.pages.workspace.views import workspace_context
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, User


def queue(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user), pk=project_id)
    if not abilities(user, project).draw:
        raise Http404
    if first := queue_of(user, project).first():
        return redirect("proposal", first.pk)
    messages.success(request, _("No proposal is left for you to check."))
    last = Proposal.objects.filter(checked_by=user, image__project=project).order_by("checked_at").last()
    return redirect(_way_back(user, project, last))


@ensure_csrf_cookie
def check(request: HttpRequest, proposal_id: int) -> HttpResponse:
    user = signed_in(request)
    proposal = get_object_or_404(
        Proposal.objects.visible_to(user).select_related("image__project"), pk=proposal_id
    )
    project = proposal.image.project
    if proposal.state == ProposalState.REPLACED:
        return redirect("proposals", project.pk)
    mine = queue_of(user, project)
    after = following(proposal, mine)
    overtaken = not Proposal.objects.filter(pk=proposal.pk).current().exists()
    undecided = proposal.state in (ProposalState.WAITING, ProposalState.REJECTED) and not overtaken
    shapes = shapes_to_add(proposal) if undecided else []
    decided = Proposal.objects.visible_to(user).filter(image__project=project, checked_by=user)
    earlier = decided.filter(checked_at__lt=proposal.checked_at) if proposal.checked_at else decided
    context = {
        "proposal": proposal,
        "overtaken": overtaken,
        "left": mine.count(),
        "after": after,
        "before": earlier.order_by("checked_at").last(),
        "onward": reverse("proposal", args=[after.pk]) if after else reverse("proposals", args=[project.pk]),
        "back": (_way_back(user, project, proposal), _("Leave the queue")),
        "image_name": _("Proposal %(number)d") % {"number": proposal.pk},
        "preload": after and viewer_source(after.image),
        "polygons": sum(one.kind == RegionKind.POLYGON for one in shapes),
        "cutouts": sum(one.kind == RegionKind.CUTOUT for one in shapes),
        "proposed": {
            "shapes": [
                {"label": one.label and one.label.pk, "geometry": to_geojson(one.outline)} for one in shapes
            ],
            "borders": proposal.borders if undecided else [],
        },
    }
    return render(request, "outliners/check.html", workspace_context(user, proposal.image) | context)


def _way_back(user: User, project: Project, proposal: Proposal | None) -> str:
    if not abilities(user, project).see_results:
        return reverse("queue", args=[project.pk])
    if proposal is None:
        return reverse("outliners", args=[project.pk])
    return reverse("outliner", args=[proposal.outliner.rounds[0].pk])
