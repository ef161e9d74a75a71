"""A change can arrive long after it was drawn: from an old tab, or from a browser that was offline."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.models import Approval, Image, Region, Task, TaskState
from oralsite.projects.models import User
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class Seen:
    """How review stood on an image when a page showed it. `tasks` gives each task's state, by its id."""

    at: datetime
    tasks: Mapping[str, str]

    @classmethod
    def now(cls, image: Image, user: User) -> "Seen":
        at, tasks = timezone.now(), Task.objects.visible_to(user).filter(image=image)
        return cls(at, {str(pk): state for pk, state in tasks.values_list("pk", "state")})

    def shows(self, task: Task) -> bool:
        """Not so for work that has gone round, and is in the same state a second time."""
        return self.tasks.get(str(task.pk)) == task.state and (task.submitted_at or self.at) <= self.at


class StaleChange(Refusal):
    """Review has moved on since the change was made. Its author decides whether it is still wanted."""


def require_current(image: Image, region: Region | None, user: User, seen: Seen) -> None:
    """`region` is None for a new one. Work that is to do takes any change, and so does a reviewer's desk."""
    author = region.author_id if region else user.pk
    task = image.tasks.filter(annotator=author).first() if author else None
    if task and not seen.shows(task):
        if task.state == TaskState.APPROVED:
            raise StaleChange(_("The work on this image has been approved. Saving would reopen it."))
        if author == user.pk and task.state == TaskState.SUBMITTED:
            raise StaleChange(_("You have submitted this image. Saving would change what you handed in."))
        if author == user.pk and task.state == TaskState.RETURNED:
            raise StaleChange(_("The reviewer has returned this image, without seeing these changes."))
    if region and Approval.objects.filter(region=region, at__gt=seen.at).exists():
        raise StaleChange(_("This region has been approved. Saving would withdraw the approval."))
