"""What became of one case, and the one rule for what can be true of that."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from typing import Any, Self

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

DAYS_PER_YEAR = 365.25
DAYS_PER_MONTH = DAYS_PER_YEAR / 12
DAYS_IN = {"days": 1, "weeks": 7, "months": DAYS_PER_MONTH, "years": DAYS_PER_YEAR}
LONGEST_YEARS = 80
EARLIEST = date(1900, 1, 1)
EVENTS = ("transformation", "recurrence", "death")
TIMES = ("days", *EVENTS)
TREATMENTS = ("observation", "excision", "laser", "other")

BEFORE_START = {
    "days": gettext_noop("The last contact is before the start."),
    "transformation": gettext_noop("The transformation is before the start."),
    "recurrence": gettext_noop("The recurrence is before the start."),
    "death": gettext_noop("The death is before the start."),
}
AFTER_DEATH = {
    "transformation": gettext_noop("The transformation is after the death."),
    "recurrence": gettext_noop("The recurrence is after the death."),
}
AFTER_LAST_CONTACT = {
    "transformation": gettext_noop("The transformation is after the last contact."),
    "recurrence": gettext_noop("The recurrence is after the last contact."),
    "death": gettext_noop("The death is after the last contact."),
}


class ImpossibleCourse(Refusal):
    """`part` is the field of the Course that is at fault."""

    def __init__(self, part: str, message: str) -> None:
        super().__init__(message)
        self.part = part


@dataclass(frozen=True)
class Course:
    """Each time is in days from the start, and `days` runs to the last contact. None did not happen."""

    days: float
    start: date | None = None
    transformation: float | None = None
    recurrence: float | None = None
    death: float | None = None
    treatment: str = ""

    @property
    def times(self) -> dict[str, float]:
        return {part: day for part in TIMES if (day := getattr(self, part)) is not None}

    def date_of(self, part: str) -> date | None:
        day = getattr(self, part)
        return None if day is None or self.start is None else self.start + timedelta(day)

    def checked(self) -> Self:
        """Rounded, so that the same months always give the same days. From a date, the days are whole."""
        digits = 0 if self.start else 6
        rounded: dict[str, Any] = {part: round(float(day), digits) for part, day in self.times.items()}
        course = replace(self, **rounded)
        for part, day in course.times.items():
            if day < 0:
                raise ImpossibleCourse(part, _(BEFORE_START[part]))
            if math.isnan(day) or day > LONGEST_YEARS * DAYS_PER_YEAR:
                message = _("Follow-up cannot be longer than %(years)d years. Check the dates or the unit.")
                raise ImpossibleCourse(part, message % {"years": LONGEST_YEARS})
        for part, day in course.times.items():
            if part in AFTER_DEATH and course.death is not None and day > course.death:
                raise ImpossibleCourse(part, _(AFTER_DEATH[part]))
            if day > course.days:
                raise ImpossibleCourse(part, _(AFTER_LAST_CONTACT[part]))
        if course.treatment not in ("", *TREATMENTS):
            message = _("The treatment must be one of these: %(treatments)s.")
            raise ImpossibleCourse("treatment", message % {"treatments": ", ".join(TREATMENTS)})
        course._require_past()
        return course

    def _require_past(self) -> None:
        if self.start is None:
            return
        # It may be tomorrow already where the user lives.
        room = (datetime.now(UTC).date() - self.start).days + 1
        if room < 0:
            raise ImpossibleCourse("start", _("The start is in the future."))
        if self.start < EARLIEST:
            raise ImpossibleCourse("start", _("The start is before %(year)d.") % {"year": EARLIEST.year})
        if self.days > room:
            raise ImpossibleCourse("days", _("The follow-up ends in the future."))
