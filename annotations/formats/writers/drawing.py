"""What every writer is given: one image and the shapes on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotations.geometry.repair import Outline

KIND_KEY = "oralsite_kind"
REGION_KEY = "oralsite_region"
ORIGIN_KEY = "oralsite_origin"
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
    origin: str = ""  # whether it was drawn or proposed

    @property
    def rgb(self) -> tuple[int, ...]:
        return tuple(bytes.fromhex(self.colour.removeprefix("#")))

    @property
    def attributes(self) -> dict[str, str]:
        stated = {KIND_KEY: CUTOUT if self.cutout else "", ORIGIN_KEY: self.origin}
        return {REGION_KEY: self.id} | {key: value for key, value in stated.items() if value}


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
