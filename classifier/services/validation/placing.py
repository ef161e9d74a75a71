"""Let the paired outliner place the samples of a validation's undrawn cases. It loads torch."""

from copy import copy

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Image
from annotations.services.tissue.finding import find_missing
from classifier.models import Sample, Validation, WhyOmitted
from classifier.models.datasets import UNPLACED
from classifier.plans.windows import Window
from classifier.services.datasets.sampling import MAX_SAMPLES
from classifier.services.inference.placing import Placer
from classifier.services.outlining.scenes import scene_of
from classifier.services.predictors.origins import require_fit
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress, one_by_one
from oralsite.refusal import Refusal


def place_samples(validation: Validation, job: Job, progress: Progress) -> None:
    """Each image was frozen as one stand-in, which gives way to its samples. No region is made."""
    samples = validation.dataset.samples
    stand_ins = list(samples.filter(proposed_region=UNPLACED).select_related("image"))
    if stand_ins and validation.outliner:
        images = Image.objects.filter(pk__in=[one.image_id for one in stand_ins])
        find_missing(images, lambda _share, message: progress(0, message))
        placer = Placer(require_fit(validation.predictor), validation.outliner, validation.outliner_labels)
        for stand_in, report in one_by_one(stand_ins, progress, _("Outlining image %(number)d of %(total)d")):
            regions = placer.windows(scene_of(stand_in.image), report)
            if samples.count() + sum(map(len, regions)) > MAX_SAMPLES:
                said = _("The outliner places more than %(most)d samples. Validate on fewer cases at a time.")
                raise Refusal(said % {"most": MAX_SAMPLES})
            with transaction.atomic():
                require_running(job)
                _replace(validation, stand_in, regions)
    if validation.omitted.filter(reason=WhyOmitted.NOTHING_FOUND).exists() and not samples.exists():
        said = _("The outliner “%(name)s” found nothing to sample in any of these cases.")
        raise Refusal(said % {"name": validation.outliner})


def _replace(validation: Validation, stand_in: Sample, regions: list[list[Window]]) -> None:
    placed = (
        _sample_at(stand_in, window, number) for number, some in enumerate(regions, 1) for window in some
    )
    Sample.objects.bulk_create(placed, batch_size=1000)
    stand_in.delete()
    if not validation.dataset.samples.filter(case=stand_in.case_id).exists():
        validation.dataset.cohort.filter(case=stand_in.case_id).delete()
        validation.omitted.create(case_id=stand_in.case_id, reason=WhyOmitted.NOTHING_FOUND)


def _sample_at(stand_in: Sample, window: Window, number: int) -> Sample:
    sample = copy(stand_in)
    sample.pk, sample.proposed_region = None, number
    sample.x, sample.y, sample.width, sample.height = window.x, window.y, window.width, window.height
    return sample
