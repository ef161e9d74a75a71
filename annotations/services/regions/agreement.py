"""Compare the polygons that several people drew on one image, and adopt what most of them enclosed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from uuid import uuid4

import shapely
from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _
from shapely import Polygon
from shapely.geometry import shape

from annotations.geometry.overlap import Overlap, differently_labelled, majority, overlap
from annotations.geometry.repair import Outline, to_geojson
from annotations.models import Image, Label, Region, RegionKind, RegionRevision, Task
from annotations.models.regions import RegionOrigin, Vote
from annotations.models.review import UNFINISHED
from annotations.services.regions.locking import lock_regions_of
from annotations.services.regions.review import approve_majority
from annotations.services.regions.saving import RegionChange, save_region
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class Pair:
    first: User
    second: User
    overlap: Overlap | None


@dataclass(frozen=True)
class LabelAgreement:
    """`outlines` has everyone who is compared; it is empty for one who did not use this label."""

    label: Label | None
    outlines: dict[User, Outline]

    @property
    def pairs(self) -> list[Pair]:
        return [
            Pair(a, b, overlap(self.outlines[a], self.outlines[b])) for a, b in combinations(self.outlines, 2)
        ]

    @property
    def majority(self) -> list[Polygon]:
        return majority(list(self.outlines.values()))


@dataclass(frozen=True)
class PairWithAnyLabel:
    overlap: Overlap | None
    differently_labelled: float | None


def regardless_of_label(labels: Sequence[LabelAgreement]) -> dict[tuple[User, User], PairWithAnyLabel]:
    """Two people can agree on where a lesion is, and differ on what to call it."""
    people = labels[0].outlines if labels else ()
    drawn = {person: [one.outlines[person] for one in labels] for person in people}
    whole = {person: shapely.union_all(outlines) for person, outlines in drawn.items()}
    return {
        (a, b): PairWithAnyLabel(overlap(whole[a], whole[b]), differently_labelled(drawn[a], drawn[b]))
        for a, b in combinations(drawn, 2)
    }


def annotators_dice(image: Image, labels: Sequence[Label]) -> float | None:
    """The mean over these labels and all pairs of people. None with fewer than two."""
    pairs = [pair for one in agreement_on(image, None) if one.label in labels for pair in one.pairs]
    known = [pair.overlap.dice for pair in pairs if pair.overlap]
    return fmean(known) if known else None


def agreement_on(image: Image, user: User | None) -> list[LabelAgreement]:
    """Empty unless the user can see the answers of at least two people. Without a user, all count."""
    drawn: dict[Label | None, dict[User, list[Outline]]] = defaultdict(lambda: defaultdict(list))
    for vote in _votes(image, user):
        if vote.author:
            drawn[vote.label][vote.author].append(shape(vote.geometry))
    drew = {person for shapes in drawn.values() for person in shapes}
    people = sorted(drew | _found_nothing(image, user), key=lambda person: person.pk)
    if len(people) < 2:
        return []
    return [
        LabelAgreement(label, {person: shapely.union_all(shapes[person]) for person in people})
        for label, shapes in drawn.items()
    ]


def adopt_majority(*, image: Image, reviewer: User) -> None:
    """Replace the compared polygons by their majority. They stay in the history, and in the comparison."""
    replaced = [vote.region for vote in _votes(image, reviewer)]
    compared = agreement_on(image, reviewer)
    adopted = [(one.label, part) for one in compared for part in one.majority]
    if not adopted:
        if any(pair.differently_labelled for pair in regardless_of_label(compared).values()):
            raise Refusal(
                _("The outlines overlap, but no part has the same label from a majority of the annotators.")
            )
        raise Refusal(_("No part of the image was outlined by a majority."))
    with transaction.atomic():
        lock_regions_of(image)
        now = [vote.region for vote in _votes(image, reviewer)]
        if [(r.pk, r.version) for r in now] != [(r.pk, r.version) for r in replaced]:
            raise Refusal(_("Someone has just changed an outline. Look again, then adopt."))
        if busy := image.tasks.unfinished().filter(annotator__in=[r.author_id for r in replaced]).first():
            text = _("%(name)s is still drawing here. Adopt once they submit, or their task is withdrawn.")
            raise Refusal(text % {"name": busy.annotator})
        _require_no_proposed(image, adopted)
        for region in [*replaced, *image.regions.filter(vote=Vote.MAJORITY)]:
            if not region.deleted:
                gone = RegionChange(uuid4(), region.version, region.kind, region.geometry, region.label, True)
                save_region(image=image, region_id=region.pk, change=gone, author=reviewer)
        Region.objects.filter(pk__in=[region.pk for region in replaced]).update(vote=Vote.MERGED)
        for label, part in adopted:
            change = RegionChange(uuid4(), 0, RegionKind.POLYGON, to_geojson(part), label)
            region = save_region(image=image, region_id=uuid4(), change=change, author=reviewer)
            Region.objects.filter(pk=region.pk).update(vote=Vote.MAJORITY)
        audit.record("majority.adopted", project=image.project, actor=reviewer, target=image)
        approve_majority(image=image, reviewer=reviewer, own_work=reviewer in compared[0].outlines)


def _require_no_proposed(image: Image, adopted: Sequence[tuple[Label | None, Polygon]]) -> None:
    """They are no votes, so an adoption would leave them lying beside the majority."""
    for region in _proposed(image).filter(deleted=False).select_related("label"):
        outline = shape(region.geometry)
        if any(region.label == label or (outline & part).area for label, part in adopted):
            raise Refusal(
                _(
                    "This image also has proposed outlines, which do not count towards a majority. "
                    "Delete them first, or keep them and do not adopt."
                )
            )


def _proposed(image: Image) -> QuerySet[Region]:
    """Deleted ones too: whoever has had a proposal no longer answers on their own."""
    return image.regions.filter(kind=RegionKind.POLYGON).exclude(origin=RegionOrigin.DRAWN)


def _helped(image: Image) -> set[int]:
    return {author for author in _proposed(image).values_list("author", flat=True) if author}


def _votes(image: Image, user: User | None) -> list[RegionRevision]:
    """Each polygon as its author last left it. A reviewer's corrections would flatter the agreement."""
    regions = Region.objects.visible_to(user) if user else Region.objects.all()
    polygons = regions.filter(image=image, kind=RegionKind.POLYGON, author__isnull=False)
    polygons = polygons.exclude(author__in=_helped(image))
    if image.tasks.count() > 1:
        # A reviewer's additions, and work that was taken out of a queue, are nobody's answer.
        polygons = polygons.filter(author__in=image.tasks.values("annotator"))
    own = RegionRevision.objects.filter(region=OuterRef("pk"), author=OuterRef("author"))
    # The deletion that an adoption makes is not its author's second thought, even if they adopted.
    own = own.exclude(region__vote=Vote.MERGED, version=F("region__version"))
    last = polygons.exclude(vote=Vote.MAJORITY).values(
        last=Subquery(own.order_by("-version").values("pk")[:1])
    )
    votes = RegionRevision.objects.filter(pk__in=last, deleted=False).order_by("region")
    return list(votes.select_related("region__label", "author", "label"))


def _found_nothing(image: Image, user: User | None) -> set[User]:
    """Those who submitted the image without a region. Leaving them out would flatter the agreement."""
    tasks = (Task.objects.visible_to(user) if user else Task.objects.all()).filter(image=image)
    tasks = tasks.exclude(state__in=UNFINISHED).exclude(annotator__in=_helped(image))
    drew = image.regions.present().filter(author__isnull=False).values("author")
    return {task.annotator for task in tasks.exclude(annotator__in=drew).select_related("annotator")}
