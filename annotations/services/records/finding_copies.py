"""Compare a project's pictures with each other, and keep the pairs that look alike."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from django.db import transaction
from django.db.models import Q, QuerySet

from annotations.imaging.copy_search import UNREADABLE, CopySearch, Match
from annotations.imaging.fingerprint import MOST_ALIKE, fingerprint, is_on_glass
from annotations.imaging.picture import Picture
from annotations.models import DuplicatePair, Fingerprint, Image
from annotations.models.duplicates import FINGERPRINT_VERSION
from annotations.storage import picture_of
from oralsite.projects.models import Project
from oralsite.steps import steps_for

logger = logging.getLogger(__name__)


def find_pairs(project: Project, at_hand: Mapping[int, bytes]) -> None:
    """Compare each image that has not been compared yet. `at_hand` has fingerprints by image id."""
    new = [_fingerprint_of(image, at_hand.get(image.pk)) for image in project.images.filter(fingerprint=None)]
    if not new:
        return
    pairs = _search(project, new)
    with transaction.atomic():
        Fingerprint.objects.bulk_create(new, batch_size=1000)
        _store(project, pairs)


def compare_stored_pairs(project: Project) -> None:
    """The first release paired images by fingerprints alone, in which glass counted for more than tissue."""
    renewed = _renewed_fingerprints(project)
    undecided = Q(is_copy=None) | Q(is_copy=False, dismissed=False) if renewed else Q(is_copy=None)
    waiting = list(project.duplicate_pairs.filter(undecided).select_related("first", "second").order_by("pk"))
    images = {image.pk: image for pair in waiting for image in pair.images}
    search = CopySearch(lambda pk: picture_of(images[pk]))
    for pair in waiting:
        pair.is_copy = pair.is_identical or search.confirms(pair.first_id, pair.second_id)
    compared = [pair for pair in waiting if pair.is_copy is not None]
    if not (compared or renewed):
        return
    # Among many look-alikes, the true copy may have been missed.
    missed = _search(project, [one for one in renewed if is_on_glass(bytes(one.waves))])
    with transaction.atomic():
        Fingerprint.objects.bulk_update(renewed, ["waves", "version"], batch_size=200)
        DuplicatePair.objects.bulk_update(compared, ["is_copy"], batch_size=1000)
        _store(project, [*compared, *missed])
        _drop_false_pairs(project, compared)


def copies_changed(project: Project) -> None:
    for step in steps_for("copies"):
        step(project)


def _fingerprint_of(image: Image, waves: bytes | None = None) -> Fingerprint:
    return Fingerprint(
        image=image, waves=waves or fingerprint(picture_of(image)), version=FINGERPRINT_VERSION
    )


def _renewed_fingerprints(project: Project) -> list[Fingerprint]:
    """Unsaved. A picture that cannot be read keeps its old one until it can."""
    renewed = []
    if images := list(project.images.filter(fingerprint__in=Fingerprint.objects.outdated())):
        logger.info("Making new fingerprints of %d pictures in project %d", len(images), project.pk)
    for image in images:
        with suppress(*UNREADABLE):
            renewed.append(_fingerprint_of(image))
    return renewed


def _drop_false_pairs(project: Project, pairs: list[DuplicatePair]) -> None:
    """Those that an import would not list today. What a curator decided stays."""
    waves = dict(Fingerprint.objects.filter(image__project=project).values_list("pk", "waves"))
    false = [
        pair.pk
        for pair in pairs
        if not (pair.is_copy or pair.dismissed)
        and any(
            image in waves and is_on_glass(bytes(waves[image])) for image in (pair.first_id, pair.second_id)
        )
    ]
    for start in range(0, len(false), 1000):
        DuplicatePair.objects.filter(pk__in=false[start : start + 1000]).delete()


def _search(project: Project, new: list[Fingerprint]) -> list[DuplicatePair]:
    """The pairs that these images are in. Unsaved."""
    if not new:
        return []
    stored = Fingerprint.objects.filter(image__project=project).order_by("pk")
    fresh = {one.pk: (one.pk, one.image.sha256, one.waves) for one in new}
    old = [row for row in stored.values_list("pk", "image__sha256", "waves") if row[0] not in fresh]
    ids, hashes, waves = zip(*old, *fresh.values(), strict=True)
    search = CopySearch(lambda at: picture_of(Image.objects.get(pk=ids[at])))
    matches = chain(search.matches([*map(bytes, waves)], len(old)), _identical(hashes, len(old)))
    found = {tuple(sorted((ids[one.earlier], ids[one.later]))): one for one in matches}
    return [
        DuplicatePair(
            project=project, first_id=first, second_id=second, similarity=one.similarity, is_copy=one.is_copy
        )
        for (first, second), one in found.items()
    ]


def _identical(hashes: Sequence[str], first_new: int) -> Iterator[Match]:
    """A blank picture has no fingerprint to match, but its copies are copies all the same."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, sha256 in enumerate(hashes):
        if place >= first_new:
            yield from (Match(earlier, place, 1.0, is_copy=True) for earlier in places[sha256][:MOST_ALIKE])
        places[sha256].append(place)


def _store(project: Project, pairs: list[DuplicatePair]) -> None:
    known = set(map(frozenset, project.duplicate_pairs.values_list("first", "second"))) if pairs else set()
    new = [pair for pair in pairs if frozenset((pair.first_id, pair.second_id)) not in known]
    DuplicatePair.objects.bulk_create(new, batch_size=1000, ignore_conflicts=True)
    # Even a new image may be in a dataset, which was frozen while its import ran.
    if any(pair.is_copy for pair in pairs):
        copies_changed(project)


class KnownPictures:
    """Recognises copies of some of a project's images in pictures that are not imported."""

    def __init__(self, images: QuerySet[Image]) -> None:
        self.images = list(images.exclude(fingerprint=None).select_related("fingerprint", "case"))

    def copied_in(self, picture: Picture) -> list[Image]:
        if not self.images:
            return []
        last = len(self.images)
        search = CopySearch(lambda at: picture if at == last else picture_of(self.images[at]))
        waves = [*(bytes(one.fingerprint.waves) for one in self.images), fingerprint(picture)]
        return [self.images[match.earlier] for match in search.matches(waves, last) if match.is_copy]
