"""An import's changes, grouped and worded so that a curator can judge them at a glance."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from annotations.services.importing.planning.diff import RECORD, Doubt, Doubts, Line, Reason
from annotations.services.importing.planning.plan import ImportPlan
from annotations.services.records.facts import Fact, defined_facts
from annotations.services.records.validation import EXTRA
from annotations.services.records.writing import BLANK
from annotations.sheets.writer import write_csv
from frontend.pages.importing.forms import LABELS
from oralsite.projects.models import Project

# Of each group. The download has them all.
MOST_LISTED = 100
OwnFields = Mapping[str, Fact]


@dataclass(frozen=True)
class ShownLine:
    line: Line
    own: OwnFields

    @property
    def field(self) -> str:
        return field_label(self.line.field, self.own)

    @property
    def is_whole(self) -> bool:
        return self.line.field == RECORD

    @property
    def names(self) -> str:
        return " / ".join(self.line.path[1:])

    @property
    def url(self) -> str:
        if (draft := self.line.draft) is None:
            return ""
        return reverse(draft.level.word, args=[draft.pk])

    @property
    def old(self) -> str:
        return self._text(self.line.old)

    @property
    def new(self) -> str:
        return self._text(self.line.new)

    def _text(self, value: Any) -> str:
        if value in BLANK:
            return ""
        if (fact := self.own.get(self.line.field)) and (found := fact.read(value)) is not None:
            return fact.shown(found)
        if (draft := self.line.draft) and self.line.field in draft.level.fields:
            value = dict(draft.level.model._meta.get_field(self.line.field).choices or ()).get(value, value)
        return f"{value:.10g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Group:
    """`is_minor` where no value is replaced."""

    title: str
    total: int
    lines: list[ShownLine]
    is_minor: bool


@dataclass(frozen=True)
class ShownDoubt:
    doubt: Doubt
    lines: list[ShownLine]
    accepted: bool
    other: bool


@dataclass(frozen=True)
class DoubtGroup:
    reason: Reason
    total: int
    accepted: bool
    why: str
    doubts: list[ShownDoubt]


def own_fields(project: Project) -> OwnFields:
    return {EXTRA + fact.name: fact for fact in defined_facts(project)}


def field_label(name: str, own: OwnFields) -> str:
    return own[name].heading if name in own else str(LABELS.get(name, name.removeprefix(EXTRA)))


def grouped(lines: Iterable[Line], fields: OwnFields) -> list[Group]:
    """By field, with diagnoses first. Blanks that are filled, and emptied records, come last."""
    filled, emptied = _("Blanks filled in"), _("Records that are left empty, and go")
    groups: dict[tuple[bool, str], list[Line]] = defaultdict(list)
    order = ["diagnosis", "site", "patient", "case"]
    for line in sorted(lines, key=lambda one: order.index(one.field) if one.field in order else len(order)):
        minor = emptied if line.field == RECORD else filled if _is_fill(line) else ""
        groups[bool(minor), minor or field_label(line.field, fields)].append(line)
    return [
        Group(title, len(own), [ShownLine(line, fields) for line in own[:MOST_LISTED]], is_minor)
        for (is_minor, title), own in sorted(groups.items(), key=lambda item: item[0][0])
    ]


def doubt_groups(doubts: Doubts, fields: OwnFields) -> list[DoubtGroup]:
    by_reason: dict[Reason, list[Doubt]] = defaultdict(list)
    for doubt in sorted(doubts.raised.values(), key=lambda one: one.lines[0].row or 0):
        by_reason[doubt.reason].append(doubt)
    return [
        DoubtGroup(
            reason,
            len(own),
            reason.value in doubts.accepted,
            own[0].why if len({doubt.why for doubt in own}) == 1 else "",
            [_shown(doubt, doubts, fields) for doubt in own[:MOST_LISTED]],
        )
        for reason in Reason
        if (own := by_reason.get(reason))
    ]


def diff_as_csv(plan: ImportPlan) -> bytes:
    columns = ["row", "record", "field", "old", "new", "set_by", "reason", "why"]
    diff = plan.diff_as_json()
    rows = ([state, *map(line.get, columns)] for state in ("held", "changes") for line in diff[state])
    return write_csv([["list", *columns], *rows])


def _is_fill(line: Line) -> bool:
    return line.old in BLANK and line.field != "exclusion_reason"


def _shown(doubt: Doubt, doubts: Doubts, fields: OwnFields) -> ShownDoubt:
    other = doubts.takes_other(doubt)
    return ShownDoubt(
        doubt,
        [ShownLine(line, fields) for line in doubt.lines],
        doubts.is_settled(doubt) and not other,
        other,
    )
