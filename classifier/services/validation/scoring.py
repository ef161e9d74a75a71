"""The job that scores a validation's cohort. It loads torch, in a process of its own."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from classifier import storage
from classifier.engine.arrays import Pixels
from classifier.engine.colour import colour_features
from classifier.engine.linear.head import LinearHead
from classifier.models import Learner, Sample, Validation, ValidationScore
from classifier.plans.familiarity import is_familiar
from classifier.plans.heat import pack
from classifier.services.datasets.examples import source_of
from classifier.services.familiarity.checker import Checker
from classifier.services.predictors.origins import require_fit
from classifier.services.training.fits import scored_as
from classifier.services.training.loading import load_final_fit
from classifier.services.validation.choosing import runnable
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress

SAMPLES_AT_ONCE = 64  # about as many are saved together, and are not scored again after an interruption


def score_cohort(job: Job, progress: Progress) -> None:
    validation = Validation.objects.get(job=job)
    samples = validation.dataset.samples
    remaining = list(samples.filter(validation_score=None).select_related("image").order_by("image", "pk"))
    scorer, total = SampleScorer(validation, progress), samples.count()

    def pixels(some: list[Sample], done: int) -> Iterator[Pixels]:
        for number, sample in enumerate(some, start=done):
            message = _("Sample %(number)d of %(total)d") % {"number": number + 1, "total": total}
            progress(number / total, message)
            yield source_of(sample, validation.dataset.size).read()

    done = total - len(remaining)
    for some in _by_whole_images(remaining):
        scores = scorer.scores(some, pixels(some, done))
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
        self.model = load_final_fit(require_fit(self.predictor), self.predictor.project_id)
        # Only a model from an earlier release has yet to get its check.
        self.checker = Checker(self.predictor, lambda share, message: progress(0, message))
        original = runnable(self.predictor).trained_as()
        fit = original.fits.filter(learner=Learner.COLOUR, fold=None).first() if original else None
        self.colour = LinearHead.from_bytes(storage.read_weights(fit.weights)) if fit else None

    def scores(self, samples: Sequence[Sample], pixels: Iterator[Pixels]) -> list[ValidationScore]:
        rows = [ValidationScore(validation=self.validation, sample=one) for one in samples]

        def measured() -> Iterator[Pixels]:
            # Each is read once and dropped, so a slide needs no more memory than a field.
            for row, read in zip(rows, pixels, strict=True):
                if self.colour:
                    row.colour = float(self.colour.probabilities(colour_features([read]))[0, 1])
                yield read

        for row, explained in zip(rows, self.model.explain(measured()), strict=True):
            scored = scored_as(self.predictor, explained.probabilities)
            row.score, row.probabilities = scored["score"], scored["probabilities"]
            row.evidence = pack(explained.evidence)
        return rows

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


def _by_whole_images(samples: list[Sample]) -> Iterator[list[Sample]]:
    some: list[Sample] = []
    for _image, of_image in groupby(samples, key=lambda one: one.image_id):
        some += of_image
        if len(some) >= SAMPLES_AT_ONCE:
            yield some
            some = []
    if some:
        yield some
