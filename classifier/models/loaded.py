from django.db import models

from classifier.models.predictors import Predictor
from classifier.models.stored_plans import HasPlan
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.roles import SEE_RESULTS


class LoadedModels(ProjectQuerySet["LoadedModel"]):
    roles = SEE_RESULTS


class LoadedModel(Predictor, HasPlan):
    """A final refit from a model file. Nothing says which patients it has seen."""

    weights = models.CharField(max_length=255, help_text="Storage name of the part that trained.")
    calibration = models.JSONField(null=True, help_text="Slope and offsets.")
    environment = models.JSONField(null=True, help_text="Device, versions and initial weights.")
    heat_limit = models.FloatField(help_text="The evidence at which its heat maps saturate.")
    training_data = models.JSONField(
        help_text="Hash, kind, size and scale of the samples that it learnt from."
    )
    card = models.TextField()

    objects = LoadedModels.as_manager()  # type: ignore[misc]
