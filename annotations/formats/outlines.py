"""What a reader finds in a file."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely.errors import ShapelyError

from annotations.geometry.repair import Outline, require_positions, untangle
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_SHAPES = 100_000
MAX_FILE_VERTICES = 5_000_000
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


@dataclass(frozen=True)
class Note:
    number: int
    reason: str


@dataclass
class Totals:
    shapes: int = 0
    vertices: int = 0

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


@dataclass
class Drawing:
    """The shapes on one image, with its name and its width and height where the file states them."""

    image_name: str
    size: tuple[int, int] | None
    _totals: Totals
    shapes: list[Shape] = field(default_factory=list)
    skipped: list[Note] = field(default_factory=list)
    repaired: list[Note] = field(default_factory=list)
    count: int = 0

    @contextmanager
    def next_shape(self) -> Iterator[None]:
        """Read one shape inside this. If it is bad, it is listed, and the others go on."""
        self._totals.add(shapes=1)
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

    def add(self, outline: Outline, source_class: object, *, is_cutout: bool = False) -> None:
        points = shapely.get_coordinates(outline)
        self._totals.add(vertices=len(points))
        require_positions(points)
        sound = untangle(outline)
        if sound is not outline:
            self.repaired.append(
                Note(self.count, _("The outline crossed or touched itself, and was untangled."))
            )
        self.shapes.append(Shape(self.count, sound, tidy(source_class), is_cutout))


@dataclass
class OutlineFile:
    format: str
    drawings: list[Drawing] = field(default_factory=list)
    microns_per_pixel: float | None = None
    _totals: Totals = field(default_factory=Totals)

    def new_drawing(self, image_name: object = "", width: object = None, height: object = None) -> Drawing:
        try:
            size = round(number(width)), round(number(height))
        except MALFORMED:
            size = 0, 0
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


def tidy(name: object, longest: int = MAX_CLASS_LENGTH) -> str:
    words = unicodedata.normalize("NFC", str(name)).split() if isinstance(name, str | int | float) else []
    return "".join(filter(str.isprintable, " ".join(words)[:longest])).strip()
