"""From uploaded files to a `Picture`. Importing, inspecting and predicting all take this one way."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from openslide import OpenSlide

from annotations.imaging import limits
from annotations.imaging.bundles import DICOM, HAMAMATSU, group_files, lay_out
from annotations.imaging.facts import PictureFacts
from annotations.imaging.normalise import write_pyramid
from annotations.imaging.picture import Picture, Pyramid
from annotations.imaging.previews import refuse_preview
from annotations.imaging.slides import checked_slide
from annotations.imaging.tiff.reader import suits_openslide
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

__all__ = ["PictureFacts", "Prepared", "group_files", "inspect_image", "opened", "prepare"]


@dataclass(frozen=True)
class Prepared:
    facts: PictureFacts
    picture: Picture
    pyramid: Path | None  # None for a slide that keeps its own


def prepare(files: Mapping[str, Path], scratch: Path) -> Prepared:
    """Decode one image of `group_files`, or refuse it. The result lives in the empty folder `scratch`."""
    path, target = lay_out(files, scratch / "source"), scratch / "pyramid.tif"
    refuse_preview(path.name, path)
    vendor = OpenSlide.detect_format(path)
    if vendor is None or not suits_openslide(path, vendor):
        _refuse_broken_slide(path)
        return Prepared(write_pyramid(path, target), Pyramid(target), target)
    with checked_slide(path, vendor) as slide:
        if slide.has_pyramid:
            slide.probe()
            return Prepared(slide.facts, slide, None)
        limits.check_pixels(slide.width, slide.height, limits.MAX_PIXELS)
        limits.check_expansion(slide.width, slide.height, sum(file.stat().st_size for file in files.values()))
        slide.write_pyramid(target)
    return Prepared(slide.facts, Pyramid(target), target)


@contextmanager
def opened(files: Mapping[str, Path]) -> Iterator[Prepared]:
    """One image, for as long as the block lasts, with the pixels that an import would give it."""
    with TemporaryDirectory() as scratch:
        yield prepare(files, Path(scratch))


def inspect_image(path: Path) -> PictureFacts:
    """What a file, or a folder of DICOM files, would import as."""
    with opened(_files_at(path)) as prepared:
        return prepared.facts


def _files_at(path: Path) -> dict[str, Path]:
    if not path.exists():
        raise Refusal(_("%(path)s does not exist.") % {"path": path})
    folder = path if path.is_dir() else path.parent
    nearby = (
        [*folder.glob("[!.]*"), *(folder / path.stem).glob("*")] if path.is_file() else folder.glob("[!.]*")
    )
    files = {file.relative_to(folder).as_posix(): file for file in nearby if file.is_file()}
    groups = list(group_files(files).values())
    if path.is_file():
        names = next((group for group in groups if path.name in group), None)
        return {name: files[name] for name in names} if names else {path.name: path}
    for names in groups:
        if names[0].lower().endswith(DICOM):
            return {name: files[name] for name in names}
    raise Refusal(_("The folder holds no DICOM slide. Name one file."))


def _refuse_broken_slide(path: Path) -> None:
    """Parts of such a file may still pass for a small JPEG or a TIFF without a scale."""
    suffix = path.suffix.lower()
    if suffix == ".mrxs":
        raise Refusal(
            _("An MRXS slide needs the folder “%(folder)s” beside it. Add both together.")
            % {"folder": path.stem}
        )
    if suffix in DICOM:
        raise Refusal(_("It is damaged, or is a DICOM file but not a whole slide."))
    if suffix in (".svs", ".ndpi", ".scn", ".bif", *HAMAMATSU) and OpenSlide.detect_format(path) is None:
        raise Refusal(_("The slide is damaged or incomplete."))
