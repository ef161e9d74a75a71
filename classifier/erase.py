"""The classifier's share of erasing a patient. Figures and weights stay as they were trained, marked."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from annotations.models import Case, Image, Patient
from annotations.services.records.erasure import StillRunning
from classifier.models import (
    Combination,
    CombinedCase,
    CombinedCohort,
    Dataset,
    Fit,
    ImportedModel,
    ImportedPrediction,
    Lock,
    Outliner,
    Place,
    Sample,
    Validation,
)
from classifier.services.training.previews import delete_previews
from classifier.storage import folders
from oralsite.jobs.models import Job
from oralsite.jobs.services import cancel
from oralsite.projects.models import Project

# What holds each kind of record, and by which link.
HOLDERS: dict[Any, list[tuple[Any, str]]] = {
    Image: [(Sample, "image"), (ImportedPrediction, "image")],
    Case: [(Sample, "case"), (ImportedPrediction, "case"), (CombinedCase, "case")],
    Patient: [
        (Sample, "case__patient"),
        (ImportedPrediction, "case__patient"),
        (CombinedCase, "case__patient"),
        (Combination.other_patients.through, "patient"),
        (Place, "patient"),
        (Lock, "patient"),
        (Validation.learnt_patients.through, "patient"),
        (Fit.training_patients.through, "patient"),
        (Fit.tuning_patients.through, "patient"),
    ],
}


def erase_patient(patient: Patient) -> None:
    images = Image.objects.filter(case__patient=patient)
    # The first release let a frozen image move, so it can belong to one patient and its sample to another.
    samples = Sample.objects.filter(Q(case__in=patient.cases.all()) | Q(image__in=images))
    datasets = Dataset.objects.filter(pk__in=samples.values("dataset"))
    trainings = _jobs_that_read(patient.project, datasets, images)
    for job in trainings:
        cancel(job)
    if running := [job for job in trainings if Job.objects.filter(pk=job.pk).active().exists()]:
        raise StillRunning(running)
    datasets.update(erased_patients=F("erased_patients") + 1)
    samples.delete()
    scored = ImportedPrediction.objects.filter(case__patient=patient).values("model")
    ImportedModel.objects.filter(pk__in=scored).update(erased_patients=F("erased_patients") + 1)
    combined = CombinedCase.objects.filter(case__patient=patient).values("cohort")
    CombinedCohort.objects.filter(pk__in=combined).update(erased_patients=F("erased_patients") + 1)
    taught = Outliner.objects.filter(Q(learnt_patients=patient) | Q(learnt_images__in=images)).values("pk")
    Outliner.objects.filter(pk__in=taught).update(erased_patients=F("erased_patients") + 1)
    delete_previews(patient.project)
    transaction.on_commit(partial(_empty, folders(patient.project_id).cache))


def _jobs_that_read(project: Project, datasets: QuerySet[Dataset], images: QuerySet[Image]) -> list[Job]:
    # The check for unfamiliar images reads what a model learnt from, or was validated on.
    of_datasets = Q(experiment__dataset__in=datasets) | Q(validations__dataset__in=datasets)
    of_datasets |= Q(loadedmodel__training_data__sha256__in=list(datasets.values_list("sha256", flat=True)))
    models = list(project.predictors.filter(of_datasets).values_list("pk", flat=True))
    ways = [
        *(
            Q(**{f"{work}__dataset__in": datasets})
            for work in ("experiment", "evaluation__experiment", "search", "validation")
        ),
        *(Q(**{f"{work}__predictor__in": models}) for work in ("run", "validation", "familiarity_check")),
        Q(run__images__in=images),
        Q(kind__in=["preview", "teach", "propose", "combine", "validate-combination"]),
    ]
    # One query for each: PostgreSQL takes seconds to compile their join.
    return list({job: None for way in ways for job in project.jobs.active().filter(way)})


def delete_cache(project: Project) -> None:
    _empty(folders(project.pk).cache)


def frozen_among(records: QuerySet[Any]) -> set[int]:
    """A dataset, its folds, imported predictions and combinations hold records. A run only looked at them."""
    return {
        pk
        for model, path in HOLDERS[records.model]
        for pk in model.objects.filter(**{f"{path}__in": records}).values_list(path, flat=True).distinct()
    }


def _empty(cache: Path) -> None:
    # All of it, since some files hold the samples of many patients.
    if cache.exists():
        shutil.rmtree(cache)
