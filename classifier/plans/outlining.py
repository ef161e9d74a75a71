"""What an outliner learns from, what it is like once taught, and what it proposes."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Self

from shapely import Polygon

from annotations.geometry.repair import Outline
from annotations.imaging.picture import Picture
from annotations.imaging.tissue.mask import TissueMask
from classifier.plans.errors import PlanError
from oralsite.translation import gettext as _

OUTLINER_VERSION = 1
BACKBONE = "dinov2-small"
MAX_LABELS = 16
MIN_MICRONS, MAX_MICRONS = 0.01, 100
MIN_SHRINK, MAX_SHRINK = 0.1, 100
PHOTOGRAPH_SIDE = 448  # a photograph is resized to as many pixels as a square of this side


@dataclass(frozen=True)
class Scene:
    """An image as an outliner meets it. Only the same pixels have the same `key`; a loose file has none."""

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
    shrink: float | None = None  # how many times smaller it sees histology that is not matched by scale
    backbone_sha256: str = ""  # of the pretrained weights that it was taught on

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """`stored` may come from a user's file."""
        damaged = PlanError(_("The settings of this outliner are damaged. Download the model again."))
        if not isinstance(stored, dict) or type(stored.get("version")) is not int:
            raise damaged
        if stored["version"] > OUTLINER_VERSION:
            raise PlanError(_("This outliner was saved by a later version of oralsite. Update oralsite."))
        try:
            settings = cls(**stored)
        except TypeError as error:
            raise damaged from error
        if not settings._is_sound():
            raise damaged
        return settings

    def _is_sound(self) -> bool:
        def within(value: object, low: float, high: float) -> bool:
            return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high

        return (
            self.version >= 1
            and type(self.labels) is int
            and 1 <= self.labels <= MAX_LABELS
            and type(self.histology) is type(self.background) is bool
            and (self.microns_per_pixel is None or within(self.microns_per_pixel, MIN_MICRONS, MAX_MICRONS))
            and (self.shrink is None or within(self.shrink, MIN_SHRINK, MAX_SHRINK))
            and isinstance(self.backbone_sha256, str)
            and re.fullmatch("([0-9a-f]{64})?", self.backbone_sha256) is not None
        )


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
