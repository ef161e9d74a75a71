"""Give a model its check, and each held-out prediction its distance from what its own fit learnt from."""

from collections import defaultdict

import numpy as np
from django.db import transaction
from django.utils import timezone

from classifier.engine.familiarity.summary import Summary
from classifier.models import FamiliarityCheck, Learner, Origin, Prediction, Predictor, Sample, Unchecked
from classifier.plans.familiarity import LEAST_PATIENTS
from classifier.services.familiarity.sample_features import (
    Described,
    SampleFeatures,
    persons_of,
    training_samples,
)
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress


def add_check(job: Job, progress: Progress) -> None:
    # The model may have been deleted while this waited.
    if predictor := Predictor.objects.filter(familiarity_check__job=job).first():
        measure(predictor, progress, job)


def measure(predictor: Predictor, progress: Progress, job: Job | None = None) -> FamiliarityCheck:
    """A summary is made once, and never changes. A model without one is tried again."""
    checks = FamiliarityCheck.objects.filter(predictor=predictor.pk)
    if made := checks.exclude(made_at=None).first():
        return made
    samples, source = training_samples(predictor), SampleFeatures(predictor.project_id, progress)
    found: dict[str, object] = {"unchecked": Unchecked.FEW_PATIENTS}
    predictions: list[Prediction] = []
    if not samples and predictor.origin == Origin.LOADED:
        found = {"unchecked": Unchecked.NO_SUMMARY}
    elif len(set(persons_of(samples))) >= LEAST_PATIENTS:
        found = {"unchecked": Unchecked.NO_WEIGHTS}
        if source.extractor and (summary := (described := source.of(samples)).summary()):
            predictions = _in_folds(predictor, samples, described) + _locked(predictor, summary, source)
            found = {
                "unchecked": "",
                "stored_summary": summary.to_bytes(),
                "network": source.extractor.network.weights_sha256,
                "made_at": timezone.now(),
            }
    with transaction.atomic():
        if job:
            require_running(job)
        FamiliarityCheck.objects.get_or_create(predictor_id=predictor.pk)
        if checks.filter(made_at=None).update(**found):
            Prediction.objects.bulk_update(predictions, ["distance"], batch_size=500)
    return checks.get()


def _in_folds(predictor: Predictor, samples: list[Sample], described: Described) -> list[Prediction]:
    """A fold that learnt from too few patients gives none."""
    row_of, persons = {one.pk: row for row, one in enumerate(samples)}, persons_of(samples)
    scored = Prediction.objects.filter(fit__experiment=predictor.pk, fit__learner=Learner.MODEL)
    folds = defaultdict(list)
    for pk, fold, sample in scored.exclude(fit__fold=None).values_list("pk", "fit__fold", "sample"):
        folds[fold].append((pk, row_of[sample]))
    found = []
    for tested in folds.values():
        rows = sorted({row for _pk, row in tested})
        if summary := described.only(~np.isin(persons, persons[rows])).summary():
            distances = described.only(np.isin(np.arange(len(samples)), rows)).distances(summary)
            of_row = dict(zip(rows, distances, strict=True))
            found += [Prediction(pk=pk, distance=of_row[row]) for pk, row in tested]
    return found


def _locked(predictor: Predictor, summary: Summary, source: SampleFeatures) -> list[Prediction]:
    """Those that a test has scored already."""
    scored = Prediction.objects.filter(
        fit__experiment=predictor.pk, fit__learner=Learner.MODEL, fit__fold=None
    )
    found = list(scored.select_related("sample__image", "sample__case").defer("evidence"))
    distances = source.of([one.sample for one in found]).distances(summary)
    return [Prediction(pk=one.pk, distance=distance) for one, distance in zip(found, distances, strict=True)]
