"""A slide's features as a bag. What is missing is embedded first, and only that needs torch."""

import time
import weakref
from collections.abc import Iterator
from functools import cached_property, partial
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from django.utils.translation import gettext as _

from annotations.imaging.picture import Picture
from annotations.models import Image
from annotations.storage import picture_of
from classifier.engine.bags import Bag, Block
from classifier.engine.slide.blocks import Embedded, Square, by_block
from classifier.models import Encoder
from classifier.plans.recipes import Plan
from classifier.plans.tiling import Places, Tiling
from classifier.services.features.encoders import (
    Encoding,
    known_encoder,
    load_frozen_network,
    record_encoder,
    record_time,
)
from classifier.services.features.stored import MISSING, STORED, StoredSlide, writing
from oralsite.progress import Progress, no_progress
from oralsite.refusal import Refusal

if TYPE_CHECKING:
    from classifier.engine.backbones.networks import FrozenNetwork


class NoFeatures(Refusal):
    """None of a slide's tiles can be decoded."""


class SlideBags:
    def __init__(
        self, project_id: int, plan: Plan | Encoding, network: "FrozenNetwork | None" = None
    ) -> None:
        """`network` is the plan's, if it is loaded already."""
        self.project_id, self._given = project_id, network
        self.encoding = plan if isinstance(plan, Encoding) else Encoding.of(plan)

    @cached_property
    def encoder(self) -> Encoder:
        return known_encoder(self.project_id, self.encoding) or self._loaded_encoder

    @cached_property
    def network(self) -> "FrozenNetwork":
        return self._given or load_frozen_network(self.encoding)

    @property
    def facts(self) -> dict[str, object]:
        return {"device": self.encoder.device, "initial_weights": self.encoder.initial_weights}

    def of(self, image: Image, tiling: Tiling, progress: Progress = no_progress) -> Bag:
        count = self.fill(image, tiling, progress).among(tiling, STORED).count
        if not count:
            raise NoFeatures(
                _("No tile of %(image)s can be read, because its file is damaged. Exclude its case.")
                % {"image": image.name}
            )
        # Packed, since a fit holds the bags of all its slides.
        return Bag(tiling.kept.shape, count, partial(self._blocks, image, tiling.to_bytes()))

    def of_picture(self, picture: Picture, tiling: Tiling, progress: Progress = no_progress) -> Bag:
        """Its features wait in a file without a name, which goes when the bag does."""
        file, count = TemporaryFile(dir=settings.DATA_DIR), 0  # noqa: SIM115
        starts: list[int] = []

        def blocks() -> Iterator[Block]:
            for start in starts:
                file.seek(start)
                yield Block(np.load(file), np.load(file))

        weakref.finalize(blocks, file.close)
        for _square, block, _damaged in self._embed(picture, tiling, progress):
            if len(block.places):
                starts.append(file.tell())
                np.save(file, block.places)
                np.save(file, block.features)
                count += len(block.places)
        if not count:
            raise NoFeatures(_("No tile of this slide can be read, because its file is damaged."))
        return Bag(tiling.kept.shape, count, blocks)

    def fill(
        self, image: Image, tiling: Tiling, progress: Progress = no_progress, suspect: Square | None = None
    ) -> StoredSlide:
        """Embed and store what is missing. `suspect` is a block that could not be read."""
        with writing(image):
            stored = StoredSlide.open(self.encoder, self.encoding, image, tiling.side)
            if stored.seems_lost():
                stored.check_all()
            elif suspect:
                stored.check(suspect)
            # A block whose file turns out to be lost leaves more to do.
            while (missing := stored.among(tiling, MISSING)).count:
                if self._loaded_encoder != self.encoder:
                    raise Refusal(_("The network's weights were changed during this job. Start it again."))
                started = time.perf_counter()
                for embedded in self._embed(picture_of(image), missing, progress):
                    stored.write(embedded)
                    now = time.perf_counter()
                    record_time(self._loaded_encoder, len(embedded.block.places), now - started)
                    started = now
        return stored

    @cached_property
    def _loaded_encoder(self) -> Encoder:
        return record_encoder(self.project_id, self.network)

    def _embed(self, picture: Picture, tiling: Tiling, progress: Progress) -> Iterator[Embedded]:
        from classifier.engine.slide.embedding import embed

        total = tiling.count

        def advance(done: int) -> None:
            progress(done / total, _("Tile %(number)d of %(total)d") % {"number": done, "total": total})

        return embed(picture, tiling, self.encoding.size, self.network, advance)

    def _blocks(self, image: Image, packed_tiling: bytes) -> Iterator[Block]:
        tiling = Tiling.from_bytes(packed_tiling)
        stored = self.fill(image, tiling)
        for square, places in by_block(stored.among(tiling, STORED).places).items():
            if block := stored.read(square, places) or self._read_again(image, tiling, square):
                yield block

    def _read_again(self, image: Image, tiling: Tiling, square: Square) -> Block | None:
        stored = self.fill(image, tiling, suspect=square)
        places: Places | None = by_block(stored.among(tiling, STORED).places).get(square)
        if places is None:
            return None
        with writing(image):
            if block := stored.read(square, places):
                return block
        raise Refusal(_("Features that were just stored cannot be read back. Check the server's storage."))
