from typing import Any

from django.db import models

from annotations.models import Label
from classifier.models.outliners import Outliner


class HasOutliner(models.Model):
    """The outliner that says where a whole image is sampled. Runs and validations keep their own."""

    outliner = models.ForeignKey(Outliner, models.RESTRICT, null=True, related_name="%(class)ss")
    outliner_labels = models.JSONField(default=list, help_text="The places of those that are sampled.")

    class Meta:
        abstract = True

    @property
    def pairing(self) -> dict[str, Any]:
        return {"outliner": self.outliner, "outliner_labels": self.outliner_labels}

    @property
    def sampled_labels(self) -> list[Label]:
        """Empty for cutouts, which lie along the border."""
        return [self.outliner.labels[place] for place in self.outliner_labels] if self.outliner else []
