"""The outline formats, told apart by what a file holds and never by its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotations.formats import (
    aperio,
    asap,
    coco,
    cvat,
    documents,
    imagej,
    labelme,
    labelstudio,
    ndpa,
    qupath,
    via,
    voc,
    yolo,
)
from annotations.formats.outlines import MALFORMED, OutlineFile
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _


@dataclass(frozen=True)
class Format:
    title: str
    matches: Callable[[Any], bool]
    read: Callable[[Any, OutlineFile], None]
    # Some scanners pad the scanned area out to the whole glass. Most tools, like us, leave the padding out.
    counts_from_glass: bool = False
    # The tool writes a file for each image, and gives it the image's name.
    is_named_after_image: bool = False


FORMATS = {
    "aperio": Format("Aperio ImageScope XML", aperio.matches, aperio.read, counts_from_glass=True),
    "asap": Format("ASAP XML", asap.matches, asap.read, counts_from_glass=True),
    "cvat": Format("CVAT for images", cvat.matches, cvat.read),
    "qupath": Format("QuPath GeoJSON", qupath.matches, qupath.read),
    "coco": Format("COCO", coco.matches, coco.read),
    "labelme": Format("LabelMe", labelme.matches, labelme.read, is_named_after_image=True),
    "via": Format("VIA", via.matches, via.read),
    "labelstudio": Format("Label Studio", labelstudio.matches, labelstudio.read),
    "voc": Format("Pascal VOC", voc.matches, voc.read, is_named_after_image=True),
    "yolo": Format("YOLO", yolo.matches, yolo.read),
    "imagej": Format("ImageJ ROI", imagej.matches, imagej.read),
    "ndpa": Format("Hamamatsu NDPA", ndpa.matches, ndpa.read),
}
UNREADABLE = "unreadable"


class NoOutlines(Refusal):
    """The file is of another kind."""


def recognise(path: Path) -> str | None:
    """A key of `FORMATS`; `UNREADABLE` for XML or JSON that `read_outlines` will refuse; or None."""
    try:
        return _format_of(documents.load(path))
    except Refusal:
        return UNREADABLE


def read_outlines(
    path: Path, class_names: Mapping[str, str] | None = None, pose_length: int = 0
) -> OutlineFile:
    if path.is_file() and not path.stat().st_size:
        raise Refusal(_("The file is empty."))
    document = documents.load(path)
    if not (name := _format_of(document)):
        titles = ", ".join(known.title for known in FORMATS.values())
        raise NoOutlines(
            _("The file holds no outlines in a format that can be read: %(formats)s.") % {"formats": titles}
        )
    found = OutlineFile(name, class_names or {}, pose_length)
    try:
        FORMATS[name].read(document, found)
    except MALFORMED as error:
        raise Refusal(
            _("The file is not laid out as %(format)s is. Export it again.") % {"format": FORMATS[name].title}
        ) from error
    return found


def _format_of(document: Any) -> str | None:
    return next((name for name, known in FORMATS.items() if known.matches(document)), None)
