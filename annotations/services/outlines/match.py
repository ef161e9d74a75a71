"""A drawing, what it calls its picture, and the image that this turned out to be."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property

from annotations.formats import renaming
from annotations.formats.outlines import Drawing
from annotations.formats.roboflow import Preparation
from annotations.models import Image
from annotations.sheets.file_names import stem
from annotations.sheets.text import folded

# What export scripts and people add to the image's name.
ADDED_TO_NAME = re.compile(
    r"([ ._/-]+(annotations?|outlines?|regions?|roi(s| ?set)?|(geo)?json|xml)){1,2}$", re.IGNORECASE
)
# They tell one kind of file from another, and not one picture from its namesake.
USUAL_FOLDER = re.compile(r"(jpeg)?im(age[ns]*|gs?)|(f|ph)otos|labels|annotations|data(set)?|\.\.?")


@dataclass
class Match:
    """A drawing with its image, or with the reason why it has none.

    `key` is what the user names its image by. `has_namesakes` says that only they can tell which it is.
    """

    drawing: Drawing
    file: str
    format: str
    is_alone: bool
    preparation: Preparation | None = None
    image: Image | None = None
    problem: str = ""
    has_namesakes: bool = False

    @property
    def key(self) -> str:
        return self.file if self.is_alone else f"{self.file}/{self.name}"

    @cached_property
    def name(self) -> str:
        """What the picture is called by the file, or else by the file's own name."""
        stated = self.drawing.image_name.replace("\\", "/")
        return stated or ADDED_TO_NAME.sub("", stem(self.file.removesuffix(".gz")))

    @cached_property
    def path(self) -> str:
        """The name with every folder that is known of it."""
        beside = posixpath.dirname(self.file) if self.drawing.image_name else ""
        return posixpath.normpath(posixpath.join(beside, self.name))

    @property
    def is_from_roboflow(self) -> bool:
        """Whether it was drawn on Roboflow's copy of the picture, and the image is not that copy."""
        is_copy = self.image and stem(self.image.short_name) == stem(posixpath.basename(self.name))
        return bool(renaming.before_roboflow(self.name)) and not is_copy


def folders_of(name: str) -> list[str]:
    return [part for part in folded(name).split("/")[:-1] if part and not USUAL_FOLDER.fullmatch(part)]
