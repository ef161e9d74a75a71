"""Take an import of outlines back, as far as nothing has built on it."""

from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import Exists, ForeignObjectRel, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.models import Approval, Image, ImportedRegion, OutlineImport, Region, RegionRevision
from annotations.services.outlines.outline_jobs import jobs_of
from annotations.services.regions.locking import lock_regions_of
from annotations.services.regions.saving import RegionChange, save_region
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal

KIND = "undo-outlines"
AT_ONCE = 500


@dataclass(frozen=True)
class Undoing:
    """Regions that are removed, that return to their earlier state, and that stay as they are."""

    removed: int
    restored: int
    kept: int


def forecast_undo(source: OutlineImport, user: User) -> Undoing:
    free = _free(source, user)
    removed, total = free.filter(version=1).count(), free.count()
    return Undoing(removed, total - removed, _reached(source, user).count() - total)


def kept_images(source: OutlineImport, user: User) -> QuerySet[Image]:
    kept = _reached(source, user).exclude(pk__in=_free(source, user))
    return Image.objects.visible_to(user).filter(pk__in=kept.values("region__image"))


def last_undo(source: OutlineImport) -> Job | None:
    return source.project.jobs.filter(kind=KIND, payload__source=source.pk).order_by("pk").last()


@transaction.atomic
def start_undo(*, source: OutlineImport, actor: User) -> None:
    """It can be repeated, for the regions that have come free since."""
    source.refresh_from_db(from_queryset=OutlineImport.objects.select_for_update())
    importing = source.batch and jobs_of(source.batch).filter(status__in=Job.ACTIVE).exists()
    if importing:
        raise Refusal(_("The import is still running. Undo it when it has finished."))
    if (job := last_undo(source)) and job.is_active:
        return
    if not _free(source, actor).exists():
        raise Refusal(_("Nothing of this import is left that can be undone."))
    enqueue(KIND, project=source.project, actor=actor, source=source.pk)


def run_undo(job: Job, progress: Progress) -> dict[str, Any]:
    actor = job.created_by
    source = (
        OutlineImport.objects.visible_to(actor).filter(pk=job.payload["source"]).first() if actor else None
    )
    if actor is None or source is None:
        raise Refusal(_("You may no longer undo this import."))
    progress(0, _("Undoing the import"))
    return vars(_undo(source, actor))


@transaction.atomic
def _undo(source: OutlineImport, actor: User) -> Undoing:
    for image in Image.objects.filter(pk__in=source.regions.values("region__image")):
        lock_regions_of(image)
    outcome, free = forecast_undo(source, actor), _free(source, actor)
    added = list(free.filter(version=1).values_list("region", flat=True))
    for brought in list(free.filter(version__gt=1).select_related("region__image__project")):
        region = brought.region
        before = region.revisions.get(version=brought.version - 1)
        state = RegionChange(
            uuid4(), region.version, region.kind, before.geometry, before.label, before.deleted
        )
        save_region(image=region.image, region_id=region.pk, change=state, author=None, actor=actor)
        brought.delete()
    for start in range(0, len(added), AT_ONCE):
        Region.objects.filter(pk__in=added[start : start + AT_ONCE]).delete()
    source.undone_at = timezone.now()
    source.save(update_fields=["undone_at"])
    audit.record("outlines.undone", project=source.project, actor=actor, target=source, **vars(outcome))
    return outcome


def _reached(source: OutlineImport, user: User) -> QuerySet[ImportedRegion]:
    return ImportedRegion.objects.visible_to(user).filter(source=source)


def _free(source: OutlineImport, user: User) -> QuerySet[ImportedRegion]:
    """Not saved, imported again or approved since. A region that would be removed has no use at all."""
    later = {"region": OuterRef("region"), "version__gt": OuterRef("version")}
    built_on = Q(Exists(RegionRevision.objects.filter(**later).exclude(author=None)))
    built_on |= Q(Exists(ImportedRegion.objects.filter(**later)))
    built_on |= Q(Exists(Approval.objects.filter(region=OuterRef("region")))) | ~Q(region__vote="")
    # Comments, datasets, runs and studies, and whatever else may come to refer to a region.
    for link in Region._meta.get_fields(include_hidden=True):
        if isinstance(link, ForeignObjectRel) and link.related_model not in (RegionRevision, ImportedRegion):
            uses = link.field.model._base_manager.filter(**{link.field.name: OuterRef("region")})
            built_on |= Q(Exists(uses), version=1)
    return _reached(source, user).exclude(built_on)
