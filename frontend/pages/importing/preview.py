"""The page on which a curator checks an import before anything is written."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.models import Batch
from annotations.services.importing import batches
from annotations.services.importing.forecast import forecast
from annotations.services.importing.known_records import KnownRecords
from annotations.services.importing.plan import plan_import
from annotations.sheets.columns import likely_patients, sizes_without_unit
from frontend.pages.form_renderer import refusals_shown_on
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

    contents, known_records = batches.contents_of(batch), KnownRecords(batch.project, batch.site)
    try:
        plan = plan_import(known_records, contents.images, mapping)
        context |= {
            "forecast": forecast(plan, known_records),
            "refused": plan.refused[:MAX_LISTED],
            "refused_count": len(plan.refused),
        }
        if "import" in request.POST and not (form and form.errors):
            batches.start_import(batch=batch, actor=signed_in(request))
            return redirect("batch", batch.pk)
    except Refusal as refusal:
        context["problem"] = refusal
    context |= {
        "form": form,
        "mapping": mapping,
        "contents": contents,
        "likely_patients": likely_patients(mapping.sheet, mapping.columns).items() if mapping else [],
        "unitless": sizes_without_unit(mapping.sheet, mapping.columns) if mapping else [],
    }
    return render(request, "importing/preview.html", context)
