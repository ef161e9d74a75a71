"""One slide's features in Django's storage: a file for each block, and a row that says what they hold."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import islice

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from annotations.models import Image
from annotations.storage import pyramid_version
from classifier.engine.bags import Block
from classifier.engine.slide.blocks import (
    FEATURES_VERSION,
    Embedded,
    Square,
    joined,
    pack_block,
    span_of,
    unpack_block,
)
from classifier.models import Encoder, SlideFeatures
from classifier.plans.recipes import Plan
from classifier.plans.tiling import Places, Tiling
from classifier.services.features.encoders import Encoding
from oralsite.deleting import delete_folder
from oralsite.locks import exclusive
from oralsite.refusal import Refusal

MISSING, STORED, DAMAGED = 0, 1, 2
SLIDES_AT_ONCE = 100

Slide = tuple[Image, Tiling]
States = NDArray[np.uint8]  # of each tile of a grid


class Removed(Refusal):
    def __init__(self) -> None:
        super().__init__(_("A slide or its features were deleted while its tiles were being embedded."))


def writing(image: Image) -> AbstractContextManager[None]:
    """A second worker waits, and then finds the work done."""
    return exclusive(f"features-{image.pk}")


class StoredSlide:
    """Open it and change it inside `writing`. Reading needs no lock."""

    def __init__(self, row: SlideFeatures) -> None:
        self.row, self.states = row, _states(row.image, row.side, row.stored_states)

    @classmethod
    def open(cls, encoder: Encoder, encoding: Encoding, image: Image, side: int) -> "StoredSlide":
        grid = {"image": image, "side": side, "pyramid_version": pyramid_version(image)}
        if row := _rows(encoder, encoding).filter(**grid).first():
            row.image = image
            return cls(row)
        microns = encoding.microns or float(f"{(image.microns_per_pixel or 0) * side / encoding.size:.2g}")
        try:
            with transaction.atomic():
                if not Image.objects.filter(pk=image.pk).exists():
                    raise Removed
                feature_set = encoder.sets.get_or_create(size=encoding.size, microns=microns)[0]
                return cls(feature_set.slides.create(**grid))
        except IntegrityError as error:
            raise Removed from error

    def among(self, tiling: Tiling, state: int) -> Tiling:
        return Tiling(tiling.side, in_state(self.states, tiling, state))

    def read(self, square: Square, places: Places) -> Block | None:
        """These tiles of a block. None if its file is missing or damaged, or lacks one of them."""
        try:
            with default_storage.open(self._name(square)) as file:
                block = unpack_block(file.read())
        except FileNotFoundError:
            return None
        if block is None:
            return None
        numbers = [self.states.shape[1], 1]
        wanted = np.isin(block.places @ numbers, places @ numbers)
        if wanted.sum() != len(places):
            return None
        return block if wanted.all() else Block(block.places[wanted], block.features[wanted])

    def write(self, embedded: Embedded) -> None:
        """Beside the tiles that its block holds already. The file comes first, and then the row says so."""
        square, block, damaged = embedded
        if earlier := self.check(square):
            block = joined(earlier, block)
        default_storage.delete(name := self._name(square))
        default_storage.save(name, ContentFile(pack_block(block)))
        self.states[tuple(block.places.T)] = STORED
        self.states[tuple(damaged.T)] = DAMAGED
        self._save()

    def check(self, square: Square) -> Block | None:
        """All that a block holds. If its file has been lost, its tiles count as missing from now on."""
        rows, columns = span_of(square)
        states = self.states[rows, columns]
        if not len(places := np.argwhere(states == STORED) + np.array([rows.start, columns.start])):
            return None
        if (block := self.read(square, places)) is None:
            states[:] = MISSING
            self._save()
        return block

    def _save(self) -> None:
        saved = SlideFeatures.objects.filter(pk=self.row.pk).update(
            stored_states=zlib.compress(self.states.tobytes()),
            tiles=int((self.states == STORED).sum()),
            damaged_tiles=int((self.states == DAMAGED).sum()),
        )
        if not saved:
            delete_folder(self.row.folder)
            raise Removed

    def _name(self, square: Square) -> str:
        return f"{self.row.folder}{square[0]}-{square[1]}.v{FEATURES_VERSION}.npz"


def in_state(states: States, tiling: Tiling, state: int) -> NDArray[np.bool_]:
    rows, columns = tiling.kept.shape
    return tiling.kept & (states[:rows, :columns] == state)


def with_states(
    encoder: Encoder | None, encoding: Encoding, slides: Iterable[Slide]
) -> Iterator[tuple[Image, Tiling, States]]:
    """From the table alone, a few slides at a time."""
    remaining = iter(slides)
    while some := list(islice(remaining, SLIDES_AT_ONCE)):
        rows = _rows(encoder, encoding).filter(image__in=[image.pk for image, _tiling in some])
        found = rows.values_list("image", "side", "pyramid_version", "stored_states") if encoder else ()
        stored = {(image, side, version): states for image, side, version, states in found}
        for image, tiling in some:
            states = stored.get((image.pk, tiling.side, pyramid_version(image)), b"")
            yield image, tiling, _states(image, tiling.side, states)


def damaged_tiles(project_id: int, plan: Plan, slides: Iterable[Slide]) -> dict[int, int]:
    """How many tiles were skipped, by the id of each image that has any."""
    encoding = Encoding.of(plan)
    encoder = encoding.encoders().filter(project=project_id).first()
    if not encoder or not _rows(encoder, encoding).filter(damaged_tiles__gt=0).exists():
        return {}
    return {
        image.pk: count
        for image, tiling, states in with_states(encoder, encoding, slides)
        if (count := int(in_state(states, tiling, DAMAGED).sum()))
    }


def _rows(encoder: Encoder | None, encoding: Encoding) -> QuerySet[SlideFeatures]:
    return SlideFeatures.objects.filter(feature_set__encoder=encoder, feature_set__size=encoding.size)


def _states(image: Image, side: int, stored: bytes | memoryview) -> States:
    shape = (image.height // side, image.width // side)
    if not stored:
        return np.zeros(shape, np.uint8)
    return np.frombuffer(zlib.decompress(stored), np.uint8).reshape(shape).copy()
