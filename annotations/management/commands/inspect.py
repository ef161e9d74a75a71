from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotations.formats.documents import syntax_of
from annotations.formats.outlines import NO_CLASS, OutlineFile
from annotations.formats.registry import FORMATS, read_outlines
from annotations.imaging.sources import inspect_image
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
            return _outlines(read_outlines(path)) if syntax_of(path) else _image(path)
        except OSError as error:
            raise Refusal(f"Cannot read {path}: {error.strerror}.") from error


def _image(path: Path) -> Output:
    facts = inspect_image(path)
    scale = f"{facts.microns_per_pixel:g} microns per pixel" if facts.microns_per_pixel else "no stated scale"
    return Output(f"An image of {facts.width:,} × {facts.height:,} px, with {scale}.", asdict(facts))


def _outlines(found: OutlineFile) -> Output:
    classes = Counter(shape.source_class or NO_CLASS for shape in found.shapes)
    skipped = [(drawing, note) for drawing in found.drawings for note in drawing.skipped]
    repaired = [(drawing, note) for drawing in found.drawings for note in drawing.repaired]
    lines = [f"{FORMATS[found.format].title}: {len(found.shapes):,} regions, {found.area:,.0f} px² in all."]
    lines += [f"  {count:>6,}  {name}" for name, count in classes.most_common()]
    document = {
        "format": found.format,
        "regions": len(found.shapes),
        "area_px": found.area,
        "microns_per_pixel": found.microns_per_pixel,
        "classes": dict(classes),
        "images": [drawing.image_name for drawing in found.drawings if drawing.image_name],
    }
    for key, notes in {"skipped": skipped, "repaired": repaired}.items():
        reasons = Counter(note.reason for _, note in notes)
        lines += [f"{key.title()} {count:,}: {reason}" for reason, count in reasons.items()]
        document[key] = [
            {"image": on.image_name, "shape": note.number, "reason": note.reason} for on, note in notes
        ]
    return Output("\n".join(lines), document)
