"""Read outline files and find each drawing's image, before anything is written."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.formats.companions import Companions, companion_files, is_empty_label
from annotations.formats.documents import syntax_of
from annotations.formats.imagej import roi_set
from annotations.formats.outlines import OutlineFile
from annotations.formats.registry import FORMATS, Format, NoOutlines
from annotations.models import Image
from annotations.services.outlines.finding import ImageFinder
from annotations.services.outlines.match import ADDED_TO_NAME, Match
from annotations.sheets.file_names import stem
from annotations.sheets.text import folded
from oralsite.refusal import Refusal

# Roboflow adds changed copies only to the pictures for training.
NOT_AUGMENTED = {"valid", "test"}


@dataclass
class PlannedFile:
    """A file that was read, or `problem`: the reason why it was not."""

    name: str
    format: Format | None = None
    matches: list[Match] = field(default_factory=list)
    problem: str = ""
    takes_one_image: bool = False
    # The images that it lists without any shape. It may have brought some before.
    emptied: list[Match] = field(default_factory=list)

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
    def matches(self) -> list[Match]:
        return [match for file in self.files for match in file.matches + file.emptied]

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
        if not any(match.image for match in self.matches):
            raise Refusal(_("None of these outlines has an image yet, so there is nothing to import."))


def plan_outlines(
    files: Mapping[str, Path],
    images: QuerySet[Image],
    chosen: Mapping[str, str] | None = None,
    *,
    among_others: bool = False,
    around: Mapping[str, Path] | None = None,
) -> OutlinePlan:
    """`images` are those within the user's reach, and `chosen` those that the user named.

    `among_others` passes over the files of other kinds, as in a folder. `around` may list their classes.
    """
    companions, finder = Companions({**(around or {}), **files}), ImageFinder(images, files)
    found, planned = _read(files, companions, among_others)
    for name, content in _with_roi_sets(found, finder).items():
        is_alone, preparation = len(content.drawings) == 1, companions.preparation(name)
        matches = [Match(one, name, content.format, is_alone, preparation) for one in content.drawings]
        drawn, emptied = ([one for one in matches if bool(one.drawing.count) is has] for has in (True, False))
        planned.append(PlannedFile(name, FORMATS[content.format], drawn, "", is_alone, emptied))
    plan = OutlinePlan(sorted(planned, key=lambda file: file.name))
    finder.place(plan.matches, chosen or {})
    for match in plan.matches:
        _refuse_changed_copy(match, files.get(match.file, Path()))
        _unname_roi(match)
    return plan


def _read(
    files: Mapping[str, Path], companions: Companions, among_others: bool
) -> tuple[dict[str, OutlineFile], list[PlannedFile]]:
    """The files that could be read, and those that could not."""
    found, unread, beside = {}, [], companion_files(files)
    for name, path in sorted(files.items()):
        if name in beside and is_empty_label(name, path):
            found[name] = OutlineFile("yolo")
            found[name].new_drawing()
        if name in beside or (among_others and not syntax_of(path)):
            continue
        try:
            found[name] = companions.read(name, path)
        except Refusal as refusal:
            if not (among_others and isinstance(refusal, NoOutlines)):
                unread.append(PlannedFile(name, problem=str(refusal)))
    return found, unread


def _with_roi_sets(found: dict[str, OutlineFile], finder: ImageFinder) -> dict[str, OutlineFile]:
    """A folder of ImageJ's files, such as a RoiSet.zip, is one image's, unless each names its own."""
    folders = defaultdict(list)
    for name, content in found.items():
        if content.format == "imagej" and "/" in name:
            folders[posixpath.dirname(name)].append(name)

    def names_an_image(name: str) -> bool:
        return bool(finder.named(ADDED_TO_NAME.sub("", stem(posixpath.basename(name)))))

    for folder, members in folders.items():
        is_set = "roiset" in posixpath.basename(folder).lower() or names_an_image(folder)
        if is_set or not any(map(names_an_image, members)):
            found[folder] = roi_set([found.pop(name) for name in members])
    return found


def _unname_roi(match: Match) -> None:
    """ImageJ gives a ROI the name that it is saved under, which is no class if it is the image's."""
    if match.format == "imagej" and match.image:
        own = folded(stem(match.image.short_name))
        match.drawing.shapes = [
            replace(shape, source_class="") if folded(stem(shape.source_class)) == own else shape
            for shape in match.drawing.shapes
        ]


def _refuse_changed_copy(match: Match, path: Path) -> None:
    if not (match.preparation and match.is_from_roboflow and (match.image or match.has_namesakes)):
        return
    is_augmented = not NOT_AUGMENTED & {*match.file.split("/"), *path.absolute().parts[-3:]}
    if step := match.preparation.step_on_all or (is_augmented and match.preparation.step_on_training):
        message = _(
            "Roboflow changed its copy of this picture (%(step)s), so the outlines do not fit the original. "
            "Export a version without that step."
        )
        match.image, match.has_namesakes, match.problem = None, False, message % {"step": step}
