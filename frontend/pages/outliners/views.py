"""The list of outliners, and one outliner's page."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.models import ImageKind, Label, Region, RegionKind
from annotations.models.regions import RegionOrigin
from annotations.services.records.sightings import record_sightings
from classifier.access import whole_projects
from classifier.models import Outliner, ProposalState
from classifier.services.outlining import bulk, descriptions
from classifier.services.outlining.checking import queue_of
from classifier.services.outlining.deletion import delete_outliner
from classifier.services.outlining.label_meanings import are_neutral
from classifier.services.outlining.proposing import in_need, jobs_of, refused_in
from classifier.services.outlining.results import results_of
from frontend.pages.abilities import abilities
from frontend.pages.form_renderer import refusals_as_messages
from frontend.pages.outliners import pictures
from frontend.reporting.charts.teaching import teaching_curve
from oralsite.jobs.models import Job
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, User
from oralsite.projects.roles import MANAGE, SEE_RESULTS

EXAMPLES, PAGE_SIZE = 3, 24


def outliners(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(whole_projects(user, SEE_RESULTS), pk=project_id)
    newest = Outliner.objects.visible_to(user).filter(project=project).newest().select_related("job")
    polygons = Region.objects.present().filter(image__project=project, kind=RegionKind.POLYGON)
    outlined = polygons.exclude(label=None).values("image").order_by().distinct()
    images = project.images.filter(case__exclusion_reason="")
    context = {
        "rows": [(one, results_of(one), bulk.proposals_of(one).waiting().count()) for one in newest],
        "outlined": outlined.count(),
        "undrawn": images.exclude(pk__in=outlined).first(),
        "lacks_tissues": images.filter(kind=ImageKind.HISTOLOGY).exists()
        and not any(are_neutral([one]) for one in Label.objects.filter(project=project, retired=False)),
    }
    return render(request, "outliners/list.html", _context(user, project) | context)


def outliner(request: HttpRequest, outliner_id: int) -> HttpResponse:
    user = signed_in(request)
    shown = get_object_or_404(Outliner.objects.visible_to(user), pk=outliner_id)
    jobs, proposals = jobs_of(shown), bulk.proposals_of(shown)
    active = shown.job if shown.job and shown.job.is_active else jobs.active().first()
    wanted = request.GET.get("open", "")
    if not active and wanted.isdecimal() and len(wanted) < 19:
        for proposal in queue_of(user, shown.project).filter(outliner=shown, image=int(wanted))[:1]:
            return redirect("proposal", proposal.pk)

    last, counts = jobs.last(), dict(proposals.order_by().values_list("state").annotate(Count("pk")))
    refused = refused_in(last) if last else []
    record_sightings(user, [image.case for image, _why in refused])  # names often hold the diagnosis
    state = request.GET.get("state", "")
    listed = proposals.filter(state=state) if state in ProposalState.values else proposals
    listed = listed.select_related("image").prefetch_related("outliner", "mucosa_label")
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    rounds = list(shown.rounds)
    context = {
        "outliner": shown,
        "active": active,
        "stopped": last if last and last.status in Job.UNSUCCESSFUL else None,
        "refused": refused,
        "newest": rounds[0],
        "rounds": [(one, results_of(one)) for one in rounds if one.weights] if len(rounds) > 1 else [],
        "states": [(one, counts[one]) for one in ProposalState if one in counts],
        "state": state,
        "unseen": counts.get(ProposalState.UNSEEN),
        "acceptable": bulk.acceptable(shown).exists(),
        "needing": in_need(shown, shown.project.images.all())
        .exclude(pk__in=proposals.waiting().values("image"))
        .count(),
        "new_lessons": proposals.filter(
            state__in=[ProposalState.ACCEPTED, ProposalState.CORRECTED], checked_at__gt=rounds[0].created_at
        ).count(),
        "page": page,
        "cards": [(one, pictures.of_proposal(one)) for one in page],
    }
    return render(
        request, "outliners/outliner.html", _context(user, shown.project) | context | _results(shown)
    )


@require_POST
def delete(request: HttpRequest, outliner_id: int) -> HttpResponse:
    chosen = get_object_or_404(Outliner.objects.visible_to(request.user, MANAGE), pk=outliner_id)
    with refusals_as_messages(request):
        delete_outliner(outliner=chosen, actor=signed_in(request))
        messages.success(request, _("The outliner was deleted."))
        return redirect("outliners", chosen.project_id)
    return redirect("outliner", outliner_id)


def _context(user: User, project: Project) -> dict[str, Any]:
    can, to_check = abilities(user, project), queue_of(user, project).count()
    return {"project": project, "tab": "images", "can": can, "to_check": to_check}


def _results(outliner: Outliner) -> dict[str, Any]:
    if not outliner.weights:
        return {}
    results = results_of(outliner)
    shown = min(EXAMPLES, len(results.ranked) // 2)
    ends = {_("Best"): results.ranked[:shown], _("Worst"): results.ranked[::-1][:shown]}
    origins = dict(outliner.taught_images.order_by().values_list("origin").annotate(Count("pk")))
    return {
        "results": results,
        "origins": [(one, origins[one]) for one in RegionOrigin if one in origins],
        "examples": [
            (title, [(row, pictures.of_taught(row, outliner)) for row in rows])
            for title, rows in ends.items()
            if rows
        ],
        "charts": {"curve": teaching_curve(results.curve)} if len(results.curve) > 1 else {},
        "background": descriptions.background_in_words(outliner),
        "scale": descriptions.scale_in_words(outliner),
        "leak": descriptions.leak_in_words(outliner),
    }
