"""How many models were tried on some patients. The best of many looks better than it is."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from classifier.models import DeletedModel, Evaluation, Experiment, Predictor, Sample
from classifier.services.evaluation.looks import selections_on_locked
from oralsite.projects.models import Project


def models_tried(project: Project, patients: Collection[int], *, before: datetime | None = None) -> int:
    """Those that have, or had before they were deleted, held-out results on any of the patients.

    A search's trials choose a design, and do not count. Its finalists count on the locked patients,
    each with all its realisations if those patients chose among them.
    """
    wanted = list(patients)
    finished, tests = Experiment.objects.filter(project=project).finished(), Evaluation.objects.all()
    deleted = project.deleted_models.filter(patients__in=wanted)
    if before:
        finished = finished.filter(job__finished_at__lt=before)
        tests, deleted = tests.filter(created_at__lt=before), deleted.filter(finished_at__lt=before)
    samples = Sample.objects.filter(dataset=OuterRef("dataset"), case__patient__in=wanted)
    by_folds = finished.filter(Exists(_in_a_fold(samples, OuterRef("split"))))
    by_test = finished.filter(
        Exists(samples.filter(locked=True)), pk__in=tests.exclude(results=None).values("experiment")
    )
    tried = set(by_folds.values_list("pk", flat=True)) | set(by_test.values_list("pk", flat=True))
    realisations = {one.predictor.pk: one.count for one in selections_on_locked(project)}
    return sum(realisations.get(pk, 1) for pk in tried) + deleted.distinct().count()


def remember_tried(predictor: Predictor) -> None:
    """Before it is deleted. One that was tested on locked patients never is."""
    experiment = Experiment.objects.filter(pk=predictor.pk).finished().first()
    if experiment is None:
        return
    tested = _in_a_fold(experiment.dataset.samples.all(), experiment.split_id)
    deleted = DeletedModel.objects.create(
        project=experiment.project, finished_at=experiment.job.finished_at or experiment.created_at
    )
    deleted.patients.set(set(tested.values_list("case__patient", flat=True)))


def _in_a_fold(samples: QuerySet[Sample], split: int | OuterRef) -> QuerySet[Sample]:
    return samples.filter(
        locked=False, case__patient__places__split=split, case__patient__places__fold__isnull=False
    )
