"""What a lead can do to an opened study: amend it, look into it, or import reads. Each is one form."""

from collections.abc import Callable
from copy import copy
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from annotations.sheets.text import folded
from frontend.pages.scale_question import ask_if_inverted
from frontend.pages.studies.importing import ImportReads
from frontend.pages.studies.steps import ComparisonStep
from frontend.pages.studies.wizard import managed_study
from oralsite.projects.access import signed_in
from oralsite.projects.models import User
from oralsite.projects.scales import Scale
from oralsite.refusal import Refusal
from raters.models import Study
from raters.services.closing.visibility import take_interim_look
from raters.services.design import amendments
from raters.services.reading.conditions import Question

LOGGED = _("The change and your reason are logged, and every result lists them.")


def _reason(most: int = 500) -> forms.CharField:
    return forms.CharField(
        label=_("Reason"), max_length=most, help_text=_("Name no patient: it goes into the report.")
    )


class Change(forms.Form):
    def __init__(self, request: HttpRequest, study: Study) -> None:
        super().__init__(request.POST or None, request.FILES or None)
        self.study = study


class AmendComparison(ComparisonStep):
    title, lead, button = _("Amend the primary comparison"), LOGGED, _("Amend")

    positive = forms.MultipleChoiceField(
        label=_("Grades that count as positive"), widget=forms.CheckboxSelectMultiple
    )
    reason = _reason()

    class Meta(ComparisonStep.Meta):
        fields = ["comparison", "model", "measure", "threshold", "margin"]
        help_texts = ComparisonStep.Meta.help_texts | {
            "comparison": _("The report keeps what was fixed first, and says when it changed."),
            "threshold": _(
                "The score from which the model calls positive, also in the calls that raters see from now "
                "on. Leave empty for the model's own."
            ),
        }

    def __init__(self, request: HttpRequest, study: Study) -> None:
        super().__init__(request.POST or None, copy(study))
        self.study, self.initial["positive"] = study, study.positive
        self.offer("positive", [(grade, grade) for grade in study.scale])

    def clean(self) -> dict[str, Any]:
        if "positive" in self.changed_data and (positive := self.cleaned_data.get("positive")):
            ask_if_inverted(self, Scale(tuple(self.study.scale), tuple(positive)), after="positive")
        return self.cleaned_data

    def apply(self, actor: User) -> str:
        amendments.amend_comparison(study=self.study, actor=actor, **self.design)
        return str(_("The comparison has been amended."))


class AddCases(Change):
    title, lead, button = _("Add cases"), LOGGED, _("Add")

    codes = forms.CharField(
        label=_("Case codes"), widget=forms.Textarea({"rows": 5}), help_text=_("One to a line.")
    )
    reason = _reason()

    def apply(self, actor: User) -> str:
        codes = [line for line in self.cleaned_data["codes"].splitlines() if line.strip()]
        amendments.add_cases(study=self.study, codes=codes, reason=self.cleaned_data["reason"], actor=actor)
        return str(_("The cases are at the end of the raters' lists."))


class ExcludeCase(Change):
    title, lead, button = _("Exclude a case"), LOGGED, _("Exclude")

    code = forms.CharField(
        label=_("Case code"), help_text=_("In a study of images or regions, the name of one will do.")
    )
    reason = _reason(200)

    def apply(self, actor: User) -> str:
        code, entries = self.cleaned_data["code"], self.study.cases.scored().select_related("case", "image")
        found = [one for one in entries if folded(code) == folded(str(one))]
        if len({one.case_id for one in found}) != 1:
            [case] = amendments.cases_named(
                self.study.project.cases.filter(pk__in=entries.values("case")), [code]
            )
            found = [one for one in entries if one.case_id == case]
        for entry in found:
            amendments.exclude_case(entry=entry, reason=self.cleaned_data["reason"], actor=actor)
        return str(_("The case is excluded. Its reads are kept."))


class TakeInterimLook(Change):
    title, button = _("Take an interim look"), _("Show me the answers so far")
    lead = _(
        "You will see the answers given up to now. Every result and the report will say that you looked."
    )

    reason = _reason()

    def apply(self, actor: User) -> str:
        take_interim_look(study=self.study, reason=self.cleaned_data["reason"], actor=actor)
        return str(_("Your look has been logged."))


CHANGES: dict[str, Callable[[HttpRequest, Study], Any]] = {
    "comparison": AmendComparison,
    "add": AddCases,
    "exclude": ExcludeCase,
    "look": TakeInterimLook,
    "import": ImportReads,
}


def change(request: HttpRequest, study_id: int, name: str) -> HttpResponse:
    study = managed_study(request, study_id)
    if name not in CHANGES:
        raise Http404
    form = CHANGES[name](request, study)
    template = "studies/import_reads.html" if name == "import" else "studies/change.html"
    context = {
        "project": study.project,
        "tab": "studies",
        "form": form,
        "previewing": "preview" in request.GET,
    }
    if not context["previewing"] and form.is_valid():
        try:
            messages.success(request, form.apply(signed_in(request)))
            return redirect("results" if name == "look" else "study", study.pk)
        except Refusal as refusal:
            form.add_error(refusal.option if isinstance(refusal, Question) else None, str(refusal))
    return render(request, template, context)
