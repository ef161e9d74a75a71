"""The cases behind a number of the outcome, and what became of each."""

from dataclasses import dataclass

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.sheets.follow_up.course import DAYS_PER_YEAR
from classifier.metrics.arrays import Flags
from classifier.metrics.survival.horizon import weights_at
from raters.analysis.outcome.followed import LEFT_OUT, Followed
from raters.stats.outcome.graders import Who


class Became(TextChoices):
    AT_RISK = "at_risk", gettext_lazy("At risk")
    EVENT = "event", gettext_lazy("Had the event")
    DEATH = "death", gettext_lazy("Died without it")
    CENSORED = "censored", gettext_lazy("Free of it at the last contact")
    BY_HORIZON = "by_horizon", gettext_lazy("Had the event by the horizon")
    NOT_BY_HORIZON = "not_by_horizon", gettext_lazy("Known not to have had the event by the horizon")


COURSES = {**dict(Became.choices), **LEFT_OUT}


@dataclass(frozen=True)
class CourseFilter:
    """`course` is a key of COURSES. All `graders` answered; with a `group`, they put the case in that one."""

    course: str
    graders: tuple[Who, ...] = ()
    group: int | None = None
    treatment: str | None = None


def places_with(found: Followed, wanted: CourseFilter) -> list[int]:
    """In `analysis.entries`."""
    if wanted.course in LEFT_OUT:
        return [place for place, why in found.left_out.items() if why == wanted.course]
    cohort, kept = found.cohort, units_that(found, Became(wanted.course))
    for grader in (cohort.graders[who] for who in wanted.graders):
        kept = kept & (grader.answered if wanted.group is None else grader.groups == wanted.group)
    if wanted.treatment is not None:
        kept = kept & (cohort.treatments == wanted.treatment)
    return cohort.places[kept].tolist()


def units_that(found: Followed, became: Became) -> Flags:
    times = found.cohort.times
    status = weights_at(times, found.horizon)
    return {
        Became.AT_RISK: found.cohort.everyone,
        Became.EVENT: times.event,
        Became.DEATH: times.competing,
        Became.CENSORED: ~times.event & ~times.competing,
        Became.BY_HORIZON: status.case,
        Became.NOT_BY_HORIZON: status.control,
    }[became]


def course_of(found: Followed, place: int) -> str:
    """In words, with a duration and never a date."""
    if place in found.left_out:
        return str(LEFT_OUT[found.left_out[place]])
    times, at = found.cohort.times, int(np.searchsorted(found.cohort.places, place))
    if times.event[at]:
        text = _("Event after %(years).1f years")
    else:
        text = (
            _("Died after %(years).1f years") if times.competing[at] else _("No event in %(years).1f years")
        )
    return text % {"years": times.time[at] / DAYS_PER_YEAR}
