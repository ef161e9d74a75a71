"""Which outlined images can teach, and the outlines that they teach."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import shapely
from django.db.models import F
from shapely import Polygon

from annotations.geometry.overlap import majority
from annotations.geometry.repair import Outline, from_geojson
from annotations.models import Image, Label, Region, RegionKind
from annotations.models.regions import RegionOrigin, Regions
from classifier.models import Proposal, ProposalState
from classifier.models.outliners import NotTaught
from classifier.models.proposals import Proposals
from classifier.services.datasets.locks import locked_patients
from oralsite.projects.models import Project

PEOPLE_FOR_A_MAJORITY = 3


@dataclass
class Supply:
    """The images that teach, each with how its outlines came about."""

    images: dict[Image, RegionOrigin] = field(default_factory=dict)
    left_out: Counter[NotTaught] = field(default_factory=Counter)


def polygons_of(labels: Sequence[Label]) -> Regions:
    return Region.objects.filter(kind=RegionKind.POLYGON, label__in=labels)


def supply_for(project: Project, labels: Sequence[Label], kind: str, *, background: bool) -> Supply:
    """With `background`, an image also teaches where someone confirmed that it holds none of the labels."""
    polygons = polygons_of(labels).present()
    origins: dict[int, set[str]] = defaultdict(set)
    for image, origin in polygons.values_list("image", "origin").order_by().distinct():
        origins[image].add(origin)
    proposals = _proposals_of(project, labels)
    checked = proposals.filter(state__in=[ProposalState.ACCEPTED, ProposalState.CORRECTED])
    emptied = polygons_of(labels).filter(deleted=True, created_at__gte=F("proposals__checked_at"))
    for image in emptied.filter(proposals__in=checked).values_list("image", flat=True):
        if background or image in origins:
            origins[image].add(RegionOrigin.CORRECTED)
    for image in checked.values_list("image", flat=True) if background else ():
        origins[image].add(RegionOrigin.ACCEPTED)

    unapproved = set(polygons.unapproved().values_list("image", flat=True) if project.review_required else ())
    unfinished = set(proposals.filter(state=ProposalState.CORRECTING).values_list("image", flat=True))
    locked, supply = locked_patients(project), Supply()
    for pk, one in sorted(project.images.select_related("case").in_bulk(list(origins)).items()):
        origin = _origin(origins[pk])
        reasons = {
            NotTaught.OTHER_KIND: one.kind != kind,
            NotTaught.EXCLUDED: one.case.exclusion_reason,
            NotTaught.LOCKED: one.case.patient_id in locked,
            NotTaught.UNCHECKED: origin is RegionOrigin.UNSEEN or pk in unfinished,
            NotTaught.UNAPPROVED: pk in unapproved,
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            supply.left_out[reason] += 1
        else:
            supply.images[one] = origin
    return supply


def outlines_on(image: Image, labels: Sequence[Label]) -> tuple[Outline, ...]:
    """For each label, all that was outlined; or, where three or more people drew, their majority."""
    drawn: dict[int | None, dict[int | None, list[Outline]]] = defaultdict(lambda: defaultdict(list))
    for region in polygons_of(labels).present().filter(image=image):
        drawn[region.label_id][region.author_id].append(from_geojson(region.geometry))
    return tuple(_joined([shapely.union_all(own) for own in drawn[label.pk].values()]) for label in labels)


def _joined(each_persons: list[Outline]) -> Outline:
    parts = majority(each_persons) if len(each_persons) >= PEOPLE_FOR_A_MAJORITY else []
    return shapely.union_all(parts or each_persons) if each_persons else Polygon()


def _proposals_of(project: Project, labels: Sequence[Label]) -> Proposals:
    """Those that spoke of every one of these labels."""
    proposals = Proposal.objects.filter(image__project=project, on_drawing=False)
    for label in labels:
        proposals = proposals.filter(outliner__label_links__label=label)
    return proposals


def _origin(of_regions: set[str]) -> RegionOrigin:
    """Whoever drew or corrected one outline has looked at the image."""
    if of_regions == {RegionOrigin.DRAWN}:
        return RegionOrigin.DRAWN
    if of_regions & {RegionOrigin.DRAWN, RegionOrigin.CORRECTED}:
        return RegionOrigin.CORRECTED
    return RegionOrigin.ACCEPTED if RegionOrigin.ACCEPTED in of_regions else RegionOrigin.UNSEEN
