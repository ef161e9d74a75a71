"""Which images still lack their tissue, and the job that finds it. Quick to import: each command asks."""

from collections.abc import Mapping

from django.db.models import QuerySet

from annotations.models import Image, ImageKind, Tissue
from annotations.models.tissue import TISSUE_JOB
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.projects.models import Project, User


def without_tissue(images: QuerySet[Image], *, or_unreadable: bool = False) -> QuerySet[Image]:
    found = Tissue.objects.current().filter(unreadable=False) if or_unreadable else Tissue.objects.current()
    return images.filter(kind=ImageKind.HISTOLOGY).exclude(pk__in=found.values("pk"))


def tissue_job(project: Project) -> Job | None:
    return project.jobs.active().filter(kind=TISSUE_JOB, cancel_requested=False).first()


def queue_tissue(project: Project, actor: User | None) -> Job | None:
    """The job that is under way, or a new one. None if there is nothing to find, or to try again."""
    if not without_tissue(project.images.all(), or_unreadable=True).exists():
        return None
    return tissue_job(project) or enqueue(TISSUE_JOB, project=project, actor=actor)


def queue_tiles(project: Project, sides: Mapping[int, int]) -> Job:
    """The job that is under way, or a new one that keeps the tiles of these sides, by the image's id."""
    return tissue_job(project) or enqueue(TISSUE_JOB, project=project, actor=None, tiles=list(sides.items()))


def queue_after_upgrade() -> None:
    for project in Project.objects.filter(pk__in=without_tissue(Image.objects.all()).values("project")):
        queue_tissue(project, None)
