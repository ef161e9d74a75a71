"""An outliner, its labels, and the images that taught it."""

from typing import Any, Self

from django.db import models
from django.db.models import Exists, OuterRef
from django.utils.functional import cached_property
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from shapely import Polygon

from annotations.geometry.repair import Outline, from_geojson
from annotations.models import Image, ImageKind, Label, Patient
from annotations.models.regions import RegionOrigin
from classifier.plans.outlining import Settings
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, User
from oralsite.projects.roles import SEE_RESULTS

MAX_NAME_LENGTH = 120


class NotTaught(models.TextChoices):
    """Why an outlined image did not teach."""

    OTHER_KIND = "other_kind", _("Images of the other kind")
    EXCLUDED = "excluded", _("Images of excluded cases")
    LOCKED = "locked", _("Images of locked patients")
    UNCHECKED = "unchecked", _("Images whose proposed outlines nobody has checked")
    UNAPPROVED = "unapproved", _("Images with outlines that are not approved")


class Outliners(ProjectQuerySet["Outliner"]):
    roles = SEE_RESULTS

    def taught(self) -> Self:
        return self.exclude(weights="")

    def newest(self) -> Self:
        """Of each name, the last round among these."""
        later = self.filter(project=OuterRef("project"), name=OuterRef("name"), round__gt=OuterRef("round"))
        return self.filter(~Exists(later))


class Outliner(models.Model):
    """Once taught, it never changes. Teaching again makes the next round under the same name."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="outliners")
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    round = models.PositiveIntegerField(default=1)
    stored_settings = models.JSONField()
    neutral = models.BooleanField(default=False, help_text="Its labels say nothing of the diagnosis.")
    loaded = models.BooleanField(default=False, help_text="It came in a model file.")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="outliner")
    weights = models.CharField(max_length=255, blank=True, help_text="Storage name. Empty until taught.")
    environment = models.JSONField(default=dict, help_text="Device, versions and initial weights.")
    curve_sizes = models.JSONField(default=list, help_text="How many images taught each point of its curve.")
    left_out = models.JSONField(default=dict, help_text="How many outlined images did not teach, by reason.")
    # With those behind the proposals that taught it. Images too, since one may move to another patient.
    learnt_patients = models.ManyToManyField(Patient, related_name="outliners")
    learnt_images = models.ManyToManyField(Image, related_name="outliners")
    erased_patients = models.PositiveIntegerField(default=0, help_text="How many were erased afterwards.")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Outliners.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint("project", "name", "round", name="one_outliner_per_round")]

    def __str__(self) -> str:
        if self.round == 1:
            return self.name
        return gettext("%(name)s, round %(round)d") % {"name": self.name, "round": self.round}

    @property
    def settings(self) -> Settings:
        return Settings.from_json(self.stored_settings)

    @property
    def kind(self) -> ImageKind:
        return ImageKind.HISTOLOGY if self.settings.histology else ImageKind.PHOTOGRAPH

    @cached_property
    def labels(self) -> list[Label]:
        return [link.label for link in self.label_links.select_related("label")]

    @property
    def rounds(self) -> Outliners:
        return self.project.outliners.filter(name=self.name)

    @property
    def gives_border(self) -> bool:
        """It runs between the first label and the second."""
        return self.settings.histology and self.settings.labels >= 2

    @property
    def carries_diagnosis(self) -> bool:
        """Then whoever taught it has been seen, as by a model. A label may gain a grade later."""
        return not self.neutral or any(label.grade for label in self.labels)

    @property
    def omissions(self) -> list[tuple[str, int]]:
        return [(str(reason.label), self.left_out[reason]) for reason in NotTaught if reason in self.left_out]

    def patients_seen(self) -> frozenset[int]:
        named = self.learnt_patients.values_list("pk", flat=True)
        return frozenset([*named, *self.learnt_images.values_list("case__patient", flat=True)])


class OutlinerRows(ProjectQuerySet[Any]):
    project_path = "outliner__project"
    roles = SEE_RESULTS


class OutlinerLabel(models.Model):
    """In the order of their ids."""

    outliner = models.ForeignKey(Outliner, models.CASCADE, related_name="label_links")
    label = models.ForeignKey(Label, models.RESTRICT, related_name="outliner_links")

    objects = OutlinerRows.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("outliner", "label", name="one_link_per_label")]


class TaughtImage(models.Model):
    """An image's outlines as they taught, and how a fit without its patient outlined it."""

    outliner = models.ForeignKey(Outliner, models.CASCADE, related_name="taught_images")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    person = models.IntegerField(help_text="The same for a patient's images, and for patients who share one.")
    origin = models.CharField(max_length=20, choices=RegionOrigin)
    stored_outlines = models.JSONField(help_text="For each label, GeoJSON or null.")
    stored_proposal = models.JSONField(null=True, help_text="The same, as proposed while it was held out.")
    dice = models.JSONField(null=True, help_text="For each label. Empty where the image is not scored.")
    curve = models.JSONField(default=list, help_text="Its mean Dice at each of the outliner's curve sizes.")
    annotators_dice = models.FloatField(null=True, help_text="Between the people who each drew on it.")

    objects = OutlinerRows.as_manager()

    class Meta:
        ordering = ["pk"]

    @property
    def outlines(self) -> list[Outline]:
        return [from_geojson(one) if one else Polygon() for one in self.stored_outlines]

    @property
    def proposed_outlines(self) -> list[Outline]:
        return [from_geojson(one) if one else Polygon() for one in self.stored_proposal or []]

    @property
    def mean_dice(self) -> float | None:
        known = [one for one in self.dice or [] if one is not None]
        return sum(known) / len(known) if known else None
