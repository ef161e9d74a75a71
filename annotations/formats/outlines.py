"""What a reader finds in a file."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError

from annotations.formats.writers.drawing import CUTOUT, KIND_KEY, ORIGIN_KEY, REGION_KEY
from annotations.geometry.crossings import MAX_CROSSINGS, Tangled, count_crossings
from annotations.geometry.repair import Outline, require_positions, untangle
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_SHAPES = 100_000
MAX_FILE_VERTICES = 5_000_000
MAX_FILE_CROSSINGS = 500_000
MAX_IMAGES = 200_000
MAX_CLASS_LENGTH = 80
NO_CLASS = "(none)"
# What Python raises when a document holds something other than its format promises.
MALFORMED = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    ShapelyError,
    TypeError,
    ValueError,
)


class OverLimit(Refusal):
    """Ends the whole file, where another refusal skips one shape."""


class TooMuch(OverLimit):
    def __init__(self) -> None:
        super().__init__(
            _(
                "The file holds more than %(shapes)s shapes or %(corners)s corners would need. Export it in "
                "parts, or without detected cells."
            )
            % {"shapes": f"{MAX_SHAPES:,}", "corners": f"{MAX_FILE_VERTICES:,}"}
        )


class Unit(Enum):
    PIXELS = auto()
    FRACTIONS = auto()  # of the picture's width and height
    MICRONS = auto()  # from the centre of the glass


class NoArea(Refusal):
    def __init__(self, kind: object) -> None:
        super().__init__(_("A shape of the kind “%(kind)s” has no area.") % {"kind": tidy(kind)})


@dataclass(frozen=True)
class Shape:
    """`number` counts the shapes of one image in the file's order. `source_class` is empty without one."""

    number: int
    outline: Outline
    source_class: str
    is_cutout: bool = False
    region_id: str = ""  # of the region that oralsite exported as this shape
    origin: str = ""  # of that region


@dataclass(frozen=True)
class Note:
    number: int
    reason: str


@dataclass
class Totals:
    shapes: int = 0
    vertices: int = 0
    crossings: int = 0

    def add(self, shapes: int = 0, vertices: int = 0) -> None:
        self.shapes += shapes
        self.vertices += vertices
        if self.shapes > MAX_SHAPES or self.vertices > MAX_FILE_VERTICES:
            raise OverLimit(
                _(
                    "The file has over %(shapes)s shapes or %(corners)s corners. Export it in parts, or "
                    "without detected cells."
                )
                % {"shapes": f"{MAX_SHAPES:,}", "corners": f"{MAX_FILE_VERTICES:,}"}
            )

    def count_crossings(self, outlines: Any) -> int:
        """Call it before untangling, joining or cutting outlines."""
        if self.crossings > MAX_FILE_CROSSINGS:
            raise OverLimit(
                _("The file's outlines cross over %(limit)s times. Export it in parts.")
                % {"limit": f"{MAX_FILE_CROSSINGS:,}"}
            )
        try:
            count = count_crossings(outlines)
        except Tangled:
            self.crossings += MAX_CROSSINGS
            raise
        self.crossings += count
        return count


@dataclass
class Drawing:
    """The shapes on one image, with its name and its width and height where the file states them.

    `fuller_names` are more exact than `image_name`. `picture_key` is what oralsite's exports know it by.
    """

    image_name: str
    size: tuple[int, int] | None
    totals: Totals
    unit: Unit = Unit.PIXELS
    fuller_names: Sequence[str] = ()
    picture_key: str = ""
    shapes: list[Shape] = field(default_factory=list)
    skipped: list[Note] = field(default_factory=list)
    repaired: list[Note] = field(default_factory=list)
    count: int = 0

    @contextmanager
    def next_shape(self) -> Iterator[None]:
        """Read one shape inside this. If it is bad, it is listed, and the others go on."""
        self.totals.add(shapes=1)
        self.count += 1
        try:
            with np.errstate(all="ignore"):
                yield
        except OverLimit:
            raise
        except Refusal as refusal:
            self.skipped.append(Note(self.count, str(refusal)))
        except MALFORMED:
            self.skipped.append(
                Note(self.count, _("The shape's coordinates are missing or are not numbers."))
            )

    def add(
        self, outline: Outline, source_class: object, attributes: Mapping[str, Any] | None = None
    ) -> None:
        """`attributes` may hold those that oralsite's exports give a shape."""
        points = shapely.get_coordinates(outline)
        self.totals.add(vertices=len(points))
        require_positions(points)
        sound = untangle(outline, self.totals.count_crossings)
        if sound is not outline:
            self.repaired.append(
                Note(self.count, _("The outline crossed or touched itself, and was untangled."))
            )
        ours = attributes or {}
        is_cutout, region_id = ours.get(KIND_KEY) == CUTOUT, tidy(ours.get(REGION_KEY))
        origin = tidy(ours.get(ORIGIN_KEY))
        self.shapes.append(Shape(self.count, sound, tidy(source_class), is_cutout, region_id, origin))

    def cut(self, shapes: Sequence[Shape], holes: Mapping[int, list[Outline]]) -> list[Shape]:
        """The shapes without their holes, which are listed by the shape's number."""
        kept = []
        for shape in shapes:
            try:
                if own := holes.get(shape.number):
                    self.totals.count_crossings([shape.outline, *own])
                    shape = replace(shape, outline=shape.outline - shapely.union_all(own))
                if not shape.outline.area:
                    raise Refusal(_("The shape lies wholly inside a hole."))
                kept.append(shape)
            except OverLimit:
                raise
            except Refusal as refusal:
                self.skipped.append(Note(shape.number, str(refusal)))
        return kept


@dataclass
class OutlineFile:
    """For YOLO, other files give `class_names`, and `pose_length`: how many numbers follow a pose's box."""

    format: str
    class_names: Mapping[str, str] = field(default_factory=dict)
    pose_length: int = 0
    drawings: list[Drawing] = field(default_factory=list)
    microns_per_pixel: float | None = None
    _totals: Totals = field(default_factory=Totals)

    def new_drawing(self, image_name: object = "", width: object = None, height: object = None) -> Drawing:
        try:
            size = round(number(width)), round(number(height))
        except MALFORMED:
            size = 0, 0
        if len(self.drawings) >= MAX_IMAGES:
            raise OverLimit(
                _("The file lists over %(limit)s images. Export it in parts.") % {"limit": f"{MAX_IMAGES:,}"}
            )
        drawing = Drawing(tidy(image_name, 500), size if min(size) > 0 else None, self._totals)
        self.drawings.append(drawing)
        return drawing

    @property
    def shapes(self) -> list[Shape]:
        return [shape for drawing in self.drawings for shape in drawing.shapes]

    @property
    def area(self) -> float:
        return sum(shape.outline.area for shape in self.shapes)


def number(value: object) -> float:
    """Tools write a decimal comma where the computer's language has one."""
    return float(str(value).replace(",", "."))


def keyword(name: object) -> str:
    """A kind of shape, however a script or a hand spelled it."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold().strip(".")


def tidy(name: object, longest: int = MAX_CLASS_LENGTH) -> str:
    words = unicodedata.normalize("NFC", str(name)).split() if isinstance(name, str | int | float) else []
    return "".join(filter(str.isprintable, " ".join(words)[:longest])).strip()
