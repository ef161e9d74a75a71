"""Who has seen which case's reference, and whether that could have guided their drawing."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from annotations.models import Case, Region, RegionKind, RegionRevision, Sighting
from annotations.models.regions import RegionOrigin, Vote
from oralsite.projects.models import Project


def record_sightings(user: Any, cases: Iterable[Case]) -> None:
    """Call wherever references are shown or exported. Seeing them again costs one read and no write."""
    if user is None:
        return
    seen = Sighting.objects.filter(user=user.pk)
    if isinstance(cases, QuerySet) and not cases.query.is_sliced:
        new = set(
            cases.exclude(reference="").exclude(pk__in=seen.values("case")).values_list("pk", flat=True)
        )
    else:
        new = {case.pk for case in cases if case.reference}
        new -= set(seen.filter(case__in=new).values_list("case", flat=True))
    rows = [Sighting(user_id=user.pk, case_id=case_id) for case_id in new]
    Sighting.objects.bulk_create(rows, ignore_conflicts=True, batch_size=1000)


def drawn_unblinded(project: Project) -> set[UUID]:
    """Regions that someone shaped after seeing the reference, or of whose drawing nothing is known."""
    seen_before = Sighting.objects.filter(
        user=OuterRef("author"), case=OuterRef("region__image__case"), at__lte=OuterRef("at")
    )
    revisions = RegionRevision.objects.filter(region__image__project=project)
    guided = revisions.filter(Q(author=None) | Exists(seen_before), deleted=False)
    # Whoever accepted it had no say in its shape. One from a file may have been reshaped elsewhere.
    guided = guided.exclude(region__origin=RegionOrigin.UNSEEN, author__isnull=False)
    # A majority outline is computed, so it is as blind as the outlines that it was made from.
    computed = Q(region__vote=Vote.MAJORITY, version=1)
    guided_votes = guided.filter(region__vote=Vote.MERGED).values("region__image")
    inherited = revisions.filter(computed, region__image__in=guided_votes)
    found = {
        pk for rows in (guided.exclude(computed), inherited) for pk in rows.values_list("region", flat=True)
    }
    return found | _following(project, found)


def _following(project: Project, guided: set[UUID]) -> set[UUID]:
    """What is proposed on an outlined image follows its polygons, as cutouts follow their border."""
    proposed = Region.objects.filter(image__project=project).exclude(origin=RegionOrigin.DRAWN)
    polygons = Region.objects.filter(image__in=proposed.values("image"), kind=RegionKind.POLYGON)
    rows = polygons.values_list("pk", "image", "created_at", "deleted").annotate(Max("revisions__at"))
    spans = defaultdict(list)
    for pk, image, since, deleted, last_change in rows:
        if pk in guided:
            spans[image].append((since, last_change if deleted else None))
    return {
        pk
        for pk, image, at in proposed.values_list("pk", "image", "created_at")
        if any(since <= at and (until is None or at <= until) for since, until in spans[image])
    }
