"""What a sheet would change in a recorded follow-up, and whether to doubt it."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from annotations.models import FollowUp
from annotations.services.follow_up.matching import NamedCase
from annotations.sheets.follow_up.course import EVENTS, TIMES, Course

SLACK_DAYS = 1  # between dates, and the same in months or years


@dataclass(frozen=True)
class Change:
    """`last` is the case's latest revision, which may be a withdrawal."""

    row: int
    case: NamedCase
    last: FollowUp
    new: Course

    @property
    def old(self) -> Course | None:
        return self.last.course

    @property
    def key(self) -> str:
        """Accepts this change, but not one to a follow-up that has been corrected since."""
        return f"{self.case.pk}.{self.last.revision}"

    @property
    def doubt(self) -> str:
        """Blank for what later follow-up brings by itself: more time, and events within that time."""
        old, new = self.old, self.new
        if old is None:
            return _("This follow-up was withdrawn.")
        if any(event in old.times and event not in new.times for event in EVENTS):
            return _("A recorded event would disappear.")
        if old.start and new.start != old.start:
            return _("The start would change.")
        if new.days < old.days - SLACK_DAYS:
            return _("The follow-up would become shorter.")
        for event, day in ((event, new.times[event]) for event in EVENTS if event in new.times):
            if event in old.times and abs(day - old.times[event]) > SLACK_DAYS:
                return _("A recorded event would move to another time.")
            if event not in old.times and day < old.days - SLACK_DAYS:
                return _("An event would fall in a time that is recorded as free of it.")
        return _("The treatment would change.") if old.treatment not in ("", new.treatment) else ""

    @property
    def parts(self) -> list[str]:
        names = ("start", *TIMES, "treatment")
        return [
            name for name in names if getattr(self.old, name, None) not in _same_as(getattr(self.new, name))
        ]

    def as_json(self) -> list[dict[str, Any]]:
        """In days. Of the start it gives only how far it moves, since dates identify people."""
        lines = []
        for name in self.parts:
            old, new = getattr(self.old, name, None), getattr(self.new, name)
            if name == "start":
                old, new = (0, (new - old).days) if old else (None, 0)
            line = {"record": str(self.case), "field": name, "old": old, "new": new}
            lines.append(line | {"row": self.row, "doubt": self.doubt})
        return lines


def _same_as(value: object) -> tuple[object, ...]:
    return (None, "") if value == "" else (value,)
