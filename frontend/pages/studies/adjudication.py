"""Settling disagreements. The adjudicator sees the reads without names, and neither reference nor model."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from frontend.pages.abilities import abilities
from frontend.pages.form_renderer import refusals_as_messages
from frontend.pages.studies.wizard import managed_study
from oralsite.projects.access import signed_in
from oralsite.projects.roles import REVIEW
from raters import clinical
from raters.models import ConsensusMethod, Read, Study
from raters.services.closing.adjudication import (
    adopt_consensus,
    disputed,
    form_consensus,
    latest_rulings,
    record_ruling,
)
from raters.services.reading.queue import pictures_of

PAGE_SIZE = 50


class RulingForm(forms.Form):
    """A grade is posted as its number on the scale, and "cannot assess" as 0."""

    grade = forms.IntegerField(min_value=0)
    note = forms.CharField(required=False, max_length=2000)


def _closed(request: HttpRequest, study_id: int) -> Study:
    return get_object_or_404(Study.objects.visible_to(request.user, REVIEW).closed(), pk=study_id)


def overview(request: HttpRequest, study_id: int) -> HttpResponse:
    study = _closed(request, study_id)
    entries, rulings = disputed(study), latest_rulings(study)
    listed = [(number, entry.pk, rulings.get(entry.pk)) for number, entry in enumerate(entries, start=1)]
    versions = study.consensuses.select_related("author").annotate(
        graded=Count("grades"), adjudicated=Count("grades", Q(grades__adjudicated=True))
    )
    context = {
        "project": study.project,
        "tab": "studies",
        "study": study,
        "can": abilities(signed_in(request), study.project),
        "page": Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        "ruled": sum(entry.pk in rulings for entry in entries),
        "next": next((entry.pk for entry in entries if entry.pk not in rulings), None),
        "versions": versions.order_by("-version"),
        "total": study.cases.scored().count(),
    }
    return render(request, "studies/adjudication.html", context)


def case(request: HttpRequest, study_id: int, entry_id: int) -> HttpResponse:
    study = _closed(request, study_id)
    entry, form = get_object_or_404(study.cases.scored(), pk=entry_id), RulingForm(request.POST or None)
    if form.is_valid() and form.cleaned_data["grade"] <= len(study.scale):
        grade = [None, *study.scale][form.cleaned_data["grade"]]
        record_ruling(entry=entry, grade=grade, note=form.cleaned_data["note"], actor=signed_in(request))
        rulings = latest_rulings(study)
        following = next((one for one in disputed(study) if one.pk not in rulings), None)
        return (
            redirect("adjudicate", study.pk, following.pk)
            if following
            else redirect("adjudication", study.pk)
        )
    reads = Read.objects.visible_to(request.user).filter(
        assignment__study_case=entry, assignment__repeat=0, aided=False
    )
    first = {
        read.assignment.rater_id: read
        for read in reads.select_related("assignment").order_by("-assignment__round__number")
    }
    # Sorted by what they say, so that a read's place does not name its rater.
    ordered = sorted(
        first.values(),
        key=lambda one: ([*study.scale, ""].index(one.grade), one.confidence or 0, one.comment),
    )
    context = {
        "project": {"synthetic": study.project.synthetic},
        "study": study,
        "reads": [
            (read.grade, read.get_confidence_display(), read.ticked(study.checklist), read.comment)
            for read in ordered
        ],
        "clinical": clinical.described(entry.clinical),
        "ruling": entry.rulings.last(),
        "config": {"pictures": pictures_of(entry)},
    }
    return render(request, "studies/adjudicate.html", context)


@require_POST
def consensus(request: HttpRequest, study_id: int) -> HttpResponse:
    study, weighted = _closed(request, study_id), request.POST.get("method") == ConsensusMethod.DAWID_SKENE
    method = ConsensusMethod.DAWID_SKENE if weighted else ConsensusMethod.MAJORITY
    form_consensus(study=study, method=method, actor=signed_in(request))
    return redirect("adjudication", study.pk)


@require_POST
def adopt(request: HttpRequest, study_id: int, version: int) -> HttpResponse:
    chosen = get_object_or_404(managed_study(request, study_id).consensuses, version=version)
    with refusals_as_messages(request):
        adopt_consensus(consensus=chosen, actor=signed_in(request))
        messages.success(request, _("It is now the cases' reference. Earlier results keep the one they had."))
    return redirect("adjudication", study_id)
