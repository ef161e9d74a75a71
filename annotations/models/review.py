"""Who is to annotate which image, and what the reviewer said."""

from typing import Any, Self

from django.db import models
from django.db.models import Case, Exists, OuterRef, Q, Value, When
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.models.images import Image
from annotations.models.regions import Region, own_regions
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Membership, User
from oralsite.projects.roles import DRAW

MAX_COMMENT_LENGTH = 2000


class TaskState(models.TextChoices):
    ASSIGNED = "assigned", _("To do")
    RETURNED = "returned", _("Returned")
    SUBMITTED = "submitted", _("Submitted")
    APPROVED = "approved", _("Approved")


class Pause(models.TextChoices):
    """Why nobody is to work on a task for now."""

    EXCLUDED = "excluded", _("Its case is excluded")
    OUT_OF_REACH = "out_of_reach", _("They can no longer draw on this image")


# Shown in place of a state, and never stored: a task goes on where it was once the cause has passed.
PAUSED = "paused"
SHOWN_STATES = [*TaskState.choices, (PAUSED, _("Paused"))]
UNFINISHED = (TaskState.ASSIGNED, TaskState.RETURNED)


def _excluded() -> Q:
    """Without review, submitted work is done, and waits for nobody."""
    waiting = Q(state__in=UNFINISHED) | Q(state=TaskState.SUBMITTED, image__project__review_required=True)
    return waiting & ~Q(image__case__exclusion_reason="")


def _out_of_reach() -> Q:
    able = Membership.objects.filter(
        Q(site=None) | Q(site=OuterRef("image__case__patient__site")),
        # SQLite cannot look into a JSON list.
        Q(*(Q(roles__icontains=role) for role in sorted(DRAW)), _connector=Q.OR),
        project=OuterRef("image__project"),
        user=OuterRef("annotator"),
        user__is_active=True,
    )
    return Q(~Exists(able), state__in=UNFINISHED)


class Tasks(ProjectQuerySet["Task"]):
    project_path = "image__project"
    site_path = "image__case__patient__site"
    open_to_blinded = True

    def share_of(self, member: Membership) -> Q:
        return Q(annotator=member.user_id) if member.works_alone else Q()

    def unpaused(self) -> Self:
        return self.exclude(_excluded() | _out_of_reach())

    def unfinished(self) -> Self:
        """Those that wait for their annotator."""
        return self.unsubmitted().unpaused()

    def unsubmitted(self) -> Self:
        return self.filter(state__in=UNFINISHED)

    def staffed(self) -> Self:
        """Those that count as one of their image's annotators."""
        return self.exclude(_out_of_reach())

    def with_pause(self) -> Any:
        """Each with its `pause`, which is empty for most, and its `shown_state`."""
        causes = (
            When(_excluded(), then=Value(Pause.EXCLUDED.value)),
            When(_out_of_reach(), then=Value(Pause.OUT_OF_REACH.value)),
        )
        return self.annotate(
            pause=Case(*causes, default=Value("")),
            shown_state=Case(When(pause="", then="state"), default=Value(PAUSED)),
        )


class Task(models.Model):
    """One image in one person's queue. Their work on it is the regions that they drew there."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="tasks")
    annotator = models.ForeignKey(User, models.PROTECT, related_name="annotation_tasks")
    number = models.PositiveIntegerField(help_text="Its place in the annotator's queue.")
    state = models.CharField(max_length=20, choices=TaskState, default=TaskState.ASSIGNED)
    note = models.TextField(blank=True, help_text="Why it was last returned.")
    submitted_at = models.DateTimeField(null=True)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = Tasks.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint("image", "annotator", name="one_task_per_annotator")]

    @property
    def neutral_name(self) -> str:
        return gettext("Image %(number)d") % {"number": self.number}

    @property
    def is_unfinished(self) -> bool:
        return self.state in UNFINISHED

    @property
    def why_paused(self) -> str:
        """For a task that was read `with_pause`."""
        return str(dict(Pause.choices).get(getattr(self, "pause", ""), ""))


class Approvals(ProjectQuerySet["Approval"]):
    project_path = "region__image__project"
    site_path = "region__image__case__patient__site"
    open_to_blinded = True

    def share_of(self, member: Membership) -> Q:
        return own_regions(member, "region__")


class Approval(models.Model):
    """It holds for one version of a region."""

    region = models.OneToOneField(Region, models.CASCADE, related_name="approval")
    version = models.PositiveIntegerField()
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")
    own_work = models.BooleanField(help_text="A lead approved what they had drawn themselves.")
    at = models.DateTimeField(auto_now_add=True)

    objects = Approvals.as_manager()


class Comments(ProjectQuerySet["Comment"]):
    project_path = "region__image__project"
    site_path = "region__image__case__patient__site"
    open_to_blinded = True

    def share_of(self, member: Membership) -> Q:
        if not member.works_alone:
            return Q()
        return own_regions(member, "region__") & (Q(author=member.user_id) | Q(by_reviewer=True))


class Comment(models.Model):
    """A region's comments make one thread, which is open while any of them is unresolved."""

    region = models.ForeignKey(Region, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    by_reviewer = models.BooleanField()
    text = models.TextField()
    resolved = models.BooleanField(default=False)
    at = models.DateTimeField(auto_now_add=True)

    objects = Comments.as_manager()

    class Meta:
        ordering = ["pk"]
