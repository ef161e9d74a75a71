from collections.abc import Iterable
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from classifier.metrics.arrays import Floats


class Unit(models.TextChoices):
    """What gets one score and one call."""

    CASE = "case", _("case")
    IMAGE = "image", _("image")
    REGION = "region", _("region")
    SAMPLE = "sample", _("sample")


class PredictionTarget(models.Model):
    """What is told apart, for which unit, on which images. A predictor keeps its dataset's."""

    unit = models.CharField(max_length=20, choices=Unit)
    scale = models.JSONField(help_text="The project's grades at the time.")
    positive = models.JSONField(help_text="The grades that counted as positive.")
    grades = models.JSONField(default=list, help_text="The classes, where more than two are told apart.")
    domain = models.JSONField(default=dict, help_text="The kinds and scales of its images.")

    class Meta:
        abstract = True

    @property
    def target(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in PredictionTarget._meta.fields}

    @property
    def negative(self) -> list[str]:
        return [grade for grade in self.scale if grade not in self.positive]

    @property
    def positive_classes(self) -> list[bool]:
        """Of each class that a model of it tells apart."""
        return [grade in self.positive for grade in self.grades] or [False, True]

    @property
    def heat_classes(self) -> list[tuple[str, list[bool]]]:
        """What a heat map can show evidence for: each side, and each grade that is not a side by itself."""
        positive = self.positive_classes
        sides = [(self.side(True), positive), (self.side(False), [not one for one in positive])]
        each = [(grade, [one == grade for one in self.grades]) for grade in self.grades]
        return sides + [one for one in each if one[1] not in (sides[0][1], sides[1][1])]

    def class_of(self, grade: str) -> int:
        return self.grades.index(grade) if self.grades else int(grade in self.positive)

    def scores(self, probabilities: Floats) -> Floats:
        """The probability of a positive grade. A baseline has two classes whatever the model has."""
        return (
            probabilities[..., 1] if probabilities.shape[-1] == 2 else probabilities @ self.positive_classes
        )

    def side(self, positive: bool) -> str:
        """Its name: all its grades."""
        return " / ".join(self.positive if positive else self.negative)

    def grade(self, positive: bool, probabilities: Iterable[float] | None) -> str | None:
        """The likeliest on the side that was called, so that grade and call agree. None if it gave none."""
        if probabilities is None or not self.grades:
            return None
        likelihood = dict(zip(self.grades, probabilities, strict=True))
        side = [one for one in self.grades if (one in self.positive) == positive and likelihood[one] > 0]
        return max(side, key=likelihood.__getitem__, default=None)

    def call(self, positive: bool, probabilities: Iterable[float] | None = None) -> str:
        """A grade only if the model predicted it."""
        return self.grade(positive, probabilities) or self.side(positive)
