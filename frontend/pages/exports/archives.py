from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.models import Batch
from annotations.services.archiving import uploaded
from annotations.services.importing import uploads
from oralsite.projects.access import signed_in
from oralsite.refusal import Refusal


def archive_batch(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch.objects.visible_to(request.user), pk=batch_id)
    context = {"project": batch.project, "tab": "images"}
    if batch.job:
        if batch.job.kind != uploaded.JOB_KIND:
            return redirect("batch", batch.pk)
        return render(request, "exports/archive_report.html", {**context, "job": batch.job})
    try:
        if "discard" in request.POST:
            uploads.abandon(batch=batch, actor=signed_in(request))
            return redirect("upload", batch.project_id)
        if request.method == "POST":
            uploaded.start_archive_import(batch=batch, actor=signed_in(request))
            return redirect("archive-batch", batch.pk)
        uploaded.require_importable(batch, signed_in(request))
    except Refusal as refusal:
        return render(request, "exports/archive_confirm.html", {**context, "refusal": refusal})
    return render(request, "exports/archive_confirm.html", {**context, "upload": batch.uploads.get()})
