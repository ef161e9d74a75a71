"""How many models were tried on some patients. The best of many looks better than it is."""

from collections.abc import Collection, Iterable
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from classifier.models import (
    CombinedCohort,
    DeletedModel,
    Evaluation,
    Experiment,
    ImportedModel,
    Predictor,
    Sample,
    Validation,
)
from classifier.services.evaluation.looks import selections_on_locked
from oralsite.projects.models import Project


def models_tried(
    project: Project, patients: Collection[int], *, before: datetime | None = None, with_risks: bool = False
) -> int:
    """Those that have results on any of the patients, or had before they were deleted.

    A search's trials choose a design, and do not count. Its finalists count on the locked patients,
    each with all its realisations if those patients chose among them.
    A model of risk is no candidate for the diagnosis, while any model may be judged by the outcome.
    """
    wanted = list(patients)
    finished, tests = Experiment.objects.filter(project=project).finished(), Evaluation.objects.all()
    deleted = project.deleted_models.filter(patients__in=wanted)
    validated = Validation.objects.finished(before).filter(dataset__cohort__case__patient__in=wanted)
    imported = ImportedModel.objects.filter(rows__case__patient__in=wanted)
    combined = CombinedCohort.objects.finished().filter(rows__case__patient__in=wanted)
    combined = combined if with_risks else combined.filter(combination__horizon_years=None)
    if before:
        combined = combined.filter(finished_at__lt=before)
        imported = imported.filter(created_at__lt=before)
        finished = finished.filter(job__finished_at__lt=before)
        tests, deleted = tests.filter(created_at__lt=before), deleted.filter(finished_at__lt=before)
    samples = Sample.objects.filter(dataset=OuterRef("dataset"), case__patient__in=wanted)
    by_folds = finished.filter(Exists(_in_a_fold(samples, OuterRef("split"))))
    by_test = finished.filter(
        Exists(samples.filter(locked=True)), pk__in=tests.exclude(results=None).values("experiment")
    )
    tried = set(by_folds.values_list("pk", flat=True)) | set(by_test.values_list("pk", flat=True))
    tried |= set(validated.values_list("predictor", flat=True)) | set(imported.values_list("pk", flat=True))
    tried |= set(combined.values_list("combination", flat=True))
    tried |= set(deleted.exclude(predictor=None).values_list("predictor", flat=True))
    realisations = {one.predictor.pk: one.count for one in selections_on_locked(project)}
    return sum(realisations.get(pk, 1) for pk in tried) + deleted.filter(predictor=None).distinct().count()


def patients_validated(predictor: Predictor, *, before: datetime) -> set[int]:
    """Those of its deleted validations too."""
    deleted = DeletedModel.objects.filter(predictor=predictor.pk, finished_at__lt=before)
    return set(deleted.values_list("patients", flat=True)).union(
        *map(_patients_of, predictor.validations.finished(before))
    )


def remember_tried(predictor: Predictor) -> None:
    """Before it is deleted. One that was tested on locked patients never is."""
    results: list[tuple[datetime | None, Iterable[int]]] = [
        *((one.finished_at, _patients_of(one)) for one in predictor.validations.finished()),
        *(
            (one.finished_at, one.patients.values_list("pk", flat=True))
            for one in DeletedModel.objects.filter(predictor=predictor.pk)
        ),
    ]
    if experiment := Experiment.objects.filter(pk=predictor.pk).finished().first():
        tested = _in_a_fold(experiment.dataset.samples.all(), experiment.split_id)
        results.append((experiment.job.finished_at, tested.values_list("case__patient", flat=True)))
    if imported := ImportedModel.objects.filter(pk=predictor.pk).first():
        results.append((imported.created_at, imported.rows.values_list("case__patient", flat=True)))
    for cohort in CombinedCohort.objects.finished().filter(combination=predictor.pk):
        results.append((cohort.finished_at, cohort.rows.values_list("case__patient", flat=True)))
    if results:
        first = min(at or predictor.created_at for at, _patients in results)
        deleted = DeletedModel.objects.create(project=predictor.project, finished_at=first)
        deleted.patients.set({patient for _at, patients in results for patient in patients})


def remember_validated(validation: Validation) -> None:
    """Before it is deleted, and its model is not."""
    if validation.finished_at:
        predictor = validation.predictor
        deleted = DeletedModel.objects.create(
            project=predictor.project, predictor=predictor, finished_at=validation.finished_at
        )
        deleted.patients.set(_patients_of(validation))


def _patients_of(validation: Validation) -> set[int]:
    return set(validation.dataset.cohort.values_list("case__patient", flat=True))


def _in_a_fold(samples: QuerySet[Sample], split: int | OuterRef) -> QuerySet[Sample]:
    return samples.filter(
        locked=False, case__patient__places__split=split, case__patient__places__fold__isnull=False
    )
