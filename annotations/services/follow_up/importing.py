"""Follow-up from a sheet. The preview and the import are one plan, which the import then writes."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import models, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.models.follow_up import take_turn
from annotations.services.follow_up.changes import Change
from annotations.services.follow_up.deaths import disagreeing
from annotations.services.follow_up.matching import CaseFinder, NamedCase, SeveralCases, UnknownCase
from annotations.services.follow_up.recording import latest_revisions, record_follow_ups
from annotations.sheets.encodings import Preview, UnknownEncoding, previews
from annotations.sheets.follow_up.course import EVENTS, Course
from annotations.sheets.follow_up.durations import NeedsUnit
from annotations.sheets.follow_up.headers import NAMING
from annotations.sheets.follow_up.layout import Layout, open_sheet
from annotations.sheets.follow_up.reading import Choices, Reading
from annotations.sheets.follow_up.rows import RowCourse, is_blank
from annotations.sheets.questions import ColumnQuestion, OpenQuestion
from annotations.sheets.table import Row
from oralsite.projects.models import Project, Site, User
from oralsite.refusal import Refusal

LONGEST_NAME = 80


class Why(models.TextChoices):
    REFUSED = "refused", gettext_lazy("Refused")
    UNKNOWN = "unknown", gettext_lazy("Unknown case")
    SEVERAL = "several_cases", gettext_lazy("A patient with several cases")
    DUPLICATED = "duplicated", gettext_lazy("Duplicated")


@dataclass(frozen=True)
class LeftOut:
    row: int
    name: str
    why: Why
    reason: str


class Unanswered(Refusal):
    """`topic` is “dates”, “unit”, or the role whose words are unclear."""

    def __init__(self, topic: str, message: str) -> None:
        super().__init__(message)
        self.topic = topic


class SheetPlan:
    """As far as the sheet can be read: `obstacle` is the question or the fault that stops it.

    With a `site`, it knows no other site's cases.
    """

    def __init__(self, project: Project, site: Site | None, path: Path, choices: Choices) -> None:
        self.project, self.site, self.choices = project, site, choices
        self.examples: dict[str, list[str]] = {}
        self.roles: dict[str, str] = {}
        self.encoding = ""
        self.reading: Reading | None = None
        self.obstacle: Refusal | None = None
        self.added: dict[int, Course] = {}
        self.changes: list[Change] = []
        self.left_out: list[LeftOut] = []
        self.unsure_deaths: list[str] = []
        self.unchanged = self.blank = self.placed = 0
        try:
            self._read(path)
        except Refusal as refusal:
            self.obstacle = refusal
        has_choice = self.encoding or isinstance(self.obstacle, UnknownEncoding)
        self.encodings: list[Preview] = previews(path.read_bytes()) if has_choice else []
        self.question: ColumnQuestion | None = None
        if isinstance(self.obstacle, OpenQuestion):
            self.question = self.obstacle.question

    @property
    def events(self) -> dict[str, int]:
        """Among the cases that get their first follow-up."""
        return {event: sum(event in one.times for one in self.added.values()) for event in EVENTS}

    def _read(self, path: Path) -> None:
        sheet, finder = open_sheet(path, self.choices.encoding), CaseFinder(self.project, self.site)
        layout = Layout(sheet)
        self.examples = {column: sheet.examples(column) for column in sheet.columns}
        self.roles, self.encoding = layout.roles, sheet.encoding
        layout.settle(self.choices.columns, finder.known)
        self.reading = reading = Reading(layout, self.choices)
        self._last = latest_revisions(self.project)
        named: dict[NamedCase, list[Row]] = defaultdict(list)
        for row in sheet.rows:
            if is_blank(reading, row):
                self.blank += 1
                continue
            case, patient, site = (row.cells.get(layout.columns.get(role, ""), "") for role in NAMING)
            try:
                for one in finder.find(case, patient, site, every_case=self.choices.every_case):
                    named[one].append(row)
            except Refusal as refusal:
                why = {UnknownCase: Why.UNKNOWN, SeveralCases: Why.SEVERAL}.get(type(refusal), Why.REFUSED)
                name = " / ".join(filter(None, (site, patient, case)))[:LONGEST_NAME]
                self.left_out.append(LeftOut(row.number, name, why, str(refusal)))
        for one, rows in named.items():
            self._plan(reading, one, rows)
        self.left_out.sort(key=lambda one: one.row)
        self._compare_deaths({one.patient: one.pseudonym for one in named})
        for topic, question in reading.questions.items():
            raise Unanswered(topic, question)

    def _compare_deaths(self, pseudonyms: dict[int, str]) -> None:
        courses = {case: one.course for case, one in self._last.items()} | self.added
        courses |= {change.case.pk: change.new for change in self.changes}
        cases = self.project.cases.values_list("pk", "patient")
        found = disagreeing((patient, courses.get(case)) for case, patient in cases if patient in pseudonyms)
        self.unsure_deaths = sorted(pseudonyms[patient] for patient in found)

    def _plan(self, reading: Reading, case: NamedCase, rows: list[Row]) -> None:
        last, read = self._last.get(case.pk), {}
        for row in rows:
            try:
                read[row.number] = RowCourse(reading, row, last.course if last else None)
            except NeedsUnit:
                continue  # the reading asks for it
            except Refusal as refusal:
                self.left_out.append(LeftOut(row.number, case.code, Why.REFUSED, str(refusal)))
        if len(read) < len(rows) or len({one.course for one in read.values()}) > 1:
            text = _("Rows %(rows)s say different things of this case. Keep one of them.")
            reason = text % {"rows": ", ".join(str(row.number) for row in rows[:10])}
            self.left_out += [LeftOut(number, case.code, Why.DUPLICATED, reason) for number in read]
            return
        first, *repeats = read
        reason = _("It repeats row %(row)d, which counts once.") % {"row": first}
        self.left_out += [LeftOut(number, case.code, Why.DUPLICATED, reason) for number in repeats]
        course = read[first].course
        self.placed += read[first].placed
        if last is None:
            self.added[case.pk] = course
        elif course == last.course:
            self.unchanged += 1
        else:
            self.changes.append(Change(first, case, last, course))


@dataclass(frozen=True)
class Imported:
    plan: SheetPlan
    changed: list[Change]
    held: list[Change]

    def as_json(self) -> dict[str, Any]:
        plan = self.plan
        return {
            "added": len(plan.added),
            "updated": len(self.changed),
            "unchanged": plan.unchanged,
            "blank": plan.blank,
            "events": plan.events,
            "columns": plan.reading.columns if plan.reading else {},
            "notes": notes_on(plan),
            "changes": [line for change in self.changed for line in change.as_json()],
            "held": [line for change in self.held for line in change.as_json()],
            "left_out": [vars(one) for one in plan.left_out],
        }


@transaction.atomic
def import_follow_up(
    *,
    project: Project,
    site: Site | None,
    path: Path,
    choices: Choices,
    actor: User | None,
    accept: bool | Collection[str] = False,
    dry_run: bool = False,
) -> Imported:
    """`accept` takes all the doubtful changes, or those with these keys. The others are held back."""
    take_turn(project)
    plan = SheetPlan(project, site, path, choices)
    if plan.obstacle:
        raise plan.obstacle
    done = Imported(plan, [], [])
    for change in plan.changes:
        is_taken = not change.doubt or (accept if isinstance(accept, bool) else change.key in accept)
        (done.changed if is_taken else done.held).append(change)
    if not dry_run:
        courses = plan.added | {change.case.pk: change.new for change in done.changed}
        record_follow_ups(project=project, courses=courses, actor=actor)
    return done


def notes_on(plan: SheetPlan) -> list[str]:
    """What the reading assumed."""
    if (reading := plan.reading) is None:
        return []
    found, notes = reading.dates, []
    if found.either and found.order and not plan.choices.order:
        text = (
            _("Dates are read with the day first, as “%(cell)s” shows.")
            if found.day_first
            else _("Dates are read with the month first, as “%(cell)s” shows.")
        )
        notes.append(text % {"cell": found.day_first or found.month_first})
    if plan.placed:
        text = _(
            "Events without a time of their own are placed at the end of follow-up: %(count)d. "
            "If follow-up went on after an event, add a column for its date."
        )
        notes.append(text % {"count": plan.placed})
    if unsure := plan.unsure_deaths:
        text = _(
            "With this sheet, the cases of some patients (n = %(count)d) disagree on their death: %(names)s. "
            "Record it for each of their cases."
        )
        notes.append(text % {"count": len(unsure), "names": ", ".join(unsure[:10])})
    if plan.blank:
        notes.append(_("Rows without any follow-up: %(count)d.") % {"count": plan.blank})
    if others := reading.sheet.other_worksheets:
        notes.append(_("Worksheets not read: %(names)s") % {"names": ", ".join(others)})
    return notes
