from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.geometry.cutouts import as_cutout
from annotations.geometry.repair import Outline, from_geojson, repair, to_geojson
from annotations.models import Image, Label, Region, RegionKind, RegionRevision
from annotations.models.regions import RegionOrigin, Vote
from annotations.services.regions.locking import lock_regions_of
from annotations.services.regions.review import require_editable, withdraw_approval
from annotations.services.regions.stale_changes import Seen, require_current
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class RegionChange:
    """A region's whole new state. `base_version` is the version it was made from, 0 for a new region."""

    change_id: UUID
    base_version: int
    kind: str
    geometry: Any
    label: Label | None = None
    deleted: bool = False
    seen: Seen | None = None
    origin: str = RegionOrigin.DRAWN  # of a new region


class Conflict(Exception):
    """The region changed since the version that this change was made from."""

    def __init__(self, region: Region) -> None:
        self.region = region


def save_region(
    *, image: Image, region_id: UUID, change: RegionChange, author: User | None, actor: User | None = None
) -> Region:
    """Apply a change once, however often it is sent, and keep it as a revision.

    `actor` is logged in the author's place: whoever imports a region did not draw it.
    """
    actor = actor or author
    if change.label and change.label.project_id != image.project_id:
        raise Refusal(_("That label belongs to another project."))
    fit = as_cutout if change.kind == RegionKind.CUTOUT else repair
    outline = fit(from_geojson(change.geometry), image.width, image.height)
    geometry = to_geojson(outline)
    state = {"geometry": geometry, "label": change.label, "deleted": change.deleted}

    with transaction.atomic():
        lock_regions_of(image)
        region = Region.objects.filter(pk=region_id).first()
        if region and (region.image_id, region.kind) != (image.pk, change.kind):
            raise Refusal(_("A region cannot change its image or its kind."))
        if region and region.revisions.filter(change_id=change.change_id).exists():
            return region
        require_editable(image, region, author)
        if author and change.seen:
            require_current(image, region, author, change.seen)
        if region is None:
            region = Region(pk=region_id, image=image, kind=change.kind, author=author, version=0)
            region.origin = change.origin
        elif region.version != change.base_version:
            raise Conflict(region)
        elif region.origin != RegionOrigin.DRAWN and _is_corrected(region, outline, change.label):
            region.origin = RegionOrigin.CORRECTED
        region.geometry, region.label, region.deleted = geometry, change.label, change.deleted
        region.version += 1
        region.vote = "" if region.vote == Vote.MERGED else region.vote
        region.save(force_insert=region.version == 1)
        revision = RegionRevision.objects.create(
            region=region, version=region.version, change_id=change.change_id, author=author, **state
        )
        withdraw_approval(region, author, actor)
        audit.record("region.saved", project=image.project, actor=actor, target=image, revision=revision.pk)
    return region


def _is_corrected(region: Region, outline: Outline, label: Label | None) -> bool:
    """Deleting it, and undoing that, leave it as it was."""
    return region.label != label or not outline.equals(from_geojson(region.geometry))
