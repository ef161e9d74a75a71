"""The job that fits a combination in nested folds, and then once on all its cases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.engine.stacking.nesting import Scored, Stacks, cross_validate
from classifier.engine.stacking.terms import Value
from classifier.models import Combination, CombinedCase, CombinedCohort, Experiment
from classifier.services.combining.cases import target_of
from classifier.services.combining.parts import ModelScores, terms_of
from classifier.services.combining.refits import refit_scores
from classifier.services.datasets.examples import slides_in
from classifier.services.features.embedding_jobs import queue_embedding
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress, part_of
from oralsite.refusal import Refusal

REFITS_SHARE = 0.95


def fit_combination(job: Job, progress: Progress) -> None:
    cohort = CombinedCohort.objects.get(job=job)
    if cohort.finished_at:
        return
    combination, rows = cohort.combination, list(cohort.rows.select_related("case"))
    parts = list(combination.parts.all())
    refitted = {at: one.model.experiment for at, one in enumerate(parts) if one.model and one.refitted}
    for experiment in refitted.values():
        queue_embedding(job, experiment.plan, slides_in(experiment.dataset.samples.filter(locked=False)))
    inner = {row.fold or 0: list[list[Value]]() for row in rows}
    for each in inner.values():
        each += (list(row.values) for row in rows)
    for done, (place, experiment) in enumerate(refitted.items()):
        share = REFITS_SHARE / len(refitted)
        _refit(job, experiment, place, rows, inner, part_of(progress, done * share, (done + 1) * share))

    progress(REFITS_SHARE, _("Fitting the regressions"))
    terms, target = terms_of(parts), target_of(combination, rows)
    tested, persons = terms.columns([row.values for row in rows]), np.array([row.person for row in rows])
    columns = {fold: terms.columns(values) for fold, values in inner.items()}
    scored = cross_validate(terms, tested, columns, target, persons, np.array([row.fold for row in rows]))
    stacks = Stacks.fit(terms, tested, target, persons)
    with transaction.atomic():
        save_scores(job, cohort, rows, scored)
        Combination.objects.filter(pk=combination.pk).update(stored_stacks=stacks.as_json())


def save_scores(
    job: Job, cohort: CombinedCohort, rows: Sequence[CombinedCase], scored: Sequence[Scored]
) -> None:
    """In a transaction. The rows' values are saved too."""
    require_running(job)
    for row, one in zip(rows, scored, strict=True):
        row.scored = asdict(one)
    CombinedCase.objects.bulk_update(rows, ["values", "unfamiliar", "scored"], batch_size=200)
    cohort.finished_at = timezone.now()
    cohort.save(update_fields=["finished_at", "left_out"])


def _refit(
    job: Job,
    experiment: Experiment,
    place: int,
    rows: Sequence[CombinedCase],
    inner: dict[int, list[list[Value]]],
    progress: Progress,
) -> None:
    """Fill in one part's place: in the rows for the test, and in `inner` for each fold's regression.

    A score from the part's final refit tests a case that it never saw. It trains no fold's regression,
    since that refit saw the fold's patients.
    """
    patients = defaultdict(set)
    for row in rows:
        patients[row.fold or 0].add(row.case.patient_id)
    try:
        scores = refit_scores(job, experiment, patients, progress)
    except Refusal as refusal:
        said = _("“%(name)s” could not be refitted without two of the five folds. %(why)s")
        raise Refusal(said % {"name": experiment, "why": refusal}) from refusal
    usable = ModelScores.of(experiment, {row.case_id for row in rows}).refitted
    for at, row in enumerate(rows):
        for fold, values in inner.items():
            own = scores[frozenset({fold, row.fold or 0})]
            values[at][place] = own.get(row.case_id) if row.case_id in usable else None
        if row.case_id in usable:
            row.values[place] = inner[row.fold or 0][at][place]
