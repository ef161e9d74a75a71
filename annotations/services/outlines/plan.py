"""Read outline files and find each drawing's image, before anything is written."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.formats.outlines import Drawing
from annotations.formats.registry import FORMATS, Format, read_outlines, recognise
from annotations.models import Image
from annotations.sheets.file_names import FileIndex, stem
from oralsite.refusal import Refusal

# Roboflow renames 12.jpg to 12_jpg.rf.<hash>.jpg.
ROBOFLOW_NAME = re.compile(r"_([A-Za-z]{3,4})\.rf\.\w+\.\w+$")
# What export scripts and people add to the image's name.
ADDED_TO_NAME = re.compile(r"([ ._-]+(annotations?|outlines?|regions?|rois?|(geo)?json|xml)){1,2}$", re.I)
# Label Studio's COCO export keeps the eight random digits that it puts before an upload's name.
UPLOADED_NAME = re.compile(r"^(.*/)?[0-9a-f]{8}(-|__)")


@dataclass
class Match:
    """A drawing with its image, or with the reason why it has none."""

    drawing: Drawing
    image: Image | None = None
    problem: str = ""


@dataclass
class PlannedFile:
    """A file that was read, or `problem`: the reason why it was not."""

    name: str
    format: Format | None = None
    matches: list[Match] = field(default_factory=list)
    problem: str = ""
    takes_one_image: bool = False

    @property
    def placed(self) -> list[Match]:
        return [match for match in self.matches if match.image]

    @property
    def unplaced(self) -> list[Match]:
        return [match for match in self.matches if not match.image]

    @property
    def shape_count(self) -> int:
        return sum(len(match.drawing.shapes) for match in self.matches)


@dataclass(frozen=True)
class OutlinePlan:
    files: list[PlannedFile]

    @property
    def classes(self) -> Counter[str]:
        """How many shapes each class has."""
        return Counter(
            shape.source_class
            for file in self.files
            for match in file.matches
            for shape in match.drawing.shapes
        )

    def require_any_placed(self) -> None:
        if not any(file.placed for file in self.files):
            raise Refusal(_("None of these outlines has an image yet, so there is nothing to import."))


def outline_files(files: Mapping[str, Path]) -> dict[str, Path]:
    return {name: path for name, path in files.items() if recognise(path)}


def plan_outlines(
    files: Mapping[str, Path], images: QuerySet[Image], chosen: Mapping[str, str] | None = None
) -> OutlinePlan:
    """`images` are those within the user's reach. `chosen` names the image of a file that has one drawing."""
    finder = _ImageFinder(images)
    return OutlinePlan([_plan(name, files[name], finder, (chosen or {}).get(name)) for name in sorted(files)])


class _ImageFinder:
    def __init__(self, images: QuerySet[Image]) -> None:
        self._named: dict[str, list[Image]] = defaultdict(list)
        for image in images:
            self._named[image.name].append(image)
        self._index = FileIndex(self._named)

    def match(self, drawing: Drawing, names: list[str]) -> Match:
        for name in names:
            found = [image for known in self._index.matches(name) for image in self._named[known]]
            if len(found) == 1:
                return Match(drawing, found[0])
            if found:
                message = ngettext(
                    "%(count)d image could be “%(name)s”, such as %(first)s and %(second)s.",
                    "%(count)d images could be “%(name)s”, such as %(first)s and %(second)s.",
                    len(found),
                )
                details = {"count": len(found), "name": name, "first": found[0], "second": found[1]}
                return Match(drawing, problem=message % details)
        message = _("No image is called “%(name)s”. Import the image first.")
        return Match(
            drawing,
            problem=message % {"name": names[0] if len(names) == 1 else drawing.image_name or names[0]},
        )


def _plan(name: str, path: Path, finder: _ImageFinder, chosen: str | None) -> PlannedFile:
    try:
        found = read_outlines(path)
    except Refusal as refusal:
        return PlannedFile(name, problem=str(refusal))
    alone = len(found.drawings) == 1
    matches = [
        finder.match(drawing, [chosen] if chosen and alone else list(_names(drawing, name, alone=alone)))
        if drawing.image_name or alone
        else Match(drawing, problem=_("The file does not say which image this is on."))
        for drawing in found.drawings
        if drawing.count
    ]
    _unmatch_rivals(matches)
    return PlannedFile(name, FORMATS[found.format], matches, takes_one_image=alone)


def _names(drawing: Drawing, file: str, *, alone: bool) -> Iterator[str]:
    """What the image may be called, the most exact first."""
    if stated := drawing.image_name.replace("\\", "/"):
        if alone:
            yield posixpath.normpath(posixpath.join(posixpath.dirname(file), stated))
        yield stated
        yield ROBOFLOW_NAME.sub(r".\1", stated)
        yield UPLOADED_NAME.sub("", stated)
        yield stem(stated)
    if alone:
        yield stem(file)
        yield ADDED_TO_NAME.sub("", stem(file))
        # Outlines often have a folder of their own, beside that of the images.
        if not stated:
            yield ADDED_TO_NAME.sub("", stem(posixpath.basename(file)))


def _unmatch_rivals(matches: list[Match]) -> None:
    """Where benign/1.jpg and malignant/1.jpg both lead to one image, only its exact name can be trusted."""
    names = defaultdict(set)
    for match in matches:
        names[match.image].add(match.drawing.image_name)
    for match in matches:
        if match.image and len(names[match.image]) > 1 and match.drawing.image_name != match.image.name:
            match.problem = _("Several images of the file could be %(image)s.") % {"image": match.image}
            match.image = None
