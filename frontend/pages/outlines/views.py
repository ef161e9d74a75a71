from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from annotations.models import Batch, Label, OutlineImport
from annotations.services.outlines import outline_jobs
from annotations.services.outlines.importer import changes_of
from annotations.services.outlines.report import OutlineRemark
from frontend.pages.outlines.changes import ChangesForm
from frontend.pages.outlines.forms import MappingForm
from frontend.pages.outlines.past_imports import undo_context
from oralsite.jobs.models import Job
from oralsite.projects.access import signed_in
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class RemarkRow:
    """All the shapes of one image that share a reason."""

    finding: OutlineRemark
    shapes: list[int]


def batch(request: HttpRequest, batch_id: int) -> HttpResponse:
    user = signed_in(request)
    batch = get_object_or_404(Batch.objects.visible_to(user), pk=batch_id)
    job = (Job.objects.visible_to(user) & outline_jobs.jobs_of(batch)).last()
    context: dict[str, Any] = {"project": batch.project, "tab": "images", "job": job}
    if job and job.status not in Job.UNSUCCESSFUL:
        source = OutlineImport.objects.visible_to(user).filter(batch=batch).first()
        context |= undo_context(source, user) if source and not job.is_active else {}
        return render(request, "outlines/report.html", context | {"sections": _sections(job.result)})
    if not outline_jobs.is_ready(batch):
        return redirect("batch", batch.pk)
    try:
        plan = outline_jobs.plan_of(batch, user)
    except Refusal as refusal:
        return render(request, "outlines/mapping.html", context | {"refusal": refusal})
    labels = list(Label.objects.visible_to(user).filter(project=batch.project, retired=False))
    form = MappingForm(plan, labels, request.POST if request.method == "POST" else None)
    if form.is_valid():
        choices = form.choices()
        chosen = outline_jobs.plan_of(batch, user, choices.images) if choices.images else plan
        form.require_images(chosen)
        if not form.errors:
            review = ChangesForm(list(changes_of(chosen, choices)), request.POST)
            if review.changes and not review.is_valid():
                return render(request, "outlines/changes.html", context | {"form": form, "review": review})
            choices = replace(choices, decisions=review.decisions())
            outline_jobs.start_outline_import(batch=batch, choices=choices, actor=user)
            return redirect("outlines-batch", batch.pk)
    return render(request, "outlines/mapping.html", context | {"form": form, "shapes": plan.classes.total()})


def _sections(result: dict[str, Any] | None) -> list[tuple[str, list[RemarkRow]]]:
    titles = {"to_check": _("To check"), "skipped": _("Skipped"), "repaired": _("Repaired")}
    return [(title, _rows(result[key])) for key, title in titles.items() if result and result[key]]


def _rows(remarks: list[dict[str, Any]]) -> list[RemarkRow]:
    shapes = defaultdict(list)
    for finding in remarks:
        shapes[replace(OutlineRemark(**finding), shape=None)].append(finding["shape"])
    return [RemarkRow(finding, sorted(filter(None, numbers))) for finding, numbers in shapes.items()]
