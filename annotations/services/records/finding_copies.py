"""Compare a project's pictures with each other, and keep the pairs that look alike."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from django.db import transaction
from django.db.models import QuerySet

from annotations.imaging.copy_search import FEW, CopySearch, Match
from annotations.imaging.fingerprint import fingerprint
from annotations.imaging.picture import Picture
from annotations.models import DuplicatePair, Fingerprint, Image
from annotations.storage import picture_of
from oralsite.projects.models import Project
from oralsite.steps import steps_for

logger = logging.getLogger(__name__)


def find_pairs(project: Project, at_hand: Mapping[int, bytes]) -> None:
    """Compare each image that has not been compared yet. `at_hand` has fingerprints by image id."""
    new = [
        Fingerprint(image=image, waves=at_hand.get(image.pk) or fingerprint(picture_of(image)))
        for image in project.images.filter(fingerprint=None)
    ]
    if not new:
        return
    pairs, tissues = _search(project, new)
    with transaction.atomic():
        Fingerprint.objects.bulk_create(new, batch_size=1000)
        _store(project, pairs, tissues)


def compare_stored_pairs(project: Project) -> None:
    """The first release paired images by their fingerprints alone, ten at most for each."""
    waiting = list(
        project.duplicate_pairs.filter(is_copy=None).select_related("first", "second").order_by("pk")
    )
    if not waiting:
        return
    logger.info("Comparing the pictures of %d pairs in project %d", len(waiting), project.pk)
    images = {image.pk: image for pair in waiting for image in pair.images}
    search = CopySearch(lambda pk: picture_of(images[pk]), {})
    for pair in waiting:
        pair.is_copy = pair.is_identical or search.confirms(pair.first_id, pair.second_id)
    compared = [pair for pair in waiting if pair.is_copy is not None]
    # Among many look-alikes, the true copy may have missed the ten.
    crowded = any(count > FEW for count in Counter(pair.second_id for pair in compared).values())
    missed, tissues = _search(project, []) if crowded else ([], [])
    if compared:
        with transaction.atomic():
            DuplicatePair.objects.bulk_update(compared, ["is_copy"], batch_size=1000)
            _store(project, [*compared, *(pair for pair in missed if pair.is_copy)], tissues)


def copies_changed(project: Project) -> None:
    for step in steps_for("copies"):
        step(project)


def _search(project: Project, new: list[Fingerprint]) -> tuple[list[DuplicatePair], list[Fingerprint]]:
    """The pairs of the new images, or else of all, and the tissue fingerprints that this made. Unsaved."""
    stored = Fingerprint.objects.filter(image__project=project).order_by("pk")
    old = list(stored.values_list("pk", "image__sha256", "waves", "tissue"))
    ids, hashes, waves, tissues = zip(
        *old, *((one.pk, one.image.sha256, one.waves, None) for one in new), strict=True
    )
    known, first = {at: tissue for at, tissue in enumerate(tissues) if tissue}, len(old) if new else 0
    search = CopySearch(lambda at: picture_of(Image.objects.get(pk=ids[at])), dict(known))
    found = {
        (one.earlier, one.later): one
        for one in chain(search.matches(waves, first), _identical(hashes, first))
    }
    pairs = [
        DuplicatePair(
            project=project,
            first_id=ids[match.earlier],
            second_id=ids[match.later],
            similarity=match.similarity,
            is_copy=match.is_copy,
        )
        for match in found.values()
    ]
    return pairs, [
        Fingerprint(pk=ids[at], tissue=one) for at, one in search.tissues.items() if at not in known
    ]


def _identical(hashes: Sequence[str], first_new: int) -> Iterator[Match]:
    """A blank picture has no fingerprint to match, but its copies are copies all the same."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, sha256 in enumerate(hashes):
        if place >= first_new:
            yield from (Match(earlier, place, 1.0, is_copy=True) for earlier in places[sha256][:FEW])
        places[sha256].append(place)


def _store(project: Project, pairs: list[DuplicatePair], tissues: list[Fingerprint]) -> None:
    Fingerprint.objects.bulk_update(tissues, ["tissue"], batch_size=200)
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
        self.tissues: dict[int, bytes] = {}

    def copied_in(self, picture: Picture) -> list[Image]:
        if not self.images:
            return []
        last = len(self.images)
        self.tissues.pop(last, None)
        search = CopySearch(lambda at: picture if at == last else picture_of(self.images[at]), self.tissues)
        waves = [*(bytes(one.fingerprint.waves) for one in self.images), fingerprint(picture)]
        return [self.images[match.earlier] for match in search.matches(waves, last) if match.is_copy]
