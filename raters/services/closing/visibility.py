"""Who may see a study's answers: once it is closed, or through an interim look that is logged."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.models import InterimLook, Read, Study
from raters.services.design.locking import require_open


@transaction.atomic
def take_interim_look(*, study: Study, reason: str, actor: User) -> InterimLook:
    require_open(study)
    look = InterimLook.objects.create(study=study, user=actor, reason=reason, at=timezone.now())
    study.raters.filter(user=actor).update(unblinded=True)
    audit.record("study.unblinded", project=study.project, actor=actor, target=study)
    return look


def shows_answers_to(study: Study, user: User) -> bool:
    return study.is_closed or study.looks.filter(user=user).exists()


def visible_reads(study: Study, viewer: User | None) -> QuerySet[Read]:
    """Without a viewer, as for a command, the study must be closed."""
    if not (shows_answers_to(study, viewer) if viewer else study.is_closed):
        raise Refusal(_("Answers stay hidden until the study is closed."))
    reads = Read.objects.all() if study.is_closed else Read.objects.visible_to(viewer)
    return reads.filter(assignment__round__study=study)
