"""The job that scores a validation's cohort. It loads torch, in a process of its own."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.models import Sample, Validation, ValidationScore
from classifier.plans.familiarity import is_familiar
from classifier.plans.heat import pack
from classifier.services.datasets.examples import slides_in
from classifier.services.familiarity.checker import Checker
from classifier.services.features.embedding_jobs import queue_embedding
from classifier.services.predictors.origins import require_fit
from classifier.services.training.baselines import baseline_scores, final_baselines
from classifier.services.training.explaining import Explainer, Report
from classifier.services.training.fits import scored_as
from classifier.services.validation.choosing import runnable
from classifier.services.validation.placing import place_samples
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress, part_of

PLACING_SHARE = 0.5
SAMPLES_AT_ONCE = 64  # about as many are saved together, and are not scored again after an interruption


def score_cohort(job: Job, progress: Progress) -> None:
    validation = Validation.objects.get(job=job)
    if validation.outliner:
        place_samples(validation, job, part_of(progress, 0, PLACING_SHARE))
        progress = part_of(progress, PLACING_SHARE, 1)
    samples = validation.dataset.samples
    remaining = samples.filter(validation_score=None).select_related("image", "case").order_by("image", "pk")
    queue_embedding(job, require_fit(validation.predictor).plan, slides_in(remaining))
    scorer, total = SampleScorer(validation, progress), samples.count()
    done = total - len(remaining)
    message = (
        _("Slide %(number)d of %(total)d")
        if validation.dataset.of_slides
        else _("Sample %(number)d of %(total)d")
    )

    def report(more: float) -> None:
        progress(
            (done + more) / total, message % {"number": min(int(done + more) + 1, total), "total": total}
        )

    for some in _by_whole_images(remaining):
        scores = scorer.scores(some, report)
        nearest = scorer.check(scores)
        with transaction.atomic():
            require_running(job)
            ValidationScore.objects.bulk_create(scores, batch_size=1000)
            for score, like_it in nearest:
                score.nearest.set(like_it)
        done += len(some)
    Validation.objects.filter(job__in=job.while_running(), finished_at=None).update(
        finished_at=timezone.now()
    )


class SampleScorer:
    def __init__(self, validation: Validation, progress: Progress) -> None:
        self.validation, self.predictor = validation, validation.predictor
        self.explainer = Explainer(require_fit(self.predictor), self.predictor.project_id)
        # Only a model from an earlier release has yet to get its check.
        self.checker = Checker(self.predictor, lambda share, message: progress(0, message))
        original = runnable(self.predictor).trained_as()
        self.baselines = final_baselines(original) if original else {}

    def scores(self, samples: Sequence[Sample], report: Report) -> list[ValidationScore]:
        found = self.explainer.explain(map(self.explainer.frozen, samples), report)
        return [
            ValidationScore(
                validation=self.validation,
                sample=sample,
                evidence=pack(one.evidence),
                **scored_as(self.predictor, one.probabilities),
                **{
                    name.value: score
                    for name, score in baseline_scores(self.baselines, sample, colour).items()
                },
            )
            for sample, (one, colour) in zip(samples, found, strict=True)
        ]

    def check(self, scores: list[ValidationScore]) -> list[tuple[ValidationScore, list[int]]]:
        """Fill in their distances. An image with any unfamiliar sample gets its nearest training samples."""
        distances, nearest = iter(self.checker.distances([one.sample for one in scores])), []
        for _image, group in groupby(scores, key=lambda one: one.sample.image_id):
            rows = list(group)
            samples = [one.sample for one in rows]
            from_site = self.checker.site_distances(samples, samples[0].site.pk)
            for row, site_distance in zip(rows, from_site, strict=True):
                row.distance, row.site_distance = next(distances), site_distance
            if any(is_familiar(one.distance) is False for one in rows):
                nearest.append((rows[0], self.checker.nearest(samples)))
        return nearest


def _by_whole_images(samples: Iterable[Sample]) -> Iterator[list[Sample]]:
    some: list[Sample] = []
    for _image, of_image in groupby(samples, key=lambda one: one.image_id):
        some += of_image
        if len(some) >= SAMPLES_AT_ONCE:
            yield some
            some = []
    if some:
        yield some
