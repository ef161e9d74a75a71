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
    return enqueue(LIMITING, project=project, actor=actor, images=ids, labels=list(labels))


def start_lifting(*, project: Project, slides: QuerySet[Image], actor: User) -> Job:
    if not (ids := list(with_limit(slides).values_list("pk", flat=True))):
        raise Refusal(_("None of these slides is limited to drawn regions."))
    return enqueue(LIMITING, project=project, actor=actor, images=ids, labels=None)


def run_limiting(job: Job, progress: Progress) -> dict[str, Any]:
    ids, labels, author, changed = job.payload["images"], job.payload["labels"], job.created_by, 0
    unblinded = set() if labels is None else drawn_unblinded(job.project)
    slides = Image.objects.visible_to(author, LIMIT_MANY).select_related("project")
    every = slides.filter(project=job.project, kind=ImageKind.HISTOLOGY)
    eligible = with_limit(every) if labels is None else with_regions(job.project, every, labels)
    singled_out = not set(eligible.values_list("pk", flat=True)) <= set(ids)
    for done, pk in enumerate(ids):
        progress(
            done / len(ids), _("Slide %(number)d of %(total)d") % {"number": done + 1, "total": len(ids)}
        )
        if author and (image := slides.filter(pk=pk).first()):
            # Its regions may have gone since the job was queued. The others still get their limit.
            with suppress(Refusal):
                if labels is None:
                    remove_limit(image=image, author=author, singled_out=singled_out)
                else:
                    limit_tissue(
                        image=image,
                        labels=labels,
                        author=author,
                        unblinded_regions=unblinded,
                        singled_out=singled_out,
                    )
                changed += 1
    if changed < len(ids):
        raise Refusal(
            _("Only %(changed)d of %(total)d slides could be changed. Open the others to see why.")
            % {"changed": changed, "total": len(ids)}
        )
    return {"changed": changed}
