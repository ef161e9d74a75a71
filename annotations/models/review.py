"""Who is to annotate which image, and what the reviewer said."""

from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.models.images import Image
from annotations.models.regions import Region, own_regions
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Membership, User

MAX_COMMENT_LENGTH = 2000


class TaskState(models.TextChoices):
    ASSIGNED = "assigned", _("To do")
    RETURNED = "returned", _("Returned")
    SUBMITTED = "submitted", _("Submitted")
    APPROVED = "approved", _("Approved")


class Tasks(ProjectQuerySet["Task"]):
    project_path = "image__project"
    site_path = "image__case__patient__site"
    open_to_blinded = True

    def share_of(self, member: Membership) -> Q:
        return Q(annotator=member.user_id) if member.works_alone else Q()

    def unfinished(self) -> Self:
        return self.filter(state__in=Task.UNFINISHED)


class Task(models.Model):
    """One image in one person's queue. Their work on it is the regions that they drew there."""

    UNFINISHED = (TaskState.ASSIGNED, TaskState.RETURNED)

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
        return self.state in self.UNFINISHED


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
