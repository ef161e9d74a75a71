from collections import Counter
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.formats.companions import Companions, companion_files, companions_around
from annotations.formats.documents import syntax_of
from annotations.formats.imagej import roi_set
from annotations.formats.outlines import NO_CLASS, OutlineFile, Unit
from annotations.formats.registry import FORMATS, recognise
from annotations.imaging.sources import inspect_image
from annotations.services.records.validation import usable_header
from annotations.sheets.zips import expand, is_zip
from oralsite.management.base import OralsiteCommand, Output
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Show what an image, a slide or an outline file would import as."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a file, or the folder of a DICOM slide")

    def run(self, **options: Any) -> Output:
        path = options["file"]
        try:
            if is_zip(path.name):
                return _outlines(_zipped(path))
            if not syntax_of(path):
                return _image(path)
            return _outlines(Companions(companions_around(path.parent)).read(path.name, path))
        except OSError as error:
            text = _("Cannot read %(file)s: %(cause)s.")
            raise Refusal(text % {"file": path, "cause": error.strerror}) from error


def _zipped(path: Path) -> OutlineFile:
    """All its outlines, if they are of one format."""
    with TemporaryDirectory() as scratch:
        files = expand(path, path.name, Path(scratch))
        companions, beside = Companions(files), companion_files(files)
        found = [companions.read(n, file) for n, file in files.items() if n not in beside and recognise(file)]
    if len({one.format for one in found}) != 1:
        raise Refusal(_("%(file)s does not hold outlines of one format. Unpack it.") % {"file": path.name})
    if found[0].format == "imagej":
        return roi_set(found)
    return OutlineFile(found[0].format, drawings=[drawing for one in found for drawing in one.drawings])


def _image(path: Path) -> Output:
    facts = usable_header(asdict(inspect_image(path)))
    size = {side: f"{facts[side]:,}" for side in ("width", "height")}
    if scale := facts["microns_per_pixel"]:
        text = _("An image of %(width)s × %(height)s px, with %(scale)g microns per pixel.")
        return Output(text % {**size, "scale": scale}, facts)
    return Output(_("An image of %(width)s × %(height)s px, with no stated scale.") % size, facts)


def _outlines(found: OutlineFile) -> Output:
    classes = Counter(shape.source_class or NO_CLASS for shape in found.shapes)
    skipped = [(drawing, note) for drawing in found.drawings for note in drawing.skipped]
    repaired = [(drawing, note) for drawing in found.drawings for note in drawing.repaired]
    summary = ngettext(
        "%(format)s: %(count)s region, %(area)s px² in all.",
        "%(format)s: %(count)s regions, %(area)s px² in all.",
        len(found.shapes),
    )
    # The area of other units depends on the image.
    in_pixels = all(drawing.unit is Unit.PIXELS for drawing in found.drawings)
    if not in_pixels:
        summary = ngettext(
            "%(format)s: %(count)s region.", "%(format)s: %(count)s regions.", len(found.shapes)
        )
    figures = {"count": f"{len(found.shapes):,}", "area": f"{found.area:,.0f}"}
    lines = [summary % {"format": FORMATS[found.format].title, **figures}]
    lines += [f"  {count:>6,}  {name}" for name, count in classes.most_common()]
    document = {
        "format": found.format,
        "regions": len(found.shapes),
        "area_px": found.area if in_pixels else None,
        "microns_per_pixel": found.microns_per_pixel,
        "classes": dict(classes),
        "images": [drawing.image_name for drawing in found.drawings if drawing.image_name],
    }
    for key, notes, line in (
        ("skipped", skipped, _("Skipped %(count)s: %(reason)s")),
        ("repaired", repaired, _("Repaired %(count)s: %(reason)s")),
    ):
        reasons = Counter(note.reason for _drawing, note in notes)
        lines += [line % {"count": f"{count:,}", "reason": reason} for reason, count in reasons.items()]
        document[key] = [
            {"image": on.image_name, "shape": note.number, "reason": note.reason} for on, note in notes
        ]
    return Output("\n".join(lines), document)
