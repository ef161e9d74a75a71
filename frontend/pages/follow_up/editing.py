"""One case's follow-up: its card, its form, and withdrawing it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.models import Case, FollowUp
from annotations.services.follow_up.recording import Course, Stale, record_follow_up
from annotations.sheets.follow_up.course import DAYS_IN, EVENTS, TIMES, ImpossibleCourse
from annotations.sheets.follow_up.durations import read_days
from frontend.pages.follow_up.labels import PART_NAMES, TREATMENT_NAMES, parts_of
from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.records.pages import cases_tab
from oralsite.projects.access import signed_in
from oralsite.projects.models import User
from oralsite.projects.roles import CURATE, SEE_RESULTS
from oralsite.refusal import Refusal

DATES = "dates"
WAYS = {DATES: _("Dates"), "days": _("Days"), "months": _("Months"), "years": _("Years")}
HINTS = {
    "days": _("Days from the start"),
    "months": _("Months from the start"),
    "years": _("Years from the start"),
}


def card(user: User, case: Case) -> dict[str, Any]:
    """Empty for whoever may see no outcome. Only those who curate see dates."""
    member = user.memberships.get(project=case.project_id)
    if not member.holds(SEE_RESULTS):
        return {}
    rows = FollowUp.objects.visible_to(user).filter(case=case).select_related("author").order_by("-revision")
    revisions = [(one, parts_of(one.course, dates=member.holds(CURATE))) for one in rows]
    return {"latest": revisions[0] if revisions else None, "earlier": revisions[1:]}


def _date_field(**options: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(widget=widget, input_formats=["%Y-%m-%d"], **options)


class CourseForm(forms.Form):
    seen = forms.IntegerField(widget=forms.HiddenInput)
    treatment = forms.ChoiceField(
        label=_("Treatment"), choices=sorted(TREATMENT_NAMES.items()), required=False
    )

    def __init__(self, data: Any, way: str, last: FollowUp | None) -> None:
        self.way, self.stored = way, last.course if last else None
        super().__init__(data, initial={"seen": last.revision if last else 0, **self._shown()})
        hint = (
            _("Usually the day of the biopsy.")
            if way == DATES
            else _("Optional. Usually the day of the biopsy.")
        )
        self.fields["start"] = _date_field(label=PART_NAMES["start"], help_text=hint, required=way == DATES)
        for part in TIMES:
            common: dict[str, Any] = {"label": PART_NAMES[part], "required": False}
            self.fields[part] = (
                _date_field(**common)
                if way == DATES
                else forms.CharField(
                    max_length=30,
                    help_text=HINTS[way],
                    widget=forms.TextInput({"inputmode": "decimal"}),
                    **common,
                )
            )

    def _shown(self) -> dict[str, Any]:
        if not (course := self.stored):
            return {}
        times = {
            part: course.date_of(part) if self.way == DATES else f"{round(day / DAYS_IN[self.way], 2):g}"
            for part, day in course.times.items()
        }
        return {"start": course.start, "treatment": course.treatment, **times}

    def clean(self) -> None:
        times = {}
        for part in (one for one in TIMES if self.cleaned_data.get(one) and "start" not in self.errors):
            with refusals_shown_on(self, part):
                times[part] = self._days(part, self.cleaned_data[part])
        if not (times or self.errors):
            self.add_error("days", gettext("Give the last contact, or an event."))
        if not self.errors:
            if times.get("days", 0) >= 0:  # or else the writer refuses it
                times["days"] = max(0, *times.values())
            given = self.cleaned_data
            self.course = Course(start=given["start"], treatment=given["treatment"], **times)

    def _days(self, part: str, typed: Any) -> float:
        if self.way == DATES:
            return float((typed - self.cleaned_data["start"]).days)
        # The form shows rounded numbers. One that was left alone keeps its exact value.
        exact = {self.initial[one]: day for one, day in self.stored.times.items()} if self.stored else {}
        if self.stored and typed == self.initial.get(part):
            return self.stored.times[part]
        return exact.get(typed) or read_days(typed, self.way)

    def events(self) -> list[forms.BoundField]:
        return [self[event] for event in EVENTS]


def edit(request: HttpRequest, case_id: int) -> HttpResponse:
    user = signed_in(request)
    case = get_object_or_404(Case.objects.visible_to(user, CURATE), pk=case_id)
    last = case.follow_ups.order_by("revision").last()
    usual = "months" if last and last.course and not last.start else DATES
    way = request.GET["in"] if request.GET.get("in") in WAYS else usual
    form = CourseForm(request.POST or None, way, last)
    withdrawing = "withdraw" in request.POST
    if form.is_valid() or (withdrawing and "seen" in form.cleaned_data):
        try:
            course = None if withdrawing else form.course
            if record_follow_up(case=case, course=course, actor=user, seen=form.cleaned_data["seen"]):
                done = (
                    gettext("The follow-up is withdrawn.")
                    if withdrawing
                    else gettext("The follow-up is saved.")
                )
                messages.success(request, done)
            return redirect("case", case.pk)
        except ImpossibleCourse as fault:
            form.add_error(fault.part, str(fault))
        except Refusal as refusal:
            if withdrawing:
                messages.error(request, str(refusal))
                return redirect("follow-up-edit", case.pk)
            form.add_error(None, str(refusal))
            if isinstance(refusal, Stale) and last:
                # The page now shows the other's revision beside what was typed.
                form.data = form.data.copy()  # type: ignore[attr-defined]
                form.data["seen"] = last.revision
    context = {"case": case, "form": form, "ways": WAYS, "way": way, "shown": card(user, case)}
    return render(request, "follow_up/edit.html", cases_tab(request, case.project) | context)
