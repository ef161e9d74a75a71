"""Limit many slides to their drawn regions, or lift their limits, in a job."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Image, ImageKind, TissueCorrection
from annotations.services.records.sightings import drawn_unblinded
from annotations.services.tissue.corrections import limit_tissue, limiting_regions, remove_limit
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress
from oralsite.projects.models import Project, User
from oralsite.projects.roles import CURATE, REVIEW, Roles
from oralsite.refusal import Refusal

LIMIT_MANY: Roles = CURATE | REVIEW
LIMITING = "limit-tissue"


def with_regions(project: Project, slides: QuerySet[Image], labels: Sequence[str]) -> QuerySet[Image]:
    return slides.filter(pk__in=limiting_regions(project, labels).values("image"))


def with_limit(slides: QuerySet[Image]) -> QuerySet[Image]:
    return slides.filter(
        pk__in=TissueCorrection.objects.in_force().filter(limit__isnull=False).values("image")
    )


def start_limiting(*, project: Project, slides: QuerySet[Image], labels: Sequence[str], actor: User) -> Job:
    """A slide without such a region stays as it is."""
    ids = list(with_regions(project, slides, labels).values_list("pk", flat=True))
    if not ids:
        raise Refusal(
            _("None of these slides has such an approved region.")
            if project.review_required
            else _("None of these slides has such a region.")
        )
    every = Image.objects.visible_to(actor, LIMIT_MANY).filter(project=project, kind=ImageKind.HISTOLOGY)
    singled_out = len(ids) < with_regions(project, every, labels).count()
    limit = {"labels": list(labels), "singled_out": singled_out}
    return enqueue(LIMITING, project=project, actor=actor, images=ids, limit=limit)


def start_lifting(*, project: Project, slides: QuerySet[Image], actor: User) -> Job:
    if not (ids := list(with_limit(slides).values_list("pk", flat=True))):
        raise Refusal(_("None of these slides is limited to drawn regions."))
    return enqueue(LIMITING, project=project, actor=actor, images=ids, limit=None)


def run_limiting(job: Job, progress: Progress) -> dict[str, Any]:
    ids, limit, author, changed = job.payload["images"], job.payload["limit"], job.created_by, 0
    unblinded = drawn_unblinded(job.project) if limit else set()
    slides = Image.objects.visible_to(author, LIMIT_MANY).select_related("project")
    for done, pk in enumerate(ids):
        progress(
            done / len(ids), _("Slide %(number)d of %(total)d") % {"number": done + 1, "total": len(ids)}
        )
        if author and (image := slides.filter(pk=pk).first()):
            # Its regions may have gone since the job was queued. The others still get their limit.
            with suppress(Refusal):
                if limit:
                    limit_tissue(image=image, author=author, unblinded_regions=unblinded, **limit)
                else:
                    remove_limit(image=image, author=author)
                changed += 1
    if changed < len(ids):
        raise Refusal(
            _("Only %(changed)d of %(total)d slides could be changed. Open the others to see why.")
            % {"changed": changed, "total": len(ids)}
        )
    return {"changed": changed}
