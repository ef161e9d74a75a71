"""Who may rule in a study, and what they knew when they did."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotations.models import Sighting
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.projects.roles import ADJUDICATE, REVIEW
from oralsite.refusal import Refusal
from raters.models import Adjudicator, Blinding, Read, Study, StudyCase
from raters.services.closing.visibility import has_seen_results
from raters.services.design.blinding import unblinded_members
from raters.services.design.locking import require_opened


def possible_adjudicators(project: Project) -> list[User]:
    """A study pools the sites, and its reads would tell a blinded annotator the diagnoses."""
    members = project.memberships.filter(user__is_active=True, site=None).select_related("user")
    ordered = members.order_by("user__name", "user__pk")
    return [one.user for one in ordered if one.holds(ADJUDICATE) and not one.is_blinded]


@transaction.atomic
def name_adjudicator(*, study: Study, user: User, actor: User | None) -> Adjudicator:
    require_opened(study)
    if user not in possible_adjudicators(study.project):
        raise Refusal(
            _("%(name)s does not have the adjudicator role for the whole project.") % {"name": user}
        )
    named, is_new = study.adjudicators.get_or_create(user=user)
    if is_new:
        audit.record(
            "study.adjudicator_named", project=study.project, actor=actor, target=study, user=user.pk
        )
    return named


@transaction.atomic
def remove_adjudicator(*, named: Adjudicator, actor: User | None) -> None:
    """Their rulings stay."""
    study, user = named.study, named.user_id
    named.delete()
    audit.record("study.adjudicator_removed", project=study.project, actor=actor, target=study, user=user)


def named_for(user: User) -> QuerySet[Study]:
    """The studies for which a lead named them, for as long as they hold the role."""
    return Study.objects.visible_to(user, ADJUDICATE).filter(adjudicators__user=user.pk)


def open_to_rulings_by(user: User) -> QuerySet[Study]:
    reviewed = Study.objects.visible_to(user, REVIEW)
    return Study.objects.closed().filter(Q(pk__in=reviewed) | Q(pk__in=named_for(user)))


def blinding_in(study: Study, user: User, entry: StudyCase | None = None) -> Blinding:
    """How a ruling of theirs is marked now. Without `entry`, as far as that holds for every case."""
    reads = Read.objects.filter(assignment__rater__user=user)
    if has_seen_results(study, user):
        return Blinding.RESULTS
    if entry and Sighting.objects.filter(user=user, case=entry.case_id).exists():
        return Blinding.REFERENCE
    if user.pk in unblinded_members(study.project):
        return Blinding.ROLE
    if reads.filter(assignment__rater__study=study).exists():
        return Blinding.RATER
    if entry and reads.filter(assignment__study_case__case=entry.case_id, aided=True).exists():
        return Blinding.MODEL
    return Blinding.BLIND
