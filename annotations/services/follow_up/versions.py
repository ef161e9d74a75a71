"""Name the follow-up as it stands, so that a result can say which it used."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import FollowUp, FollowUpVersion
from annotations.models.follow_up import take_turn
from annotations.sheets.text import folded, tidy
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.projects.roles import CURATE
from oralsite.refusal import Refusal

LONGEST_NAME = 120


@transaction.atomic
def name_version(*, project: Project, name: str, actor: User | None) -> FollowUpVersion:
    at, name = take_turn(project), tidy(name)
    earlier = list(project.follow_up_versions.all())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refusal(_("Give the version a name of at most %(limit)d characters.") % {"limit": LONGEST_NAME})
    if any(folded(one.name) == folded(name) for one in earlier):
        raise Refusal(_("There is already a version called “%(name)s”.") % {"name": name})
    if not FollowUp.objects.filter(case__project=project).as_of().exists():
        raise Refusal(_("No case has follow-up yet, so there is nothing to name."))
    number = max((one.number for one in earlier), default=0) + 1
    version = FollowUpVersion.objects.create(project=project, number=number, name=name, author=actor, at=at)
    audit.record("follow_up.version_named", project=project, actor=actor, target=version, number=number)
    return version


def versioned_by(user: User) -> QuerySet[Project]:
    """A version holds every site, so a member who is confined to one names none."""
    return Project.objects.visible_to(user, CURATE).filter(memberships__user=user, memberships__site=None)
