"""Forming a consensus, and making it the cases' reference."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.services.records.sightings import record_sightings
from frontend.pages.form_renderer import refusals_as_messages
from frontend.pages.studies.wizard import managed_study
from oralsite.projects.access import signed_in
from oralsite.projects.roles import REVIEW
from raters.models import ConsensusMethod, Study
from raters.services.closing.adjudication import form_consensus
from raters.services.closing.adoption import adopt_consensus, preview_adoption
from raters.services.closing.consensus_basis import count_consensus


@require_POST
def form(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study.objects.visible_to(request.user, REVIEW).closed(), pk=study_id)
    weighted = request.POST.get("method") == ConsensusMethod.DAWID_SKENE
    method = ConsensusMethod.DAWID_SKENE if weighted else ConsensusMethod.MAJORITY
    form_consensus(study=study, method=method, actor=signed_in(request))
    return redirect("adjudication", study.pk)


def adopt(request: HttpRequest, study_id: int, version: int) -> HttpResponse:
    study = managed_study(request, study_id)
    chosen = get_object_or_404(study.consensuses, version=version)
    if shown := request.POST.get("fingerprint"):
        with refusals_as_messages(request):
            adopt_consensus(consensus=chosen, actor=signed_in(request), shown=shown)
            text = _("It is now the cases' reference. Earlier results keep the one they had.")
            messages.success(request, text)
            return redirect("adjudication", study.pk)
        return redirect("consensus-adopt", study.pk, version)
    with refusals_as_messages(request):
        preview, counts = preview_adoption(chosen), count_consensus(chosen, study.cases.scored())
        record_sightings(request.user, [one.case for one in preview.references])
        context = {
            "project": study.project,
            "tab": "studies",
            "study": study,
            "consensus": chosen,
            "preview": preview,
            "confirmed": len(preview.references) - len(preview.changes),
            "ungraded": counts.cases - counts.graded,
            "ruled_since": counts.ruled_since,
        }
        return render(request, "studies/adopt.html", context)
    return redirect("adjudication", study.pk)
