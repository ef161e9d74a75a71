"""Who may see a study's answers: once it is closed, or through an interim look that is logged."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.models import Part
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.models import InterimLook, Read, ResultsSighting, Study
from raters.services.design.locking import require_open


@transaction.atomic
def take_interim_look(*, study: Study, reason: str, actor: User) -> InterimLook:
    require_open(study)
    look = InterimLook.objects.create(study=study, user=actor, reason=reason, at=timezone.now())
    study.raters.filter(user=actor).update(unblinded=True)
    audit.record("study.unblinded", project=study.project, actor=actor, target=study)
    return look


def record_results_seen(study: Study, user: User) -> None:
    """It marks the rulings that they make from now on."""
    ResultsSighting.objects.get_or_create(study=study, user=user)


def has_seen_results(study: Study, user: User) -> bool:
    """On a page or a route, in an interim look, or in a file: a download of results, or an archive."""
    if study.sightings.filter(user=user).exists() or study.looks.filter(user=user).exists():
        return True
    trail = study.project.audit_entries
    own = trail.filter(actor=user)
    if own.filter(action="results.exported", target_id=str(study.pk)).exists():
        return True
    if not study.closed_at:
        return False
    # An archive holds the studies that were closed when it was made.
    since = trail.filter(action="export.started", at__gte=study.closed_at)
    archives = [one.target_id for one in since if Part.ARCHIVE in one.detail["parts"]]
    return own.filter(action="export.downloaded", target_id__in=archives).exists()


def shows_answers_to(study: Study, user: User) -> bool:
    return study.is_closed or study.looks.filter(user=user).exists()


def visible_reads(study: Study, viewer: User | None) -> QuerySet[Read]:
    """Without a viewer, as for a command, the study must be closed. A viewer is recorded as having seen."""
    if not (shows_answers_to(study, viewer) if viewer else study.is_closed):
        raise Refusal(_("Answers stay hidden until the study is closed."))
    if viewer:
        record_results_seen(study, viewer)
    reads = Read.objects.all() if study.is_closed else Read.objects.visible_to(viewer)
    return reads.filter(assignment__round__study=study)
