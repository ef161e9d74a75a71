from collections import defaultdict
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.models import Batch, ImageKind, Import
from annotations.services.importing import batches, uploads
from annotations.services.importing.stored_sheets import encodings_of
from annotations.services.outlines import outline_jobs
from frontend.pages.form_renderer import refusals_as_messages
from frontend.pages.importing.preview import preview
from oralsite.jobs.models import Job, Status
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import CURATE

PER_PAGE = 15


def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, CURATE), pk=project_id)
    outlined = list(project.jobs.filter(kind=outline_jobs.KIND).values_list("payload__batch", flat=True))
    imports = Import.objects.visible_to(request.user).filter(project=project).exclude(at=None)
    earlier = (
        Batch.objects.visible_to(request.user)
        .filter(project=project)
        .select_related("job", "survey", "site", "created_by")
        .defer("contents", "shown", "accepted")
        .annotate(files=Count("uploads"))
        .exclude(
            ~Q(pk__in=outlined)
            & Q(job=None, files=0)
            & ~Q(pk__in=imports.exclude(batch=None).values("batch"))
        )
    )
    context = {
        "project": project,
        "tab": "images",
        "outlined": outlined,
        "kinds": ImageKind.choices,
        "usual_kind": project.images.values_list("kind", flat=True).last() or ImageKind.HISTOLOGY,
        "sites": Site.objects.visible_to(request.user).filter(project=project),
        "own_site": signed_in(request).memberships.get(project=project).site,
        "page": Paginator(_with_imports(earlier, imports), PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "importing/upload.html", context)


def batch(request: HttpRequest, batch_id: int) -> HttpResponse:
    """Whichever step the batch has reached."""
    batch = _batch(request, batch_id)
    kept = batch.uploads.exists()
    context = {"project": batch.project, "tab": "images", "batch": batch, "kept": kept}
    if batch.job and batch.job.kind != "import":
        return redirect("archive-batch", batch.pk)
    if not batch.job and outline_jobs.jobs_of(batch).exists():
        return redirect("outlines-batch", batch.pk)
    job = batch.job or batch.survey
    if job and job.is_active:
        followed = Job.objects.visible_to(request.user).filter(pk=job.pk).first()
        return render(request, "importing/working.html", {**context, "job": followed})
    if batch.job and batch.job.status == Status.DONE:
        return render(request, "importing/report.html", {**context, "report": batch.job.result})
    if not kept or job is None or job.status != Status.DONE or batch.contents is None:
        return render(request, "importing/stopped.html", {**context, "job": job})
    contents = batches.contents_of(batch)
    if contents.archives:
        return redirect("archive-batch", batch.pk)
    if contents.outlines and not contents.images and not contents.sheets:
        return redirect("outlines-batch", batch.pk)
    return preview(request, batch, {**context, "encodings": encodings_of(batch)})


@require_POST
def replace_sheet(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = _batch(request, batch_id)
    with refusals_as_messages(request):
        sheet, encoding = request.FILES.get("sheet"), request.POST.get("encoding", "")
        batches.replace_sheet(batch=batch, sheet=sheet, encoding=encoding, actor=signed_in(request))
    return redirect("batch", batch.pk)


@require_POST
def try_again(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = _batch(request, batch_id)
    with refusals_as_messages(request):
        batches.try_again(batch=batch, actor=signed_in(request))
    return redirect("batch", batch.pk)


@require_POST
def discard(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = _batch(request, batch_id)
    with refusals_as_messages(request):
        uploads.abandon(batch=batch, actor=signed_in(request))
    return redirect("upload", batch.project_id)


def _with_imports(
    uploads: QuerySet[Batch], imports: QuerySet[Import]
) -> list[tuple[Batch | None, list[Import]]]:
    """Newest first. An import from the command line or an archive has no upload."""
    of_batch: dict[int | None, list[Import]] = defaultdict(list)
    for source in imports.select_related("author").order_by("pk"):
        of_batch[source.batch_id].append(source)
    rows: list[tuple[Any, Batch | None, list[Import]]] = [(one.at, None, [one]) for one in of_batch[None]]
    rows += [(batch.created_at, batch, of_batch[batch.pk]) for batch in uploads]
    return [(batch, own) for _at, batch, own in sorted(rows, key=lambda row: row[0], reverse=True)]


def _batch(request: HttpRequest, batch_id: int) -> Batch:
    # In one query, or a job that ends meanwhile would seem to have left nothing.
    visible = Batch.objects.visible_to(request.user).select_related("job", "survey")
    return get_object_or_404(visible, pk=batch_id)
