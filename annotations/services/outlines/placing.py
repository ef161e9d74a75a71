"""Bring each planned shape into its image's frame, with its label, and note what that took."""

import hashlib
import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely
from django.utils.translation import gettext as _

from annotations.formats.outlines import Shape, tidy
from annotations.geometry.cutouts import as_cutout
from annotations.geometry.repair import Outline, repair
from annotations.models import Image, RegionKind
from annotations.services.outlines.frames import Frame, frame_of
from annotations.services.outlines.match import Match
from annotations.services.outlines.plan import OutlinePlan
from annotations.services.outlines.report import OutlineChoices, OutlineRemark, OutlineReport
from oralsite.refusal import Refusal

# Beyond this many, classes are free text and not a vocabulary. The rarer ones get no label.
MAX_CLASSES = 200


@dataclass(frozen=True, eq=False)
class Placed:
    """A shape in the image's pixels. `label` is None where the user leaves its class out."""

    file: str
    shape: Shape
    outline: Outline
    kind: str
    label: str | None

    @cached_property
    def corners(self) -> str:
        """A hash of them, whichever corner the outline starts from."""
        # The nudge keeps round coordinates away from where rounding flips.
        points = np.rint(shapely.get_coordinates(self.outline.normalize()) * 100 + 0.123)
        return hashlib.sha256(points.astype("<i8").tobytes()).hexdigest()

    @cached_property
    def digest(self) -> str:
        """Of the shape as its file has it, whichever label the user gives it."""
        return hashlib.sha256(f"{self.corners} {self.shape.source_class}".encode()).hexdigest()[:32]


@dataclass
class Delivery:
    """All that an import has for one image, drawing by drawing, each with its file's name."""

    image: Image
    drawings: list[tuple[str, list[Placed]]] = field(default_factory=list)


def short_name(file: str) -> str:
    """What a file is recognised by when it comes again, perhaps in another folder."""
    return posixpath.basename(file)[:255]


def common_classes(plan: OutlinePlan) -> dict[str, int]:
    return dict(plan.classes.most_common(MAX_CLASSES))


class Placer:
    def __init__(self, plan: OutlinePlan, choices: OutlineChoices, report: OutlineReport) -> None:
        self._choices, self._report = choices, report
        self._labels = {name: name for name in common_classes(plan)} | choices.labels
        self.by_image: dict[Image, list[Match]] = defaultdict(list)
        for file in plan.files:
            if file.problem:
                report.skipped.append(OutlineRemark(file.name, file.problem))
            for match in file.matches + file.emptied:
                if match.image:
                    self.by_image[match.image].append(match)
                else:
                    report.skipped += (
                        _about(match, match.problem, one.number) for one in match.drawing.shapes
                    )
                report.skipped += (_about(match, note.reason, note.number) for note in match.drawing.skipped)

    def deliver(self, image: Image) -> Delivery:
        delivery = Delivery(image)
        for match in self.by_image[image]:
            try:
                placed = self._place_all(match, image)
            except Refusal as refusal:
                self._report.skipped += (
                    _about(match, str(refusal), one.number) for one in match.drawing.shapes
                )
            else:
                delivery.drawings.append((match.file, placed))
        return delivery

    def _place_all(self, match: Match, image: Image) -> list[Placed]:
        if not match.drawing.shapes:
            return []
        report, placed = self._report, []
        frame = frame_of(match, image, unrotated=self._choices.unrotated, resized=self._choices.resized)
        report.repaired += (_about(match, change) for change in frame.changes)
        report.repaired += (_about(match, note.reason, note.number) for note in match.drawing.repaired)
        report.to_check += (_about(match, doubt) for doubt in frame.doubts)
        for shape in match.drawing.shapes:
            try:
                placed.append(self._place(match, shape, frame))
            except Refusal as refusal:
                report.skipped.append(_about(match, str(refusal), shape.number))
        return placed

    def _place(self, match: Match, shape: Shape, frame: Frame) -> Placed:
        outline, kind, change = _fit(frame.carry(shape.outline), frame.image, is_cutout=shape.is_cutout)
        if (label := self._labels.get(shape.source_class, "")) is None:
            self._report.skipped.append(_about(match, _("You chose to leave its class out."), shape.number))
            return Placed(match.file, shape, outline, kind, None)
        if shape.source_class and shape.source_class not in self._labels:
            change = _("The import has over %(most)d classes, so this one got no label.") % {
                "most": MAX_CLASSES
            }
        if change:
            self._report.repaired.append(_about(match, change, shape.number))
        return Placed(match.file, shape, outline, kind, tidy(label))


def _about(match: Match, reason: str, shape: int | None = None) -> OutlineRemark:
    if match.image:
        return OutlineRemark(match.file, reason, match.image.name, match.image.pk, shape)
    return OutlineRemark(match.file, reason, match.drawing.image_name, None, shape)


def _fit(outline: Outline, image: Image, *, is_cutout: bool) -> tuple[Outline, str, str]:
    """The outline inside the image, its kind, and what had to change."""
    inside = repair(outline, image.width, image.height)
    # Percentages and turns leave rounding errors past an edge, which nobody needs to hear about.
    change = _("The part outside the image was cut off.") if inside.area < outline.area * (1 - 1e-6) else ""
    if not is_cutout:
        return inside, RegionKind.POLYGON, change
    try:
        return as_cutout(inside, image.width, image.height), RegionKind.CUTOUT, change
    except Refusal:
        return inside, RegionKind.POLYGON, _("The cutout is no longer a square, and became a polygon.")
