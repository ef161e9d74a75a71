from dataclasses import asdict, dataclass, field

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.refusal import Refusal
from raters.models import Assignment, Confidence, Read, Study
from raters.services.design.blinding import exposure_of
from raters.services.design.locking import lock
from raters.services.reading.shown_calls import call_shown


@dataclass(frozen=True)
class Answers:
    """`grade` is None for "cannot assess". `features` are places in the checklist."""

    grade: str | None
    confidence: int | None = None
    comment: str = ""
    features: list[int] = field(default_factory=list)
    seconds: float | None = None
    aided: bool = False
    threshold: float | None = None  # of the model's call that was on screen


@transaction.atomic
def submit_read(*, assignment: Assignment, answers: Answers) -> Read:
    """Record a rater's answers. A read never changes: sent again it counts once, and another is refused."""
    study = assignment.rater.study
    lock(study)
    said = _checked(study, answers)
    if earlier := assignment.reads.filter(aided=answers.aided).first():
        if any(getattr(earlier, name) != value for name, value in said.items()):
            raise Refusal(_("You had already answered that case. Your first answer stands."))
        return earlier
    if not study.is_open:
        raise Refusal(_("The study has been closed, so that answer was not recorded."))
    if not Assignment.objects.readable().filter(pk=assignment.pk).exists():
        raise Refusal(_("That case is not open to you now, so the answer was not recorded."))
    if answers.aided != assignment.is_aided_now:
        raise Refusal(_("That answer is out of turn. Reload the page."))
    read = assignment.reads.create(
        aided=answers.aided,
        seconds=answers.seconds,
        exposure=exposure_of(assignment),
        submitted_at=timezone.now(),
        **said,
        **(call_shown(assignment, answers.threshold) if answers.aided else {}),
    )
    Assignment.objects.filter(pk=assignment.pk).update(draft=None, done=answers.aided == assignment.steps[-1])
    audit.record("read.submitted", project=study.project, actor=assignment.rater.user, target=read)
    return read


def save_draft(*, assignment: Assignment, answers: Answers, answered: bool) -> None:
    """Without `answered`, no grade has been chosen yet. A draft that arrives after its read is dropped."""
    _checked(assignment.rater.study, answers)
    if answers.aided == assignment.is_aided_now:
        draft = asdict(answers) | {"answered": answered}
        Assignment.objects.filter(pk=assignment.pk, done=False).update(draft=draft)


def _checked(study: Study, answers: Answers) -> dict[str, object]:
    if answers.grade not in (*study.scale, None):
        raise Refusal(_("That grade is not on the study's scale."))
    if answers.confidence not in (*Confidence.values, None):
        raise Refusal(_("Confidence is low, medium or high."))
    if not set(answers.features) <= set(range(len(study.checklist))):
        raise Refusal(_("That feature is not on the study's checklist."))
    return {
        "grade": answers.grade or "",
        "confidence": answers.confidence,
        "comment": answers.comment,
        "features": sum(1 << place for place in set(answers.features)) if study.checklist else None,
    }
