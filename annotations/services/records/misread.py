"""Find and mend the pictures that the first release stored black, in wrong colours, or as a preview."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from django.db import transaction
from django.db.models import F, Q
from django.utils.translation import gettext as _

from annotations import storage
from annotations.imaging.copy_search import UNREADABLE
from annotations.imaging.decoding import TIFF, starts_as
from annotations.imaging.picture import Picture
from annotations.imaging.previews import refuse_preview
from annotations.imaging.sources import prepare
from annotations.imaging.tiff.reader import check_all_tiles, is_plain_picture
from annotations.models import Fingerprint, Image, Tissue
from annotations.services.records.finding_copies import find_pairs
from annotations.services.records.frozen import is_frozen
from oralsite.files.verifying import Misread
from oralsite.locks import exclusive
from oralsite.progress import Progress
from oralsite.projects import audit
from oralsite.projects.models import Project
from oralsite.refusal import Refusal

COMPARED_SIDE, TOLERANCE = 128, 3  # pixels, and levels of 255


def find_misread(*, repair: bool, progress: Progress) -> Iterator[Misread]:
    """What is frozen never changes, and is reported until its case is excluded."""
    for project in Project.objects.order_by("pk"):
        stored = project.images.exclude(pyramid="").select_related("case").prefetch_related("files")
        older = [
            image for image in stored if storage.pyramid_version(image) == storage.FIRST_RELEASED_PYRAMID
        ]
        repaired = False
        for done, image in enumerate(older):
            progress(done / len(older), _("Reading the originals again"))
            with TemporaryDirectory() as scratch:
                found = _read_again(image, Path(scratch), repair)
            if found and (found.repaired or not image.case.exclusion_reason):
                repaired |= found.repaired
                yield found
        if repaired:
            with exclusive(f"import-{project.pk}"):
                find_pairs(project, {})


def _read_again(image: Image, scratch: Path, repair: bool) -> Misread | None:
    def misread(advice: str, *, repaired: bool = False) -> Misread:
        return Misread(image.project.name, image.pk, image.name, advice, repaired)

    if len(files := image.files.all()) != 1:
        return None
    name = Path(files[0].name).name
    try:
        original, shown = storage.local_original(files[0], scratch), storage.picture_of(image)
        if not starts_as(original, TIFF):
            return None
    except UNREADABLE:
        return None  # reported as a faulty file
    try:
        refuse_preview(name, original)
        if is_plain_picture(original):
            check_all_tiles(original)
            return None
        right = prepare({name: original}, scratch / "again")
    except Refusal as refusal:
        return misread(_("Remove the image, or exclude its case. %(reason)s") % {"reason": refusal})
    if (right.facts.width, right.facts.height) != (image.width, image.height):
        return misread(_("Only its preview was imported. Remove the image, and import the file again."))
    if not right.pyramid or _look_the_same(right.picture, shown):
        return None
    if is_frozen(image):
        return misread(_("Its colours are wrong, but a model or a study rests on it. Exclude its case."))
    if not repair:
        return misread(_("Its colours are wrong. Run “oralsite verify --repair”."))
    _replace_pyramid(image, right.pyramid)
    return misread(_("Its colours were wrong, and are now repaired."), repaired=True)


def _look_the_same(one: Picture, other: Picture) -> bool:
    size = min(COMPARED_SIDE, one.width), min(COMPARED_SIDE, one.height)
    ours, theirs = (picture.read(0, 0, one.width, one.height, size) for picture in (one, other))
    return bool(np.abs(ours.astype(int) - theirs).max() <= TOLERANCE)


def _replace_pyramid(image: Image, pyramid: Path) -> None:
    """The size is the same, so regions keep their place. Pairs that rested on the wrong pixels go."""
    old, new = image.pyramid, storage.pyramid_name(image.project_id, image.sha256)
    with exclusive(f"import-{image.project_id}"):
        stored = storage.store(new, pyramid)
        with transaction.atomic():
            Image.objects.filter(pk=image.pk).update(pyramid=stored)
            Fingerprint.objects.filter(image=image).delete()
            Tissue.objects.filter(image=image).delete()
            pairs = image.project.duplicate_pairs.filter(dismissed=False)
            pairs.filter(Q(first=image) | Q(second=image)).exclude(first__sha256=F("second__sha256")).delete()
            audit.record("image.repaired", project=image.project, actor=None, target=image)
        storage.delete_unused([old])
        storage.forget_local_copy(image)
