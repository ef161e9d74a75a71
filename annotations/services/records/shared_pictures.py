"""Which patients share a picture. Every split and lock takes them as one."""

import logging
from collections.abc import Mapping

import pyvips
from django.db import transaction
from django.db.models import QuerySet

from annotations.imaging.copy_search import CopySearch
from annotations.imaging.fingerprint import fingerprint
from annotations.imaging.picture import Picture
from annotations.models import DuplicatePair, Image
from annotations.storage import picture_of
from oralsite.linking import joined
from oralsite.projects.models import Project
from oralsite.steps import steps_for

logger = logging.getLogger(__name__)


def linked_patients(project: Project) -> list[frozenset[int]]:
    """As the records are now. Excluding a copy's case says that it was misfiled, so it links nobody."""
    compare_stored_pairs(project)
    if not project.duplicate_pairs.copies().exists():
        return []
    included = project.images.filter(case__exclusion_reason="")
    return sharing_pictures(project, dict(included.values_list("pk", "case__patient")))


def sharing_pictures(project: Project, patient_of: Mapping[int, int]) -> list[frozenset[int]]:
    """The groups of patients that these images link. `patient_of` goes by the image's id."""
    pictures = joined(project.duplicate_pairs.copies().values_list("first", "second"))
    return joined([patient_of[image] for image in copies if image in patient_of] for copies in pictures)


def compare_stored_pairs(project: Project) -> None:
    """The first release paired images by their fingerprints alone."""
    waiting = project.duplicate_pairs.filter(is_copy=None).select_related("first", "second")
    pairs = list(waiting.order_by("second", "first"))
    if not pairs:
        return
    images: dict[int, Image] = {image.pk: image for pair in pairs for image in pair.images}
    search = CopySearch(lambda pk: picture_of(images[pk]), {})
    for pair in pairs:
        try:
            pair.is_copy = pair.is_identical or search.confirms(pair.first_id, pair.second_id)
        except (pyvips.Error, OSError):
            # It is tried again, since `verify` and a backup may bring the file back.
            logger.warning("The images of pair %d cannot be read", pair.pk)
    with transaction.atomic():
        DuplicatePair.objects.bulk_update(pairs, ["is_copy"], batch_size=1000)
        if any(pair.is_copy for pair in pairs):
            copies_changed(project)


def copies_changed(project: Project) -> None:
    for step in steps_for("copies"):
        step(project)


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
