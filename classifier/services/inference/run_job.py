"""The job that carries out a run. It loads torch, in a process of its own."""

from collections.abc import Callable, Iterator
from dataclasses import astuple

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.geometry.repair import from_geojson
from annotations.models import Image, Region, RegionKind
from annotations.services.tissue.finding import find_missing
from annotations.services.tissue.masks import tissue_of
from annotations.storage import picture_of
from classifier.models import Finding, Outliner, Run, Scope
from classifier.plans.domain import Caution
from classifier.plans.heat import pack
from classifier.plans.tiling import Tiling
from classifier.plans.windows import side_at
from classifier.services.datasets.outliners import diagnoses_learnt, outliners_behind
from classifier.services.datasets.slide_samples import tiling_of
from classifier.services.features.embedding_jobs import queue_embedding
from classifier.services.inference.predict import ScoredBox, Scorer, Subject
from classifier.services.predictors.origins import provider_of, require_fit
from classifier.services.training.final_fit import FinalFit
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress, one_by_one


def perform_run(job: Job, progress: Progress) -> None:
    run = Run.objects.get(job=job)
    find_missing(run.images.all(), lambda _share, message: progress(0, message))
    remaining = list(run.images.exclude(pk__in=run.findings.values("image")).select_related("case__patient"))
    if run.scope != Scope.REGIONS:
        fit = require_fit(run.predictor)
        queue_embedding(job, fit.plan, _slides(fit, remaining, progress))
    scorer = Scorer(run.predictor, run.point, run, lambda share, message: progress(0, message))
    seen = provider_of(run.predictor).seen()
    taught = diagnoses_learnt(job.project, _outliners_in(run))
    if scorer.checker.unchecked:
        Run.objects.filter(pk=run.pk).update(unchecked=scorer.checker.unchecked)
    for image, report in one_by_one(remaining, progress, _("Image %(number)d of %(total)d")):
        scored = list(_scored(scorer, run, image, report))
        flattering = [Caution.SEEN] * bool(seen and seen.covers(image))
        flattering = flattering or [Caution.OUTLINER_SEEN] * (image.case.patient_id in taught)
        findings = [
            Finding(
                run=run,
                image=image,
                region=region,
                box=[int(one) for one in astuple(found.box)],
                score=found.score,
                call=found.call or "",
                probabilities=found.probabilities,
                distance=found.verdict.distance,
                accepted=found.verdict.accepted,
                samples=found.samples,
                cautions=found.cautions + flattering,
                evidence=None if found.evidence is None else pack(found.evidence),
            )
            for region, found in scored
        ]
        with transaction.atomic():
            require_running(job)
            Finding.objects.bulk_create(findings)
            for finding, (_region, found) in zip(findings, scored, strict=True):
                finding.nearest.add(*found.verdict.nearest)


def _outliners_in(run: Run) -> list[Outliner]:
    if run.scope != Scope.REGIONS:
        return [run.outliner] if run.outliner else []
    regions = Region.objects.present().filter(image__in=run.images.all())
    return outliners_behind(run.predictor.project, set(regions.values_list("pk", flat=True)))


def _slides(fit: FinalFit, images: list[Image], progress: Progress) -> Iterator[tuple[Image, Tiling]]:
    for image in images:
        progress(0, _("Counting the tiles"))
        side = side_at(fit.plan.size, fit.samples.microns_per_pixel, image.microns_per_pixel)
        yield image, tiling_of(tissue_of(image), side, image.name)


def _scored(
    scorer: Scorer, run: Run, image: Image, report: Callable[[float], None]
) -> Iterator[tuple[Region | None, ScoredBox]]:
    subject = Subject(picture_of(image), image, image.case.patient.site_id, image)
    if run.scope != Scope.REGIONS:
        yield None, scorer.whole(subject, report)
        return
    for region in Region.objects.present().filter(image=image):
        shape = from_geojson(region.geometry)
        yield region, scorer.region(subject, shape, cutout=region.kind == RegionKind.CUTOUT)
