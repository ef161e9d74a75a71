"""What became of each case. Nothing is overwritten, so follow-up can be read as it stood at any time."""

from datetime import datetime, timedelta
from typing import Self

from django.db import models
from django.db.models import Exists, Max, OuterRef
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.models.records import Case
from annotations.sheets.follow_up.course import Course
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, User
from oralsite.projects.roles import SEE_RESULTS


class Treatment(models.TextChoices):
    OBSERVATION = "observation", _("Observation")
    EXCISION = "excision", _("Excision")
    LASER = "laser", _("Laser")
    OTHER = "other", _("Other treatment")


class FollowUps(ProjectQuerySet["FollowUp"]):
    project_path = "case__project"
    site_path = "case__patient__site"
    roles = SEE_RESULTS

    def standing(self, at: datetime | None = None) -> Self:
        """Each case's revision that stood `at` a time, or else now."""
        until = {"at__lte": at} if at else {}
        later = FollowUp.objects.filter(case=OuterRef("case"), revision__gt=OuterRef("revision"), **until)
        return self.filter(~Exists(later), **until)

    def as_of(self, at: datetime | None = None) -> Self:
        """Those that stood then, without the withdrawn ones."""
        return self.standing(at).filter(days__isnull=False)


class FollowUp(models.Model):
    """One revision of a case's follow-up. Each time is in days from the start."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="follow_ups")
    revision = models.PositiveIntegerField()
    start = models.DateField(null=True, help_text="Empty where only durations were given.")
    days = models.FloatField(null=True, help_text="To the last contact. Empty withdraws the follow-up.")
    transformation = models.FloatField(null=True)
    recurrence = models.FloatField(null=True)
    death = models.FloatField(null=True)
    treatment = models.CharField(_("treatment"), max_length=20, choices=Treatment, blank=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    objects = FollowUps.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("case", "revision", name="one_follow_up_per_revision")]

    @property
    def course(self) -> Course | None:
        if self.days is None:
            return None
        return Course(self.days, self.start, self.transformation, self.recurrence, self.death, self.treatment)


class FollowUpVersions(ProjectQuerySet["FollowUpVersion"]):
    common_to_sites = True
    roles = SEE_RESULTS


class FollowUpVersion(models.Model):
    """A name for the project's follow-up as it stood at one time."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="follow_up_versions")
    number = models.PositiveIntegerField(help_text="Within the project.")
    name = models.CharField(_("name"), max_length=120)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    objects = FollowUpVersions.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint("project", "number", name="one_follow_up_version_per_number")]

    def __str__(self) -> str:
        return self.name


def take_turn(project: Project) -> datetime:
    """Lock the project, and give a time after its every revision and version, whatever the clocks say."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    earlier = (FollowUp.objects.filter(case__project=project), project.follow_up_versions.all())
    lasts = (rows.aggregate(last=Max("at"))["last"] for rows in earlier)
    return max([timezone.now(), *(last + timedelta(microseconds=1) for last in lasts if last)])
