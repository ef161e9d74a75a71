"""From a picture to its tiles' features, block by block. Threads read ahead while the network runs."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from annotations.imaging.picture import Picture
from classifier.engine.arrays import Features, Pixels
from classifier.engine.backbones.networks import FrozenNetwork
from classifier.engine.bags import Block
from classifier.engine.errors import EngineError
from classifier.engine.feeding import read_ahead
from classifier.engine.slide.blocks import Embedded, Square, by_block, by_square, joined
from classifier.plans.tiling import Places, Tiling
from oralsite.translation import gettext as _

# A thread reads a square of tiles this many pixels wide. Squares cut the fewest of the file's own tiles.
READ_SIDE = 1792
LARGEST_HALF = float(np.finfo(np.float16).max)


def embed(
    picture: Picture,
    tiling: Tiling,
    size: int,
    network: FrozenNetwork,
    advance: Callable[[int], object] = lambda done: None,
) -> Iterator[Embedded]:
    """Tiles are read at `size` pixels. `advance` is told how many have been embedded so far."""
    reads = runs_of(tiling, size)
    readable: list[bool] = []  # of the tiles that have been read and not yet given back in a block

    def tiles() -> Iterator[Pixels]:
        waiting = (
            partial(read_tiles, picture, tiling, some, size) for runs in reads.values() for some in runs
        )
        for run in read_ahead(waiting):
            readable.extend(tile is not None for tile in run)
            yield from (tile for tile in run if tile is not None)

    # One stream for the whole slide, so that neither the threads nor the device rest between blocks.
    batches, done = network.features(tiles()), 0
    rows: list[NDArray[np.float16]] = []
    for square, runs in reads.items():
        places = np.concatenate(runs)
        while len(readable) < len(places) or len(rows) < sum(readable[: len(places)]):
            if (batch := next(batches, None)) is None:
                break
            rows.extend(_halved(batch, network))
            advance(done := done + len(batch))
        whole = np.array(readable[: len(places)])
        count = int(whole.sum())
        features = np.stack(rows[:count]) if count else np.empty((0, network.feature_width), np.float16)
        del readable[: len(places)], rows[:count]
        yield Embedded(square, joined(Block(places[whole], features)), places[~whole])


def runs_of(tiling: Tiling, size: int) -> dict[Square, list[Places]]:
    """For each block, the sets of tiles that are read in one go."""
    return {
        square: list(by_square(places, max(1, READ_SIDE // size)).values())
        for square, places in by_block(tiling.places).items()
    }


def read_tiles(picture: Picture, tiling: Tiling, places: Places, size: int) -> list[Pixels | None]:
    boxes = [(one.x, one.y, one.width, one.height) for one in tiling.windows(places)]
    return list(picture.read_many(boxes, (size, size), skip_damaged=True))


def _halved(features: Features, network: FrozenNetwork) -> NDArray[np.float16]:
    if not np.isfinite(features).all():
        raise EngineError(
            _("%(network)s gave features that are not numbers. Check its weights, or choose another network.")
            % {"network": network.backbone.title}
        )
    return features.clip(-LARGEST_HALF, LARGEST_HALF).astype(np.float16)
