"""How far each rater is. It counts assignments, and never looks at what was answered."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min, Q
from django.utils import timezone

from raters.models import Aid, Assignment, Round, Study, StudyRater
from raters.services.design.blinding import exposed_cases, unblinded_members
from raters.services.design.enrolment import possible_raters


@dataclass(frozen=True)
class RoundProgress:
    """`waits_until` is when the first of its unread cases leaves its washout, if none has yet."""

    round: Round
    done: int
    total: int
    waits_until: datetime | None = None


@dataclass(frozen=True)
class RaterProgress:
    rater: StudyRater
    rounds: list[RoundProgress]
    unblinded: bool
    exposed: int
    lost_access: bool

    @property
    def outstanding(self) -> int:
        reading = self.rater.user_id and not self.rater.withdrawn_at
        return sum(one.total - one.done for one in self.rounds) if reading else 0


def progress_of(study: Study) -> list[RaterProgress]:
    # Roles can change at any time while the study is open; closing settles the mark.
    unblinded = set() if study.is_closed else unblinded_members(study.project)
    allowed, exposed = possible_raters(study.project), exposed_cases(study)
    raters = list(study.raters.select_related("user"))
    rounds = rounds_of(study, raters)
    return [
        RaterProgress(
            rater=rater,
            rounds=rounds[rater.pk],
            unblinded=rater.unblinded or rater.user_id in unblinded,
            exposed=exposed[rater.pk],
            lost_access=study.is_open and rater.user is not None and rater.user not in allowed,
        )
        for rater in raters
    ]


def rounds_of(study: Study, raters: Sequence[StudyRater]) -> dict[int, list[RoundProgress]]:
    """By rater. A round that is not assigned yet is counted from the first."""
    counted = (
        Assignment.objects.filter(rater__in=raters, study_case__exclusion_reason="")
        .values("rater", "round__number")
        .annotate(
            total=Count("pk"),
            finished=Count("pk", Q(done=True)),
            cases=Count("pk", Q(repeat=0)),
            aided=Count("pk", Q(repeat=0, study_case__aid_score__isnull=False)),
            opens=Min("opens_at", filter=Q(done=False)),
        )
        .order_by()
    )
    assigned = {(row["rater"], row["round__number"]): row for row in counted}
    progress, planned = defaultdict(list), list(study.rounds.all())
    for rater in raters:
        for one in planned:
            if row := assigned.get((rater.pk, one.number)):
                waits = row["opens"] if row["opens"] and row["opens"] > timezone.now() else None
                found = RoundProgress(one, row["finished"], row["total"], waits)
            elif rater.user_id and one.number > 1 and (first := assigned.get((rater.pk, 1))):
                total = {Aid.NONE: first["total"], Aid.AFTER: first["cases"], Aid.ALONGSIDE: first["aided"]}
                found = RoundProgress(one, 0, total[Aid(one.aid)])
            else:
                found = RoundProgress(one, 0, 0)
            progress[rater.pk].append(found)
    return progress
