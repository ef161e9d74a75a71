from django.db import models
from django.db.models import UniqueConstraint

from annotations.models import Image
from classifier.plans.backbones import backbone_title
from oralsite.files.models import derived_folder
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project
from oralsite.projects.roles import SEE_RESULTS


class Encoders(ProjectQuerySet["Encoder"]):
    common_to_sites = True
    roles = SEE_RESULTS


class Encoder(models.Model):
    """A frozen network, pooled and mirrored in one way. It outlives its features, to tell how fast it is."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="encoders")
    fingerprint = models.CharField(max_length=64, help_text="Of all that decides its output, on any device.")
    backbone = models.CharField(max_length=100)
    pooling = models.CharField(max_length=20)
    own_pooling = models.BooleanField(help_text="It is what the network gives unless a plan says otherwise.")
    views = models.PositiveSmallIntegerField()
    width = models.PositiveIntegerField(help_text="How many features it gives for a tile.")
    hub_id = models.CharField(max_length=200, blank=True)
    stamp = models.CharField(max_length=64, help_text="Of its files, by which it is known without loading.")
    initial_weights = models.JSONField()
    device = models.CharField(max_length=200, help_text="Where it last embedded.")
    timed_tiles = models.FloatField(default=0, help_text="On that device, with earlier ones counting less.")
    timed_seconds = models.FloatField(default=0)
    loaded_at = models.DateTimeField()

    objects = Encoders.as_manager()

    class Meta:
        constraints = [UniqueConstraint("project", "fingerprint", name="one_encoder_for_a_fingerprint")]

    @property
    def title(self) -> str:
        return backbone_title(self.backbone)


class FeatureSets(ProjectQuerySet["FeatureSet"]):
    project_path = "encoder__project"
    common_to_sites = True
    roles = SEE_RESULTS


class FeatureSet(models.Model):
    """The features of one encoder at one scale: what is listed, exported and deleted together."""

    encoder = models.ForeignKey(Encoder, models.CASCADE, related_name="sets")
    size = models.PositiveIntegerField(help_text="The side, in pixels, at which tiles are read.")
    microns = models.FloatField(help_text="For each of those pixels. 0 where slides state no scale.")

    objects = FeatureSets.as_manager()

    class Meta:
        constraints = [UniqueConstraint("encoder", "size", "microns", name="one_feature_set_for_a_scale")]


class SlidesFeatures(ProjectQuerySet["SlideFeatures"]):
    project_path = "image__project"
    site_path = "image__case__patient__site"
    roles = SEE_RESULTS


class SlideFeatures(models.Model):
    """Which of a slide's tiles are in storage. Two images of one picture each have their own."""

    comes_by_itself = True

    feature_set = models.ForeignKey(FeatureSet, models.CASCADE, related_name="slides")
    image = models.ForeignKey(Image, models.CASCADE, related_name="features")
    side = models.PositiveIntegerField(help_text="Of a tile, in the slide's own pixels.")
    pyramid_version = models.PositiveSmallIntegerField()
    stored_states = models.BinaryField(default=b"", help_text="Of each tile of the grid.")
    tiles = models.PositiveIntegerField(default=0)
    damaged_tiles = models.PositiveIntegerField(default=0)

    objects = SlidesFeatures.as_manager()

    class Meta:
        constraints = [
            UniqueConstraint("feature_set", "image", "side", "pyramid_version", name="one_grid_for_a_slide")
        ]

    @staticmethod
    def folder_of(image: Image) -> str:
        return f"{derived_folder(image.project_id)}features/{image.pk}/"

    @property
    def folder(self) -> str:
        return f"{self.folder_of(self.image)}{self.pk}/"


class QueuedSlides(ProjectQuerySet["QueuedSlide"]):
    project_path = "image__project"
    roles = SEE_RESULTS


class QueuedSlide(models.Model):
    """A slide that a job has yet to embed. Unlike a job's payload, it goes when its image does."""

    comes_by_itself = True

    job = models.ForeignKey(Job, models.CASCADE, related_name="queued_slides")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    stored_tiling = models.BinaryField()
    tiles = models.PositiveIntegerField(help_text="How many of them were missing.")

    objects = QueuedSlides.as_manager()
