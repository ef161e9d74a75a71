"""The one writer of tissue corrections. Each change is a new version, made from the newest one."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

import shapely
from django.db import transaction
from django.utils.translation import gettext as _
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from annotations.geometry.repair import from_geojson, repair, require_few_corners, to_geojson
from annotations.imaging.tissue.mask import MOST_CELLS
from annotations.models import Image, ImageKind, Region, Sighting, Tissue, TissueAction, TissueCorrection
from annotations.models.regions import Regions
from annotations.services.records.sightings import drawn_unblinded
from annotations.services.regions.locking import lock_regions_of
from annotations.services.tissue.applying import apply_correction
from oralsite.projects import audit
from oralsite.projects.models import Membership, Project, User
from oralsite.projects.roles import CURATE, DRAW, Roles
from oralsite.refusal import Refusal

CORRECT: Roles = DRAW | CURATE
CARRIED_OVER = ("added", "removed", "drawn_unblinded", "limit", "limit_labels", "limit_unblinded")
MARKED_SHAPES = {"drawn_unblinded": ("added", "removed"), "limit_unblinded": ("limit",)}
NO_LIMIT: dict[str, Any] = {"limit": None, "limit_labels": [], "limit_unblinded": False}


class Overtaken(Refusal):
    def __init__(self) -> None:
        super().__init__(_("Someone else has changed this tissue in the meantime."))


def newest_correction(image: Image) -> TissueCorrection:
    """Version 0, which is never stored, is the tissue as it was found."""
    return image.tissue_corrections.order_by("version").last() or TissueCorrection(image=image, version=0)


@transaction.atomic
def draw_tissue(*, image: Image, geometry: Any, add: bool, author: User) -> TissueCorrection:
    """Add or remove a shape. Two people can do so at once, and both keep their work."""
    stroke = _simplified(repair(from_geojson(geometry), image.width, image.height), image)
    last = _locked(image, author)
    grown, shrunk = ("added", "removed") if add else ("removed", "added")
    changes = {
        grown: _stored(_shape(getattr(last, grown)) | stroke),
        shrunk: _stored(_shape(getattr(last, shrunk)) - stroke),
        "drawn_unblinded": last.drawn_unblinded or _has_seen(author, image),
    }
    return _append(last, TissueAction.ADD if add else TissueAction.REMOVE, author, changes)


@transaction.atomic
def limit_tissue(
    *,
    image: Image,
    labels: Sequence[str],
    author: User,
    unblinded_regions: Collection[UUID] | None = None,
    singled_out: bool = True,
) -> TissueCorrection:
    """Keep only the tissue inside the regions as they are now: those with these labels, or else all.

    To pick the slides that get a limit can pass on their diagnosis. One rule for all slides cannot.
    """
    if _member(author, image).works_alone:
        raise Refusal(_("Only someone who sees everyone's regions can limit tissue to them."))
    last = _locked(image, author)
    regions = list(limiting_regions(image.project, labels).filter(image=image))
    if not regions:
        raise Refusal(
            _("This slide has no such approved region. Draw one, and have it approved.")
            if image.project.review_required
            else _("This slide has no such region. Draw one first.")
        )
    if unblinded_regions is None:
        unblinded_regions = drawn_unblinded(image.project)
    unblinded = any(region.pk in unblinded_regions for region in regions)
    changes = {
        "limit": _stored(_united(regions, image)),
        "limit_labels": sorted(labels),
        "limit_unblinded": unblinded or (singled_out and _has_seen(author, image)),
    }
    return _append(last, TissueAction.LIMIT, author, changes)


@transaction.atomic
def remove_limit(*, image: Image, author: User, singled_out: bool = True) -> TissueCorrection:
    last = _locked(image, author)
    changes = NO_LIMIT | (_marks_for_undoing(NO_LIMIT, image, author) if singled_out else {})
    return _append(last, TissueAction.UNLIMIT, author, changes)


@transaction.atomic
def restore_tissue(*, image: Image, version: int, base_version: int, author: User) -> TissueCorrection:
    """Go back to a version. That drops later work, so its author must have seen it: `base_version`."""
    last = _locked(image, author)
    if last.version != base_version:
        raise Overtaken
    earlier = image.tissue_corrections.filter(version=version).first() if version else TissueCorrection()
    if earlier is None or earlier.is_hidden_from(_member(author, image)):
        raise Refusal(_("This tissue has no such version."))
    action = TissueAction.RESTORE if version else TissueAction.RESET
    contents = _contents(earlier)
    return _append(last, action, author, contents | _marks_for_undoing(contents, image, author))


def limiting_regions(project: Project, labels: Sequence[str] = ()) -> Regions:
    """As for training, only approved regions count where they are reviewed."""
    regions = Region.objects.filter(image__project=project).present()
    regions = regions.approved() if project.review_required else regions
    return regions.filter(label__name__in=labels) if labels else regions


def is_limit_outdated(correction: TissueCorrection) -> bool:
    image = correction.image
    regions = limiting_regions(image.project, correction.limit_labels).filter(image=image)
    return not _united(list(regions), image).equals(_shape(correction.limit))


def _member(user: User, image: Image) -> Membership:
    return user.memberships.get(project=image.project_id)


def _has_seen(user: User, image: Image) -> bool:
    return Sighting.objects.filter(user=user, case=image.case_id).exists()


def _marks_for_undoing(changes: dict[str, Any], image: Image, author: User) -> dict[str, bool]:
    """Whoever has seen the reference can go back to the last blind work. To drop that is their choice."""
    if not _has_seen(author, image):
        return {}
    marks = {}
    for mark, shapes in MARKED_SHAPES.items():
        blind = image.tissue_corrections.filter(**{mark: False}).order_by("version").last()
        if any(changes[name] != getattr(blind, name, None) for name in shapes if name in changes):
            marks[mark] = True
    return marks


def _locked(image: Image, author: User) -> TissueCorrection:
    if image.kind != ImageKind.HISTOLOGY:
        raise Refusal(_("Tissue is found on histology images only."))
    lock_regions_of(image)
    last = newest_correction(image)
    if last.is_hidden_from(_member(author, image)):
        raise Refusal(_("Ask a reviewer or the lead to correct this slide's tissue."))
    return last


def _contents(correction: TissueCorrection) -> dict[str, Any]:
    return {name: getattr(correction, name) for name in CARRIED_OVER}


def _append(
    last: TissueCorrection, action: TissueAction, author: User, changes: dict[str, Any]
) -> TissueCorrection:
    image, version = last.image, last.version + 1
    correction = TissueCorrection.objects.create(
        image=image, version=version, action=action, author=author, **_contents(last) | changes
    )
    if tissue := Tissue.objects.filter(image=image).first():
        apply_correction(tissue)
    detail = {"change": action.value, "version": version}
    audit.record("tissue.corrected", project=image.project, actor=author, target=image, **detail)
    return correction


def _simplified(outline: BaseGeometry, image: Image) -> BaseGeometry:
    """Every version holds all its shapes, so they keep no detail that a mask could not show."""
    return outline.simplify(max(image.width, image.height) / MOST_CELLS / 4)


def _united(regions: list[Region], image: Image) -> BaseGeometry:
    return _simplified(shapely.union_all([shape(region.geometry) for region in regions]), image)


def _shape(stored: dict[str, Any] | None) -> BaseGeometry:
    return shapely.make_valid(shape(stored), method="structure") if stored else shapely.Polygon()


def _stored(outline: BaseGeometry) -> dict[str, Any] | None:
    parts = [part for part in shapely.get_parts(outline) if part.area > 0]
    require_few_corners(len(shapely.get_coordinates(parts)))
    return to_geojson(shapely.MultiPolygon(parts)) if parts else None
