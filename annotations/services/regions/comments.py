"""Comments pinned to regions."""

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Comment, Region
from annotations.models.review import MAX_COMMENT_LENGTH
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.projects.roles import REVIEW
from oralsite.refusal import Refusal


@transaction.atomic
def add_comment(*, region: Region, text: str, author: User) -> Comment:
    if not 0 < len(text.strip()) <= MAX_COMMENT_LENGTH:
        raise Refusal(_("Write a comment of up to %(most)d characters.") % {"most": MAX_COMMENT_LENGTH})
    project = region.image.project
    by_reviewer = author.memberships.get(project=project).holds(REVIEW)
    comment = Comment.objects.create(region=region, author=author, by_reviewer=by_reviewer, text=text.strip())
    audit.record("comment.added", project=project, actor=author, target=comment)
    return comment


@transaction.atomic
def set_resolved(*, region: Region, resolved: bool, actor: User) -> None:
    Comment.objects.visible_to(actor).filter(region=region).update(resolved=resolved)
    action = "comments.resolved" if resolved else "comments.reopened"
    audit.record(action, project=region.image.project, actor=actor, target=region.image)
