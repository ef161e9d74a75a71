"""Follow-up in words."""

from dataclasses import dataclass
from datetime import date

from django.utils.formats import number_format
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from annotations.models import Treatment
from annotations.sheets.follow_up.course import DAYS_PER_MONTH, Course

EVENT_NAMES = {"transformation": _("Transformation"), "recurrence": _("Recurrence"), "death": _("Death")}
PART_NAMES = {"start": _("Start"), **EVENT_NAMES, "days": _("Last contact"), "treatment": _("Treatment")}
TREATMENT_NAMES = dict(Treatment.choices) | {"": _("Not recorded")}


@dataclass(frozen=True)
class Part:
    name: str
    text: str
    day: date | None = None

    @property
    def label(self) -> str:
        return str(PART_NAMES[self.name])


def length(days: float) -> str:
    if days < 2 * DAYS_PER_MONTH:
        return ngettext("%(count)d day", "%(count)d days", round(days)) % {"count": round(days)}
    return gettext("%(months)s months") % {"months": number_format(round(days / DAYS_PER_MONTH, 1), 1)}


def part_of(course: Course | None, name: str, *, dates: bool) -> Part | None:
    if course is None or getattr(course, name) in (None, ""):
        return None
    if name == "start":
        return Part(name, "", course.start) if dates else None
    if name == "treatment":
        return Part(name, str(TREATMENT_NAMES[course.treatment]))
    return Part(name, length(course.times[name]), course.date_of(name) if dates else None)


def parts_of(course: Course | None, *, dates: bool) -> list[Part]:
    return [part for name in PART_NAMES if (part := part_of(course, name, dates=dates))]
