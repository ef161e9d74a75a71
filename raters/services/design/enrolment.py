"""Who reads in a study: joining, leaving, and what they say of their training."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from raters.models import Study, StudyRater
from raters.services.design.assigning import assign_first_round
from raters.services.design.blinding import mark_unblinded
from raters.services.design.locking import require_open


def possible_raters(project: Project) -> list[User]:
    members = project.memberships.filter(user__is_active=True).select_related("user")
    return [m.user for m in members.order_by("user__name", "user__pk") if Role.RATER in m.roles]


def enrol(study: Study, user: User) -> StudyRater:
    known = StudyRater.objects.filter(user=user).exclude(training="").values_list("training", "years").last()
    training, years = known or ("", None)
    return StudyRater.objects.create(study=study, user=user, training=training, years=years)


@transaction.atomic
def add_rater(*, study: Study, user: User, actor: User | None) -> None:
    """Late, or back after withdrawing."""
    require_open(study)
    if user not in possible_raters(study.project):
        raise Refusal(_("%(name)s does not have the rater role in this project.") % {"name": user})
    if rater := study.raters.filter(user=user).first():
        rater.withdrawn_at = None
    else:
        rater = enrol(study, user)
        rater.joined_at = timezone.now()
    rater.save()
    assign_first_round(study)
    if not rater.assignments.exists():
        raise Refusal(_("%(name)s is confined to a site that has none of these cases.") % {"name": user})
    mark_unblinded(study)
    audit.record("study.rater_added", project=study.project, actor=actor, target=study, user=user.pk)


@transaction.atomic
def withdraw_rater(*, rater: StudyRater, actor: User | None) -> None:
    """Their reads stay. In a split, their unread cases go to others."""
    study = rater.study
    require_open(study)
    if study.raters.filter(pk=rater.pk, withdrawn_at=None).update(withdrawn_at=timezone.now()):
        assign_first_round(study)
        audit.record(
            "study.rater_withdrew", project=study.project, actor=actor, target=study, user=rater.user_id
        )


def describe_rater(*, rater: StudyRater, training: str, years: int) -> None:
    """Asked once: it also answers for their other studies that lack it."""
    theirs = (
        StudyRater.objects.filter(user=rater.user, training="") if rater.user else StudyRater.objects.none()
    )
    (theirs | StudyRater.objects.filter(pk=rater.pk)).update(training=training, years=years)
