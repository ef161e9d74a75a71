"""Settling disagreements. The adjudicator sees the reads without names, and neither reference nor model."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.pages.abilities import abilities
from frontend.pages.form_renderer import refusals_as_messages
from frontend.pages.studies.wizard import managed_study
from frontend.reporting.report.consensus import described
from oralsite.projects.access import signed_in
from oralsite.projects.models import User
from raters import clinical
from raters.models import Assignment, Read, Study, StudyCase
from raters.services.closing.adjudication import disputes, record_ruling
from raters.services.closing.adjudicators import (
    blinding_in,
    name_adjudicator,
    named_for,
    open_to_rulings_by,
    remove_adjudicator,
)
from raters.services.reading.queue import pictures_of

PAGE_SIZE = 50


class RulingForm(forms.Form):
    """A grade is posted as its number on the scale, and "cannot assess" as 0."""

    grade = forms.IntegerField(min_value=0)
    note = forms.CharField(required=False, max_length=2000)


@never_cache
def own_studies(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    context = {
        "studies": [_listed(study) for study in named_for(user).select_related("project")],
        "is_rater": Assignment.objects.visible_to(user).exists(),
    }
    return render(request, "studies/adjudicating.html", context)


def overview(request: HttpRequest, study_id: int) -> HttpResponse:
    user = signed_in(request)
    study = get_object_or_404(open_to_rulings_by(user), pk=study_id)
    listed, can = disputes(study), abilities(user, study.project)
    waiting = [one for one in listed if not one.ruling]
    entries = list(study.cases.scored())
    versions = list(study.consensuses.select_related("author")) if can.review else []
    context = {
        "project": study.project,
        "tab": "studies",
        "study": study,
        "can": can,
        "blinding": blinding_in(study, user),
        "page": Paginator(list(enumerate(listed, start=1)), PAGE_SIZE).get_page(request.GET.get("page")),
        "ruled": len(listed) - len(waiting),
        "open_ties": sum(one.tied for one in waiting),
        "next": waiting[0].entry.pk if waiting else None,
        "versions": [(one, list(described(one, entries))) for one in versions],
    }
    return render(request, "studies/adjudication.html", context)


def case(request: HttpRequest, study_id: int, entry_id: int) -> HttpResponse:
    user = signed_in(request)
    study = get_object_or_404(open_to_rulings_by(user), pk=study_id)
    entry, form = get_object_or_404(study.cases.scored(), pk=entry_id), RulingForm(request.POST or None)
    if form.is_valid() and form.cleaned_data["grade"] <= len(study.scale):
        grade = [None, *study.scale][form.cleaned_data["grade"]]
        record_ruling(entry=entry, grade=grade, note=form.cleaned_data["note"], actor=user)
        return redirect(_following(study, entry))
    reads = Read.objects.filter(assignment__study_case=entry, assignment__repeat=0, aided=False)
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
        "clinical": clinical.described(entry),
        "ruling": entry.rulings.last(),
        "blinding": blinding_in(study, user, entry),
        "following": _following(study, entry),
        "config": {"pictures": pictures_of(entry)},
    }
    return render(request, "studies/adjudicate.html", context)


@require_POST
def name(request: HttpRequest, study_id: int) -> HttpResponse:
    study, chosen = managed_study(request, study_id), request.POST.get("user", "")
    user = get_object_or_404(User, memberships__project=study.project, username=chosen)
    with refusals_as_messages(request):
        name_adjudicator(study=study, user=user, actor=signed_in(request))
    return redirect("study", study.pk)


@require_POST
def remove(request: HttpRequest, study_id: int, user_id: int) -> HttpResponse:
    named = get_object_or_404(managed_study(request, study_id).adjudicators, user=user_id)
    remove_adjudicator(named=named, actor=signed_in(request))
    return redirect("study", study_id)


def _listed(study: Study) -> dict[str, Any]:
    listed = disputes(study) if study.is_closed else []
    return {"study": study, "total": len(listed), "ruled": sum(bool(one.ruling) for one in listed)}


def _following(study: Study, entry: StudyCase) -> str:
    """The next without a ruling further down the list, so that one that was passed over does not return."""
    listed = disputes(study)
    at = next((place for place, one in enumerate(listed) if one.entry == entry), -1)
    if later := [one for one in listed[at + 1 :] if not one.ruling]:
        return reverse("adjudicate", args=[study.pk, later[0].entry.pk])
    return reverse("adjudication", args=[study.pk])
