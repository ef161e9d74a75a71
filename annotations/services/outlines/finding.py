"""Find the image that each drawing is on. Between namesakes, nothing is guessed."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.formats import renaming
from annotations.formats.registry import FORMATS
from annotations.models import Image
from annotations.services.outlines.match import ADDED_TO_NAME, Match, folders_of
from annotations.services.outlines.picture_keys import picture_key
from annotations.services.outlines.rivals import CERTAIN, Claim, fit_of, keep_the_best
from annotations.sheets.file_names import stem
from annotations.sheets.safe_names import safe_stem
from annotations.sheets.stored_names import PICTURE_ENDING, StoredNames
from annotations.sheets.text import folded
from oralsite.refusal import Refusal


class ImageFinder:
    """`pictures` are the other files that came, which show namesakes that have no outlines."""

    def __init__(self, images: QuerySet[Image], pictures: Mapping[str, Path] | None = None) -> None:
        self._images = list(images.select_related("project", "case__patient__site"))
        self._names = StoredNames((image.name, image) for image in self._images)
        self._folders = {folder for image in self._images for folder in folders_of(image.name)[-1:]}
        self._owners = {name for image in self._images for name in _owners(image)[:2]}
        self._twins: dict[str, dict[str, Path]] = defaultdict(dict)
        for name, path in (pictures or {}).items():
            if PICTURE_ENDING.search(name):
                self._twins[folded(posixpath.basename(name))][name] = path
        self._digest = cache(_digest)
        self._by_content: dict[str, list[Image]] = defaultdict(list)
        for image in self._images:
            self._by_content[picture_key(image).partition(":")[2]].append(image)

    def place(self, matches: Sequence[Match], chosen: Mapping[str, str]) -> None:
        """`chosen` gives the image's name by a match's key."""
        folders: dict[str, set[str]] = defaultdict(set)
        for match in matches:
            folders[match.format].update(folders_of(match.path))
        claims: dict[tuple[str, int], list[Claim]] = defaultdict(list)
        for match in matches:
            name = chosen.get(match.key)
            try:
                image = (
                    _only(self.named(name), name, match) if name else self._find(match, folders[match.format])
                )
            except Refusal as refusal:
                match.problem = str(refusal)
                continue
            match.image = image
            is_sure = (
                name or match.drawing.picture_key == picture_key(image) or self._is_same_file(match, image)
            )
            claims[match.format, image.pk].append((CERTAIN if is_sure else fit_of(match, image), match))
        for rivals in claims.values():
            keep_the_best(rivals)

    def named(self, name: str, match: Match | None = None) -> list[Image]:
        """Of images with one name, a folder that is called like its site, patient or case chooses one."""
        folders = {*folders_of(name), *(folders_of(match.path) if match else ())}

        def is_in_folder(level: int, image: Image) -> bool:
            return _owners(image)[level] in folders

        return self._names.find(name, [partial(is_in_folder, level) for level in range(3)])

    def _find(self, match: Match, folders_that_came: set[str]) -> Image:
        if not (match.drawing.image_name or match.is_alone):
            raise Refusal(_("The file does not say which image this is on."))
        if exported := self._exported(match):
            return _only(exported, match.name, match)
        if (renamed := self._renamed(match)) is not None:
            return _only(renamed, match.name, match)
        stated, own = (next(filter(None, (self.named(n, match) for n in ns)), []) for ns in _names(match))
        if stated and own and FORMATS[match.format].is_named_after_image and not {*stated} & {*own}:
            stated, own = stated + own, []  # the file was renamed or copied, or its picture was
        image = _only([one for one in stated if one in own] or stated or own, match.name, match)
        if self._is_elsewhere(match, image, folders_that_came) or self._is_same_file(match, image) is False:
            match.has_namesakes = True
            message = _("“%(name)s” may be another picture than %(image)s. Name its image to import it.")
            raise Refusal(message % {"name": match.path, "image": image})
        return image

    def _is_elsewhere(self, match: Match, image: Image, folders_that_came: set[str]) -> bool:
        """Whether the drawing's folders are those of other images, or of another site or patient."""
        ours, theirs = folders_of(image.name), folders_of(match.path)
        if not theirs or theirs[-1] in ours or (ours and ours[-1] in theirs):
            return False
        if ours and ({*theirs} & self._folders or ours[-1] in folders_that_came):
            return True
        strangers = {*theirs} & self._owners - {*ours, *_owners(image)}
        return any(not folder.isdecimal() for folder in strangers)

    def _exported(self, match: Match) -> list[Image]:
        """oralsite's exports rename pictures, and so they state each one's content."""
        project, _colon, content = match.drawing.picture_key.partition(":")
        same = self._by_content.get(content, []) if content else []
        if content and not same and self._images and picture_key(self._images[0]).startswith(f"{project}:"):
            match.has_namesakes = True
            message = _(
                "“%(name)s” was exported from a picture that is not here. Name its image to import it."
            )
            raise Refusal(message % {"name": match.name})
        bare = folded(stem(posixpath.basename(match.name)))
        spellings = (bare, re.sub(r" \(\d+\)$", "", bare))
        alike = [image for image in same if folded(safe_stem(image.short_name)) in spellings]
        return [image for image in self.named(match.name, match) if image in alike] or alike

    def _renamed(self, match: Match) -> list[Image] | None:
        """All that the tool would have given this name. None where no tool renamed the picture."""
        by_roboflow = renaming.before_roboflow(match.name)
        spellings = renaming.before_label_studio(match.name, is_its_own_format=match.format == "labelstudio")
        if not (by_roboflow or spellings):
            return None
        for name in (*match.drawing.fuller_names, match.name):
            is_copy = renaming.before_roboflow(name) or renaming.UPLOAD_PREFIX.match(posixpath.basename(name))
            if is_copy and (found := self.named(name) or self.named(posixpath.basename(name))):
                return found
        if not by_roboflow:
            candidates = (self._as_uploaded.get(key) for one in spellings for key in (one, stem(one)))
            return next(filter(None, candidates), None)
        found = self._as_in_roboflow.get(by_roboflow[0], [])
        stated = [image for name in match.drawing.fuller_names for image in self.named(name)]
        return (
            stated or [image for image in found if image.name.lower().endswith(f".{by_roboflow[1]}")] or found
        )

    @cached_property
    def _as_uploaded(self) -> dict[str, list[Image]]:
        found = defaultdict(list)
        for image in self._images:
            spelling = renaming.label_studio_spelling(image.name)
            for key in {spelling, stem(spelling)}:
                found[key].append(image)
        return found

    @cached_property
    def _as_in_roboflow(self) -> dict[str, list[Image]]:
        found = defaultdict(list)
        for image in self._images:
            for key in renaming.roboflow_spellings(image.name):
                found[key].append(image)
        return found

    def _is_same_file(self, match: Match, image: Image) -> bool | None:
        """Where several pictures of its name came along: whether it is the one nearest the drawing."""
        twins = self._twins.get(folded(image.short_name), {})
        if len(twins) < 2:
            return None
        nearness = {name: len({*folders_of(name)} & {*folders_of(match.path)}) for name in twins}
        nearest = [name for name in twins if nearness[name] == max(nearness.values())]
        same = [name for name in twins if self._digest(twins[name]) == image.sha256]
        return nearest[0] in same if same and len(nearest) == 1 else None


def _names(match: Match) -> tuple[list[str], list[str]]:
    """What the file says that the image is called, and what its own name suggests, the most exact first."""
    stated = [*match.drawing.fuller_names, match.path, match.name] if match.drawing.image_name else []
    if not match.is_alone:
        return stated, []
    own = stem(match.file.removesuffix(".gz"))
    # Outlines often have a folder of their own, beside that of the images.
    beside = re.sub(r"(^|/)labels/", r"\1images/", own)
    return stated, [
        name for path in (beside, *_tails(own)) for name in (path, ADDED_TO_NAME.sub("", path)) if name
    ]


def _owners(image: Image) -> list[str]:
    patient = image.case.patient
    return [folded(name) for name in (patient.site.name, patient.pseudonym, image.case.code)]


def _tails(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def _only(found: list[Image], name: str, match: Match) -> Image:
    if not found:
        raise Refusal(_("No image is called “%(name)s”. Import the image first.") % {"name": name})
    if len(found) > 1:
        match.has_namesakes = True
        message = ngettext(
            "%(count)d image could be “%(name)s”, such as %(first)s and %(second)s.",
            "%(count)d images could be “%(name)s”, such as %(first)s and %(second)s.",
            len(found),
        )
        first, second = (
            f"{image.case.patient}/{image}" if found[0].name == found[1].name else image
            for image in found[:2]
        )
        raise Refusal(message % {"count": len(found), "name": name, "first": first, "second": second})
    return found[0]


def _digest(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
