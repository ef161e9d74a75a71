"""The one writer of follow-up. Each change is a new revision, so a named version never moves."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Case, FollowUp
from annotations.models.follow_up import take_turn
from annotations.sheets.follow_up.course import Course
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

__all__ = ["Course", "Stale", "latest_revisions", "record_follow_up", "record_follow_ups"]


class Stale(Refusal):
    """Someone else has written since the user looked."""


@transaction.atomic
def record_follow_up(
    *, case: Case, course: Course | None, actor: User | None, seen: int | None = None
) -> bool:
    """None withdraws it. `seen` is the revision that the user saw, 0 for none. Says whether it changed."""
    at = take_turn(case.project)
    if not Case.objects.select_for_update(no_key=True).filter(pk=case.pk).exists():
        raise Refusal(_("This case no longer exists."))
    last = case.follow_ups.order_by("revision").last()
    if not (revision := _next_revision(case.pk, last, course, actor, at)):
        return False
    if seen not in (None, revision.revision - 1):
        raise Stale(_("This follow-up was changed after you opened it. Check it, then save again."))
    revision.save()
    action = "follow_up.recorded" if course else "follow_up.withdrawn"
    audit.record(action, project=case.project, actor=actor, target=case, revision=revision.revision)
    return True


@transaction.atomic
def record_follow_ups(*, project: Project, courses: Mapping[int, Course], actor: User | None) -> int:
    """Many at once, by the case's id. Says how many changed."""
    at = take_turn(project)
    if courses.keys() - set(project.cases.values_list("pk", flat=True)):
        raise Refusal(_("This case no longer exists."))
    last = latest_revisions(project)
    revisions = [
        revision
        for case, course in courses.items()
        if (revision := _next_revision(case, last.get(case), course, actor, at))
    ]
    if revisions:
        FollowUp.objects.bulk_create(revisions, batch_size=2000)
        audit.record("follow_up.imported", project=project, actor=actor, target=project, cases=len(revisions))
    return len(revisions)


def latest_revisions(project: Project) -> dict[int, FollowUp]:
    """By the case's id, withdrawals too."""
    return {one.case_id: one for one in FollowUp.objects.filter(case__project=project).standing()}


def _next_revision(
    case: int, last: FollowUp | None, course: Course | None, actor: User | None, at: datetime
) -> FollowUp | None:
    course = course and course.checked()
    if course == (last and last.course):
        return None
    number = last.revision + 1 if last else 1
    return FollowUp(case_id=case, revision=number, author=actor, at=at, **(asdict(course) if course else {}))
