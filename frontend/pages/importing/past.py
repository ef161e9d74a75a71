"""The page of an earlier import: what it changed, and undoing it."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.models import Import
from annotations.services.importing.past_changes import added_by, changes_by, line_of, record_references_seen
from annotations.services.importing.undo import plan_undo, start_undo
from frontend.pages.form_renderer import refusals_as_messages
from frontend.pages.importing.diff import MOST_LISTED, ShownLine, field_label, grouped, own_fields
from oralsite.jobs.models import Job
from oralsite.projects.access import signed_in


def past_import(request: HttpRequest, import_id: int) -> HttpResponse:
    source, user = _import(request, import_id), signed_in(request)
    page = Paginator(changes_by(source, user), MOST_LISTED).get_page(request.GET.get("page"))
    own = own_fields(source.project)
    lines = [(ShownLine(line_of(change), own), change.undone) for change in page]
    record_references_seen(user, [shown.line for shown, _undone in lines])
    context = {
        "page": page,
        "lines": lines,
        "added": added_by(source, user),
        "job": Job.objects.visible_to(user).filter(undone_import=source).first(),
    }
    return render(request, "importing/past.html", _context(source) | context)


def undo(request: HttpRequest, import_id: int) -> HttpResponse:
    source, user = _import(request, import_id), signed_in(request)
    if request.method == "POST":
        with refusals_as_messages(request):
            start_undo(source=source, actor=user)
        return redirect("import", source.pk)
    reversal, own = plan_undo(source), own_fields(source.project)
    record_references_seen(user, changes := reversal.changes)
    context = {
        "reversal": reversal,
        "removes": any(reversal.removed.values()),
        "groups": grouped(changes, own),
        "staying": [
            (one, one.field and field_label(one.field, own)) for one in reversal.staying[:MOST_LISTED]
        ],
    }
    return render(request, "importing/undo.html", _context(source) | context)


def _import(request: HttpRequest, import_id: int) -> Import:
    return get_object_or_404(Import.objects.visible_to(request.user).exclude(at=None), pk=import_id)


def _context(source: Import) -> dict[str, object]:
    return {"project": source.project, "tab": "images", "source": source}
