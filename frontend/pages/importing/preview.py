"""The page on which a curator checks an import before anything is written."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.models import Batch
from annotations.services.importing import batches
from annotations.services.importing.past_changes import record_references_seen
from annotations.services.importing.planning.diff import EVERYTHING, Reason
from annotations.services.importing.planning.forecast import forecast
from annotations.services.importing.planning.plan import ImportPlan
from annotations.sheets.columns import likely_patients, sizes_without_unit
from frontend.pages.downloads import attachment
from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.importing.diff import diff_as_csv, doubt_groups, grouped, own_fields
from frontend.pages.importing.forms import MappingForm
from oralsite.projects.access import signed_in
from oralsite.refusal import Refusal

MAX_LISTED = 2000


def preview(request: HttpRequest, batch: Batch, context: dict[str, Any]) -> HttpResponse:
    try:
        mapping = batches.mapping_of(batch)
    except Refusal as refusal:
        return render(request, "importing/stopped.html", {**context, "problem": refusal, "needs_sheet": True})
    form = MappingForm(mapping, request.POST if request.method == "POST" else None) if mapping else None
    if form and form.is_valid():
        with refusals_shown_on(form):
            batches.choose(batch=batch, columns=form.chosen_columns(batch), values=form.chosen_values(batch))
            mapping = batches.mapping_of(batch)
            form = MappingForm(mapping) if mapping else None
    if request.method == "POST":
        batches.accept(batch=batch, keys=request.POST.getlist("accept"))

    user = signed_in(request)
    try:
        if mapping:
            mapping.require_answers()
        plan, shown = batches.plan_of(batch, mapping), request.POST.get("shown")
        if "import" in request.POST and shown not in (None, plan.fingerprint) and batch.accepted:
            # What was accepted wholesale may now cover an edit that nobody has seen.
            batches.accept(batch=batch, keys=set(batch.accepted) - {EVERYTHING, *Reason.values})
            plan, shown = batches.plan_of(batch, mapping), ""
        record_references_seen(user, plan.lines)
        if "csv" in request.GET:
            return attachment(diff_as_csv(plan), "import-changes.csv")
        context |= _of_plan(plan)
        if "import" in request.POST and not (form and form.errors):
            batches.start_import(batch=batch, plan=plan, actor=user, shown=shown)
            return redirect("batch", batch.pk)
    except Refusal as refusal:
        context["problem"] = refusal
    context |= {
        "form": form,
        "mapping": mapping,
        "unfit": mapping.unfit if mapping else [],
        "contents": batches.contents_of(batch),
        "likely_patients": likely_patients(mapping.sheet, mapping.columns).items() if mapping else [],
        "unitless": sizes_without_unit(mapping.sheet, mapping.columns) if mapping else [],
    }
    return render(request, "importing/preview.html", context)


def _of_plan(plan: ImportPlan) -> dict[str, Any]:
    own = own_fields(plan.drafts.project)
    return {
        "forecast": forecast(plan),
        "fingerprint": plan.fingerprint,
        "groups": grouped(plan.changes, own),
        "change_count": len(plan.changes),
        "doubt_groups": doubt_groups(plan.doubts, own),
        "held_count": len(plan.doubts.held),
        "refused": plan.refused[:MAX_LISTED],
        "refused_count": len(plan.refused),
    }
