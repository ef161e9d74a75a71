"""What a model's training images were like, and how a new one differs."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, Self

SAME_SCALE = 1.25  # the greatest ratio that still counts as one scale


class Caution(StrEnum):
    KIND = "kind"
    SCALE = "scale"
    UNKNOWN_SCALE = "unknown_scale"
    UNDRAWN = "undrawn"  # it learnt from regions or cutouts, and was given a whole image
    NO_BORDER = "no_border"
    NO_OUTLINE = "no_outline"
    NOT_OUTLINED = "not_outlined"
    OUTLINER_SEEN = "outliner_seen"  # the outliner that chose its samples learnt this patient's diagnosis
    SEEN = "seen"  # it learnt from this patient


NOTHING_PROPOSED = (Caution.NO_BORDER, Caution.NO_OUTLINE, Caution.NOT_OUTLINED)


class ImageFacts(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def microns_per_pixel(self) -> float | None: ...
    @property
    def magnification(self) -> float | None: ...


@dataclass(frozen=True)
class Domain:
    """Each scale is its least and its greatest value, or empty where no image had one."""

    kinds: list[str]
    microns_per_pixel: list[float]
    magnification: list[float]

    @classmethod
    def of(cls, images: Iterable[ImageFacts]) -> Self:
        each = list(images)
        scales = ([one.microns_per_pixel for one in each], [one.magnification for one in each])
        known = [sorted(value for value in values if value) for values in scales]
        return cls(sorted({one.kind for one in each}), *(values[:1] + values[-1:] for values in known))

    def cautions(self, image: ImageFacts, slide_microns: float | None) -> list[Caution]:
        """A model of slides shrinks every finer scan to `slide_microns`, so it sees no other scale there."""
        found = [Caution.KIND] if image.kind and image.kind not in self.kinds else []
        if slide_microns and 0 < (image.microns_per_pixel or 0) <= slide_microns * SAME_SCALE:
            return found
        scales = (
            (self.microns_per_pixel, image.microns_per_pixel),
            (self.magnification, image.magnification),
        )
        compared = [
            limits[0] / SAME_SCALE <= its <= limits[1] * SAME_SCALE
            for limits, its in scales
            if limits and its
        ]
        if compared:
            return found if compared[0] else [*found, Caution.SCALE]
        return [*found, Caution.UNKNOWN_SCALE] if any(limits or its for limits, its in scales) else found
