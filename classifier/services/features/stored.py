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

from annotations.models import Image
from annotations.storage import pyramid_version
from classifier.engine.bags import Block
from classifier.engine.slide.blocks import (
    FEATURES_VERSION,
    Embedded,
    Square,
    by_block,
    joined,
    pack_block,
    span_of,
    unpack_block,
)
from classifier.models import Encoder, SlideFeatures
from classifier.plans.tiling import Places, Tiling
from classifier.services.features.encoders import Encoding
from oralsite.deleting import delete_folder
from oralsite.locks import exclusive
from oralsite.refusal import Refusal

MISSING, STORED, DAMAGED = 0, 1, 2  # the states of a tile
SLIDES_AT_ONCE = 100

Slide = tuple[Image, Tiling]


class Removed(Refusal):
    def __init__(self) -> None:
        super().__init__(_("A slide or its features were deleted while its tiles were being embedded."))


def writing(image: Image) -> AbstractContextManager[None]:
    """A second worker waits, and then finds the work done."""
    return exclusive(f"features-{image.pk}")


class StoredSlide:
    """Open it and change it inside `writing`. Reading needs no lock."""

    def __init__(self, row: SlideFeatures) -> None:
        self.row, shape = row, (row.image.height // row.side, row.image.width // row.side)
        self.states = np.zeros(shape, np.uint8)
        if row.stored_states:
            self.states[:] = np.frombuffer(zlib.decompress(row.stored_states), np.uint8).reshape(shape)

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
        rows, columns = tiling.kept.shape
        return Tiling(tiling.side, tiling.kept & (self.states[:rows, :columns] == state))

    def seems_lost(self) -> bool:
        """One look at the storage, which tells when a whole folder was removed or not restored."""
        first = np.argwhere(self.states == STORED)[:1]
        return any(not default_storage.exists(self._name(square)) for square in by_block(first))

    def check_all(self) -> None:
        for square in by_block(np.argwhere(self.states == STORED)):
            self.check(square)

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


def with_stored(
    encoder: Encoder | None, encoding: Encoding, slides: Iterable[Slide]
) -> Iterator[tuple[Tiling, StoredSlide]]:
    """From the table alone, a few slides at a time. It adds no row."""
    remaining = iter(slides)
    while some := list(islice(remaining, SLIDES_AT_ONCE)):
        rows = _rows(encoder, encoding).filter(image__in=[image.pk for image, _tiling in some])
        found = {(row.image_id, row.side, row.pyramid_version): row for row in rows}
        for image, tiling in some:
            row = found.get((image.pk, tiling.side, pyramid_version(image))) or SlideFeatures(
                side=tiling.side
            )
            row.image = image
            yield tiling, StoredSlide(row)


def _rows(encoder: Encoder | None, encoding: Encoding) -> QuerySet[SlideFeatures]:
    return SlideFeatures.objects.filter(feature_set__encoder=encoder, feature_set__size=encoding.size)
