"""Follow-up from a sheet. The preview follows each answer, and nothing is written until “Import”."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.models import Treatment
from annotations.services.follow_up.changes import Change
from annotations.services.follow_up.importing import Imported, SheetPlan, Why, import_follow_up, notes_on
from annotations.sheets.dates import Order, read_date
from annotations.sheets.follow_up import meanings
from annotations.sheets.follow_up.layout import MOST_ROWS, UNUSED
from annotations.sheets.follow_up.reading import Choices, Word, chosen_values
from frontend.pages.follow_up.labels import EVENT_NAMES, PART_NAMES, part_of
from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.records.pages import cases_tab
from frontend.pages.sheet_choices import NOT_USED, SheetChoices
from oralsite.files.uploads import on_disk
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, User
from oralsite.projects.roles import CURATE
from oralsite.refusal import Refusal

MOST_SHOWN = 2000
MOST_TICKS = 500  # Django takes no more than 1,000 fields in a form
ROLES = {
    "case": _("Case"),
    "patient": _("Patient"),
    "site": _("Site (centre)"),
    "start": _("Date of the start"),
    "last_contact": _("Date of the last contact"),
    "duration": _("Length of follow-up"),
    "outcome": _("Outcome, in words or codes"),
    "outcome_date": _("Date of the outcome"),
    "outcome_time": _("Time to the outcome"),
    "transformation": _("Transformation, yes or no"),
    "transformation_date": _("Date of transformation"),
    "transformation_time": _("Time to transformation"),
    "recurrence": _("Recurrence, yes or no"),
    "recurrence_date": _("Date of recurrence"),
    "recurrence_time": _("Time to recurrence"),
    "death": _("Death, yes or no"),
    "death_date": _("Date of death"),
    "death_time": _("Time to death"),
    "treatment": _("Treatment"),
    UNUSED: NOT_USED,
}
UNITS = {"days": _("Days"), "weeks": _("Weeks"), "months": _("Months"), "years": _("Years")}
ORDERS = {Order.DAY_FIRST: _("Day first"), Order.MONTH_FIRST: _("Month first")}
MEANINGS = {
    meanings.YES: _("Yes"),
    meanings.NO: _("No"),
    meanings.NOTHING: _("Nothing yet"),
    meanings.UNKNOWN: _("Not known"),
    **EVENT_NAMES,
    **dict(Treatment.choices),
}


class SheetForm(forms.Form):
    """The answers' fields are named after the file's content, so that another file starts afresh."""

    sheet = forms.FileField(label=_("Sheet"), widget=forms.FileInput({"accept": ".csv,.tsv,.xlsx"}))

    def __init__(self, *args: Any, project: Project, user: User) -> None:
        super().__init__(*args)
        self.project, self.user, self.site = project, user, user.memberships.get(project=project).site

    @cached_property
    def choices(self) -> SheetChoices[SheetPlan] | None:
        if not self.is_bound or "sheet" in self.errors:
            return None
        data: Any = self.data
        return SheetChoices(self.cleaned_data["sheet"], data, ROLES, self._plan)

    def answers(self, name: str) -> list[str]:
        data: Any = self.data
        return [one for one in data.getlist(f"{name}-{self.choices and self.choices.suffix}") if one]

    def save(self) -> Imported:
        assert self.choices
        with on_disk(self.cleaned_data["sheet"]) as path:
            return import_follow_up(
                project=self.project,
                site=self.site,
                path=path,
                choices=self._chosen(self.choices.columns, self.choices.encoding),
                actor=self.user,
                accept=bool(self.answers("accept-all")) or set(self.answers("accept")),
            )

    def _plan(self, columns: Sequence[tuple[str, str]], encoding: str) -> SheetPlan:
        with on_disk(self.cleaned_data["sheet"]) as path:
            return SheetPlan(self.project, self.site, path, self._chosen(columns, encoding))

    def _chosen(self, columns: Sequence[tuple[str, str]], encoding: str) -> Choices:
        return Choices(
            columns,
            chosen_values(one for one in self.answers("values") if "=" in one),
            next((order for order in Order if order in self.answers("dates")), None),
            next((unit for unit in UNITS if unit in self.answers("unit")), ""),
            encoding,
            bool(self.answers("every-case")),
        )


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    """htmx sends the form, so that the chosen file outlasts each answer."""
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, CURATE), pk=project_id)
    form = SheetForm(request.POST or None, request.FILES or None, project=project, user=user)
    if form.is_valid() and "import" in request.POST:
        with refusals_shown_on(form):
            _report(request, form.save())
            address = reverse("follow-up", args=[project.pk])
            if "HX-Request" in request.headers:
                return HttpResponse(headers={"HX-Redirect": address})
            return redirect(address)
    context: dict[str, Any] = {"form": form, "own_site": form.site, "most_rows": f"{MOST_ROWS:,}"}
    if form.choices:
        plan = form.choices.preview
        context |= {"choices": form.choices, "preview": plan, **_questions(form, plan), **_result(form, plan)}
    return render(request, "follow_up/import.html", cases_tab(request, project) | context)


def _report(request: HttpRequest, done: Imported) -> None:
    counts = {"added": len(done.plan.added), "changed": len(done.changed), "held": len(done.held)}
    text = gettext(
        "Cases new: %(added)d. Changed: %(changed)d. Held back: %(held)d. Rows left out: %(rows)d."
    )
    tell = messages.warning if done.held or done.plan.left_out else messages.success
    tell(request, text % (counts | {"rows": len(done.plan.left_out)}))


def _questions(form: SheetForm, plan: SheetPlan) -> dict[str, Any]:
    if (reading := plan.reading) is None:
        return {}
    found, orders = reading.dates, []
    for order, label in ORDERS.items() if found.is_ambiguous or found.is_contradictory else ():
        example = None
        with suppress(Refusal):
            example = read_date(found.either, order)
        orders.append((order, label, example, order == plan.choices.order))
    by_column: dict[str, list[Any]] = {}
    for word in reading.words.values():
        by_column.setdefault(word.column, []).append((word, _options(word, form.answers("values"))))
    return {
        "orders": orders,
        "units": [(unit, label, unit == plan.choices.unit) for unit, label in UNITS.items()],
        "words": by_column.items(),
        "has_several": plan.choices.every_case or any(one.why == Why.SEVERAL for one in plan.left_out),
    }


def _options(word: Word, sent: list[str]) -> list[tuple[str, str, bool]]:
    """Each is a value, a label, and whether it is chosen."""
    labels = {
        one: " + ".join(str(MEANINGS[part]) for part in one.split("+")) for one in meanings.ANSWERS[word.role]
    }
    values = {f"{word.role}:{word.spelled}={one}": label for one, label in labels.items()}
    first = gettext("Choose…")
    if not values.keys().isdisjoint(sent):
        first = gettext("Automatic")
    elif word.meaning:
        first = gettext("%(role)s (automatic)") % {"role": labels[word.meaning]}
    return [("", first, False), *((value, label, value in sent) for value, label in values.items())]


def _result(form: SheetForm, plan: SheetPlan) -> dict[str, Any]:
    doubtful, certain = ([one for one in plan.changes if bool(one.doubt) is side] for side in (True, False))
    return {
        "doubtful": doubtful,
        "certain": certain,
        "doubtful_lines": list(map(_lines, doubtful[:MOST_SHOWN])),
        "certain_lines": list(map(_lines, certain[:MOST_SHOWN])),
        "most_shown": MOST_SHOWN,
        "most_ticks": MOST_TICKS,
        "accepted": set(form.answers("accept")),
        "accepts_all": bool(form.answers("accept-all")),
        "notes": notes_on(plan),
    }


def _lines(change: Change) -> tuple[Change, list[tuple[Any, ...]]]:
    sides = (change.old, change.new)
    return change, [
        (PART_NAMES[name], *(part_of(one, name, dates=True) for one in sides)) for name in change.parts
    ]
