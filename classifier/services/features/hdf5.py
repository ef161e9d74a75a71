"""A slide's features and tiles as the HDF5 files that CLAM and TRIDENT read. No header goes along."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from annotations.models import Image
from classifier.engine.bags import Block
from classifier.models import FeatureSet
from classifier.plans.tiling import Places

HDF5_VERSION = 1
MICRONS_AT_1X = 10  # as TRIDENT converts them


@dataclass(frozen=True)
class SlideFiles:
    name: str
    image: Image
    feature_set: FeatureSet
    side: int
    places: Places  # in the order of the blocks

    def write_features(self, target: IO[bytes], blocks: Iterable[Block]) -> None:
        """In single precision, which CLAM hands to its network as it is."""
        import h5py

        encoder, start = self.feature_set.encoder, 0
        with h5py.File(target, "w") as file:
            file.attrs["oralsite_version"] = HDF5_VERSION
            file.create_dataset("coords", data=self._coords).attrs.update(self._as_trident)
            features = file.create_dataset("features", (len(self.places), encoder.width), np.float32)
            features.attrs.update(
                name=self.name,
                encoder=encoder.backbone,
                pooling=encoder.pooling,
                views=encoder.views,
                weights_sha256=encoder.initial_weights["sha256"],
            )
            for block in blocks:
                features[start : start + len(block.places)] = block.features.astype(np.float32)
                start += len(block.places)

    def write_patches(self, target: IO[bytes], *, for_clam: bool) -> None:
        """To CLAM, `patch_size` is what it reads at `patch_level`; to TRIDENT, what the network gets."""
        import h5py

        as_clam = {"name": self.name, "patch_size": self.side, "patch_level": 0}
        with h5py.File(target, "w") as file:
            file.create_dataset("coords", data=self._coords).attrs.update(
                as_clam if for_clam else self._as_trident
            )

    @property
    def _coords(self) -> NDArray[np.int64]:
        """Each tile's top left corner in the file's level 0, of which we show only the scanned area."""
        origin = np.array([self.image.origin_x, self.image.origin_y])
        return (self.places[:, ::-1] * self.side + origin).astype(np.int64)

    @property
    def _as_trident(self) -> dict[str, object]:
        image, size = self.image, self.feature_set.size
        # TRIDENT works a tile's side out from the ratio of the two, so that must be exact.
        target = magnification_of(self.feature_set) or (image.magnification or 1) * size / self.side
        return {
            "name": self.name,
            "patch_size": size,
            "patch_size_level0": self.side,
            "level0_magnification": target * self.side / size,
            "target_magnification": target,
            "overlap": 0,
            "level0_width": image.origin_x + image.width,
            "level0_height": image.origin_y + image.height,
        }


def magnification_of(feature_set: FeatureSet) -> float | None:
    return MICRONS_AT_1X / feature_set.microns if feature_set.microns else None
