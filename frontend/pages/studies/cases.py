"""A study's cases for its lead, with the case behind an alias; and the answers that came too late."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.studies.wizard import managed_study
from oralsite.projects.access import signed_in
from raters.models import LateAnswer, Study, StudyCase
from raters.services.closing.visibility import record_results_seen
from raters.services.design.amendments import exclude_case
from raters.services.reading.aliases import log_cases_listed, look_up_alias
from raters.services.reading.late_answers import late_answers_of
from raters.services.reading.setting_aside import still_set_aside

PAGE_SIZE = 50


class ExclusionForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"), max_length=200, help_text=_("Name no patient: it goes into the report.")
    )


@never_cache
def cases(request: HttpRequest, study_id: int) -> HttpResponse:
    study, user = managed_study(request, study_id), signed_in(request)
    if study.is_draft:
        return redirect("study", study.pk)
    typed = request.GET.get("alias", "").strip()
    context: dict[str, Any] = {
        "project": study.project,
        "tab": "studies",
        "study": study,
        "typed": typed,
        "reads_here": study.is_open and study.raters.reading().filter(user=user).exists(),
    }
    if typed:
        context["found"] = found = look_up_alias(study=study, typed=typed, actor=user)
        context["rows"] = _rows(study, list({one.study_case: None for one in found}))
    # A lead who reads is marked for each case that they see, so they are asked first.
    elif not context["reads_here"] or "page" in request.GET:
        failed = Exists(still_set_aside(study).filter(study_case=OuterRef("pk")))
        entries = study.cases.select_related("case__patient", "site", "image").order_by(failed.desc(), "pk")
        context["page"] = page = Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page"))
        log_cases_listed(study=study, entries=list(page), actor=user)
        context["rows"] = _rows(study, list(page))
    return render(request, "studies/cases.html", context)


def exclude(request: HttpRequest, study_id: int, entry_id: int) -> HttpResponse:
    study, form = managed_study(request, study_id), ExclusionForm(request.POST or None)
    entry = get_object_or_404(study.cases.filter(practice=False), pk=entry_id)
    if form.is_valid():
        with refusals_shown_on(form):
            exclude_case(entry=entry, reason=form.cleaned_data["reason"], actor=signed_in(request))
            messages.success(request, _("The case is excluded. Its reads are kept."))
            return redirect("study-cases", study.pk)
    context = {"project": study.project, "tab": "studies", "study": study, "entry": entry, "form": form}
    return render(request, "studies/exclude.html", context)


def late_answers(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study.objects.visible_to(request.user).closed(), pk=study_id)
    late = LateAnswer.objects.visible_to(request.user).filter(pk__in=late_answers_of(study))
    related = (f"assignment__{name}" for name in ("rater__user", "round", "study_case__case"))
    if rows := [(one, one.ticked(study.checklist)) for one in late.select_related(*related)]:
        record_results_seen(study, signed_in(request))
    context = {"project": study.project, "tab": "studies", "study": study, "rows": rows}
    return render(request, "studies/late_answers.html", context)


def _rows(study: Study, entries: list[StudyCase]) -> list[tuple[StudyCase, list[str]]]:
    """Each with the raters for whom it did not load."""
    failed_for = defaultdict(set)
    for one in still_set_aside(study).filter(study_case__in=entries).select_related("rater__user"):
        failed_for[one.study_case_id].add(str(one.rater))
    return [(entry, sorted(failed_for[entry.pk])) for entry in entries]
