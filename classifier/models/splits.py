from collections import defaultdict

from django.db import models

from annotations.models import Patient
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project
from oralsite.projects.roles import SEE_RESULTS


class Splits(ProjectQuerySet["Split"]):
    roles = SEE_RESULTS


class Split(models.Model):
    """Which fold tests each patient. Experiments on one split are paired."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="splits")
    protocol = models.CharField(max_length=40)
    fold_count = models.PositiveIntegerField()

    objects = Splits.as_manager()

    def test_patients(self) -> list[frozenset[int]]:
        """The ids of the patients that each fold tests."""
        tested = defaultdict(set)
        for fold, patient in self.places.values_list("fold", "patient"):
            tested[fold].add(patient)
        return [frozenset(tested[fold]) for fold in range(1, self.fold_count + 1)]


class Places(ProjectQuerySet["Place"]):
    project_path = "split__project"
    roles = SEE_RESULTS


class Place(models.Model):
    split = models.ForeignKey(Split, models.CASCADE, related_name="places")
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="places")
    fold = models.PositiveIntegerField(
        null=True, help_text="Empty for one who only trains, as in a hold-out."
    )

    objects = Places.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("split", "patient", name="one_place_per_patient")]
