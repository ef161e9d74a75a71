"""The job that carries out a run. It loads torch, in a process of its own."""

from collections.abc import Callable, Iterator
from dataclasses import astuple

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.geometry.repair import from_geojson
from annotations.models import Image, Region, RegionKind
from annotations.storage import picture_of
from classifier.models import Finding, Run, Scope
from classifier.plans.domain import Caution
from classifier.plans.heat import pack
from classifier.services.inference.predict import ScoredBox, Scorer
from classifier.services.predictors.origins import provider_of
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress


def perform_run(job: Job, progress: Progress) -> None:
    run = Run.objects.get(job=job)
    scorer, seen = Scorer(run.predictor), provider_of(run.predictor).seen()
    remaining = list(run.images.exclude(pk__in=run.findings.values("image")).select_related("case"))
    for done, image in enumerate(remaining):
        message = _("Image %(number)d of %(total)d") % {"number": done + 1, "total": len(remaining)}

        def report(share: float, done: int = done, message: str = message) -> None:
            progress((done + share) / len(remaining), message)

        report(0)
        findings = [
            Finding(
                run=run,
                image=image,
                region=region,
                box=[int(one) for one in astuple(found.box)],
                score=found.score,
                call=found.call,
                samples=found.samples,
                cautions=found.cautions + [Caution.SEEN] * bool(seen and seen.covers(image)),
                evidence=None if found.evidence is None else pack(found.evidence),
            )
            for region, found in _scored(scorer, run, image, report)
        ]
        with transaction.atomic():
            require_running(job)
            Finding.objects.bulk_create(findings)


def _scored(
    scorer: Scorer, run: Run, image: Image, report: Callable[[float], None]
) -> Iterator[tuple[Region | None, ScoredBox]]:
    picture = picture_of(image)
    if run.scope != Scope.REGIONS:
        yield None, scorer.picture(picture, image, report)
        return
    for region in Region.objects.present().filter(image=image):
        shape = from_geojson(region.geometry)
        yield region, scorer.region(picture, image, shape, cutout=region.kind == RegionKind.CUTOUT)
