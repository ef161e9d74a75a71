from typing import Any

from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.roles import EVERYONE, MANAGE, SEE_CASES, Role, Roles
from oralsite.projects.user import User


class OwnProjects(ProjectQuerySet["Project"]):
    project_path = "pk"
    common_to_sites = True
    roles = EVERYONE

    def admits_blinded(self, roles: Roles | None) -> bool:
        """They belong to the project, but no page that asks for a role in it opens for them."""
        return roles is None or Role.RATER in roles


class Project(models.Model):
    name = models.CharField(_("name"), max_length=120)
    scale = models.JSONField(help_text="The grades, mildest first.")
    positive = models.JSONField(help_text="The grades that count as positive.")
    cutout_size = models.PositiveIntegerField(default=256)
    review_required = models.BooleanField(default=False)
    hide_annotators = models.BooleanField(default=False, help_text="From one another.")
    hide_diagnosis = models.BooleanField(default=False, help_text="From annotators.")
    require_totp = models.BooleanField(default=False)
    synthetic = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OwnProjects.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Lower("name"), name="one_project_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def negative(self) -> list[str]:
        return [grade for grade in self.scale if grade not in self.positive]


class Sites(ProjectQuerySet["Site"]):
    site_path = "pk"


class CurrentSites(models.Manager["Site"]):
    def get_queryset(self) -> Sites:
        return Sites(self.model, using=self._db).filter(retired=False)

    def visible_to(self, user: Any, roles: Roles | None = None) -> Sites:
        return self.get_queryset().visible_to(user, roles)


class Site(models.Model):
    """A retired one was merged or removed, or is a former name. Only frozen results and sheets know it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sites")
    name = models.CharField(_("name"), max_length=120)
    retired = models.BooleanField(default=False)
    merged_into = models.CharField(max_length=120, blank=True, help_text="The name of the site that took it.")
    renamed_patients = models.BooleanField(
        default=False, help_text="The merge gave some of its patients a new pseudonym."
    )

    objects = CurrentSites()
    with_retired = Sites.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                "project", Lower("name"), condition=models.Q(retired=False), name="one_site_per_name"
            )
        ]

    def __str__(self) -> str:
        return self.name


class Grant(models.Model):
    """Roles in a project, everywhere or confined to one site."""

    roles = models.JSONField(default=list)
    site = models.ForeignKey(Site, models.RESTRICT, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True

    def holds(self, roles: Roles) -> bool:
        return not roles.isdisjoint(self.roles)

    @property
    def role_names(self) -> list[str]:
        return [str(role.label) for role in Role if role in self.roles]


class Memberships(ProjectQuerySet["Membership"]):
    roles = MANAGE


class Membership(Grant):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")

    objects = Memberships.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("project", "user", name="one_membership_per_project")]

    @property
    def only_annotates(self) -> bool:
        return SEE_CASES.intersection(self.roles) == {Role.ANNOTATOR}

    @property
    def is_blinded(self) -> bool:
        """They reach only the images in their queue, and learn nothing of the cases."""
        return self.only_annotates and self.project.hide_diagnosis

    @property
    def works_alone(self) -> bool:
        """They see only their own regions. So do the blinded, since another's label is a diagnosis."""
        return self.only_annotates and (self.project.hide_annotators or self.project.hide_diagnosis)


class Invitations(ProjectQuerySet["Invitation"]):
    roles = MANAGE


class Invitation(Grant):
    """A link that works once. Without a project, it creates the installation's first account."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    token_hash = models.CharField(max_length=64, unique=True)
    note = models.CharField(max_length=150, blank=True)
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="invitations")
    expires_at = models.DateTimeField()

    objects = Invitations.as_manager()


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)


class AuditEntries(ProjectQuerySet["AuditEntry"]):
    roles = MANAGE


class AuditEntry(models.Model):
    """Append-only: see append_only.py. Without a project, it is about an account."""

    project = models.ForeignKey(
        Project, models.DO_NOTHING, null=True, db_constraint=False, related_name="audit_entries"
    )
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=60)
    target_type = models.CharField(max_length=60)
    target_id = models.CharField(max_length=40)
    detail = models.JSONField(default=dict)
    at = models.DateTimeField(auto_now_add=True)

    objects = AuditEntries.as_manager()

    class Meta:
        # Every command looks for deleted projects as it starts.
        indexes = [
            models.Index(fields=["project"], condition=models.Q(action="project.deleted"), name="deletions")
        ]

    @property
    def in_words(self) -> str:
        return self.action.replace(".", ": ").replace("_", " ").capitalize()

    @property
    def record(self) -> str:
        return f"{self.target_type.partition('.')[2]} {self.target_id}"

    @property
    def detail_in_words(self) -> str:
        return "; ".join(
            f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
            for name, value in self.detail.items()
            if value is not None
        )
