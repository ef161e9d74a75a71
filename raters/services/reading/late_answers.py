"""Why a rater can read no more, and the answers that arrive all the same."""

from typing import Any

from django.db.models import OuterRef, QuerySet
from django.utils.translation import gettext as _

from oralsite.projects import audit
from raters.models import Assignment, LateAnswer, Lateness, Study


def why_over(assignment: Assignment) -> Lateness | None:
    """What has ended the reading of this case, as things stand now."""
    row = Assignment.objects.filter(pk=assignment.pk)
    now = row.select_related("rater__study", "study_case").get()
    if now.rater.study.is_closed:
        return Lateness.CLOSED
    if now.rater.withdrawn_at:
        return Lateness.WITHDRAWN
    if not row.visible_to(assignment.rater.user).exists():
        return Lateness.NO_ROLE
    return Lateness.EXCLUDED if now.study_case.exclusion_reason else None


def why_stopped(assignment: Assignment) -> str:
    """For its rater, if they can read nothing more in its study."""
    reasons = {
        Lateness.CLOSED: _("“%(study)s” has been closed, so there is nothing more to read."),
        Lateness.WITHDRAWN: _(
            "You have been withdrawn from “%(study)s”. The answers that you gave before stay in it."
        ),
        Lateness.NO_ROLE: _(
            "You are no longer a rater for these cases of “%(study)s”. Ask its lead if that is a mistake."
        ),
    }
    cause = why_over(assignment)
    return reasons[cause] % {"study": assignment.rater.study} if cause in reasons else ""


def keep_late(assignment: Assignment, cause: Lateness, *, aided: bool, **said: Any) -> LateAnswer:
    """Sent again, it counts once, and the first stands."""
    late, is_new = assignment.late_answers.get_or_create(aided=aided, defaults=said | {"cause": cause})
    if is_new:
        rater = assignment.rater
        audit.record("read.arrived_late", project=rater.study.project, actor=rater.user, target=late)
    return late


def told_as_late(late: LateAnswer) -> str:
    """It fits one answer or several, so that a page need say it only once."""
    causes = {
        Lateness.CLOSED: _("“%(study)s” was closed before all your answers had arrived."),
        Lateness.WITHDRAWN: _("You were withdrawn from “%(study)s” before all your answers had arrived."),
        Lateness.NO_ROLE: _("Your role in “%(study)s” ended before all your answers had arrived."),
        Lateness.EXCLUDED: _("A case was excluded from “%(study)s” before your answer had arrived."),
    }
    cause = causes[Lateness(late.cause)] % {"study": late.assignment.rater.study}
    return " ".join([cause, _("Late answers are kept outside the results, and the lead is told.")])


def late_answers_of(study: Study | OuterRef) -> QuerySet[LateAnswer]:
    """For counting. Practice is never in the results, so it is not missed there."""
    return LateAnswer.objects.filter(assignment__rater__study=study, assignment__study_case__practice=False)
