"""A case whose picture does not load goes to the end of its rater's list, and the lead is told."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from oralsite.projects import audit
from raters.models import Assignment, SetAside, Study
from raters.services.design.locking import lock


@transaction.atomic
def set_aside(*, assignment: Assignment) -> None:
    """It stays unread, which is not "cannot assess"."""
    rater = assignment.rater
    lock(rater.study)
    if not Assignment.objects.visible_to(rater.user).readable().filter(pk=assignment.pk).exists():
        return
    _, is_new = SetAside.objects.update_or_create(assignment=assignment, defaults={"at": timezone.now()})
    _make_it_the_repeat(assignment)
    if is_new:
        entry = assignment.study_case
        audit.record("study.picture_failed", project=rater.study.project, actor=rater.user, target=entry)


def still_set_aside(study: Study) -> QuerySet[Assignment]:
    return Assignment.objects.pending().filter(rater__study=study, set_aside__isnull=False)


def _make_it_the_repeat(assignment: Assignment) -> None:
    """Its hidden repeat will now be seen before it, and so be the first read."""
    showings = assignment.rater.assignments.filter(round=assignment.round, study_case=assignment.study_case)
    own = showings.get(pk=assignment.pk).repeat
    if later := showings.filter(done=False, repeat__gt=own).order_by("repeat").last():
        for pk, repeat in ((assignment.pk, later.repeat + 1), (later.pk, own), (assignment.pk, later.repeat)):
            showings.filter(pk=pk).update(repeat=repeat)
