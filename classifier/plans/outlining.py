"""What an outliner learns from, what it is like once taught, and what it proposes."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from shapely import Polygon

from annotations.geometry.repair import Outline
from annotations.imaging.picture import Picture
from annotations.imaging.tissue.mask import TissueMask

OUTLINER_VERSION = 1


@dataclass(frozen=True)
class Scene:
    """An image as an outliner meets it. Only the same pixels have the same `key`."""

    key: str
    picture: Picture
    microns_per_pixel: float | None = None
    tissue: TissueMask | None = None  # None for a photograph


@dataclass(frozen=True)
class Lesson:
    """An image with its outlines, one for each label. An empty one says that the label is not there."""

    scene: Scene
    person: int
    outlines: tuple[Outline, ...]
    scored: bool = True  # not where the outlines are an outliner's own, which would flatter it


@dataclass(frozen=True)
class Settings:
    """`background` says whether undrawn parts are taught as none of the labels, or are not taught at all."""

    labels: int
    histology: bool
    background: bool
    microns_per_pixel: float | None = None  # at which it looks; None where the images state no scale
    version: int = OUTLINER_VERSION

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)


@dataclass(frozen=True)
class Outlines:
    """In the image's own pixels. `certainty` runs from 0 to 1."""

    polygons: tuple[tuple[Polygon, ...], ...]  # for each label
    certainty: float


@dataclass(frozen=True)
class HeldOut:
    """A lesson as outlined by a fit that never saw its person. `dice` is None where both are empty."""

    outlines: Outlines
    dice: tuple[float | None, ...]  # for each label


@dataclass(frozen=True)
class Taught:
    weights: bytes
    settings: Settings  # with the scale that it chose
    held_out: list[HeldOut | None]  # for each lesson; None where all are of one person
    curve: list[tuple[int, list[float | None]]]  # images taught, and each lesson's held-out Dice from so many
    environment: dict[str, str]
