from django.db import models
from django.utils import timezone

from annotations.models.images import ImageKind
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, Site, User
from oralsite.projects.roles import CURATE


class Batches(ProjectQuerySet["Batch"]):
    site_path = "site"
    roles = CURATE


class Batch(models.Model):
    """Files dropped into the browser together, and the choices that turn them into one import."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    site = models.ForeignKey(Site, models.RESTRICT, null=True, related_name="+")
    kind = models.CharField(max_length=20, choices=ImageKind)
    columns = models.JSONField(default=dict, help_text="Our field, and the sheet's column that holds it.")
    values = models.JSONField(default=dict, help_text="For each field, what the sheet's words stand for.")
    accepted = models.JSONField(default=list, help_text="The doubtful changes that are to go through.")
    shown = models.JSONField(default=list, help_text="The key of each change that the import may make.")
    fingerprint = models.CharField(
        max_length=64, blank=True, help_text="Of the files' names, sizes and dates."
    )
    survey = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="surveyed_batch")
    contents = models.JSONField(null=True, help_text="What the survey found among the files.")
    sheet_name = models.CharField(max_length=255, blank=True)
    sheet_problem = models.TextField(blank=True)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="batch")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    active_at = models.DateTimeField(default=timezone.now)

    objects = Batches.as_manager()

    @property
    def is_busy(self) -> bool:
        return any(job and job.is_active for job in (self.survey, self.job))


class Uploads(ProjectQuerySet["Upload"]):
    project_path = "batch__project"
    site_path = "batch__site"
    roles = CURATE


class Upload(models.Model):
    """A file on its way in. It arrives in chunks, so a broken connection costs one of them."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    received = models.PositiveBigIntegerField(default=0)
    chunks = models.JSONField(default=list, help_text="Storage names, in order.")

    objects = Uploads.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("batch", "name", name="one_upload_per_name")]
