"""A project's follow-up counted: who is at risk, what happened to them, and what each version holds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db.models import Count, QuerySet

from annotations.models import Case, FollowUp
from annotations.models.follow_up import FollowUps
from annotations.services.follow_up.at_risk import NotAtRisk, RiskRule, outcome_of
from annotations.sheets.follow_up.course import EVENTS, Course

AT_RISK, EXCLUDED = "at_risk", "excluded"


@dataclass(frozen=True)
class Standing:
    """One case. `group` is AT_RISK, EXCLUDED or a NotAtRisk."""

    case: int
    patient: int
    course: Course | None
    group: str

    def had(self, event: str) -> bool:
        return bool(self.course and event in self.course.times)


@dataclass(frozen=True)
class Totals:
    """`quartiles` are of the days to the last contact."""

    cases: int
    patients: int
    events: dict[str, int]
    quartiles: tuple[float, ...]

    @classmethod
    def of(cls, standings: Iterable[Standing], keep: Callable[[Standing], object] = bool) -> "Totals":
        kept = [one for one in standings if keep(one)]
        days = [one.course.days for one in kept if one.course]
        return cls(
            len(kept),
            len({one.patient for one in kept}),
            {event: sum(one.had(event) for one in kept) for event in EVENTS},
            tuple(np.percentile(days, [25, 50, 75]).tolist()) if days else (),
        )


def standings_of(cases: QuerySet[Case], rule: RiskRule, at: datetime | None) -> list[Standing]:
    """In the order of `cases`, with today's references."""
    recorded = {one.case_id: one for one in FollowUp.objects.filter(case__in=cases).as_of(at)}
    found = []
    for case, patient, reference, exclusion in cases.values_list(
        "pk", "patient", "reference", "exclusion_reason"
    ):
        follow_up = recorded.get(case)
        outcome = outcome_of(follow_up, reference, rule)
        group = EXCLUDED if exclusion else outcome.value if isinstance(outcome, NotAtRisk) else AT_RISK
        found.append(Standing(case, patient, follow_up.course if follow_up else None, group))
    return found


def held_at(follow_ups: FollowUps, at: datetime | None) -> dict[str, int]:
    """How many cases had follow-up then, and how many of each event."""
    counts = {f"{event}s": Count(event) for event in EVENTS}
    return follow_ups.as_of(at).aggregate(cases=Count("pk"), **counts)
