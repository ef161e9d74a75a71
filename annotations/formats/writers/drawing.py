"""What every writer is given: one image and the shapes on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotations.geometry.repair import Outline

KIND_KEY = "oralsite_kind"
REGION_KEY = "oralsite_region"
PICTURE_KEY = "oralsite_picture"
CUTOUT = "cutout"
UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class Mark:
    id: str
    outline: Outline
    label: str = ""
    colour: str = "#ffff00"
    cutout: bool = False

    @property
    def rgb(self) -> tuple[int, ...]:
        return tuple(bytes.fromhex(self.colour.removeprefix("#")))

    @property
    def attributes(self) -> dict[str, str]:
        return {REGION_KEY: self.id} | ({KIND_KEY: CUTOUT} if self.cutout else {})


@dataclass(frozen=True)
class Drawing:
    file: str
    width: int
    height: int
    marks: Sequence[Mark]
    microns_per_pixel: float | None = None
    # Where the scanned area, from whose corner the marks count, starts in OpenSlide's level 0.
    origin: tuple[int, int] = (0, 0)
    picture_key: str = ""
