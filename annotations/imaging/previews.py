"""Files that would pass for the small preview inside them, while their picture cannot be read."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from tifffile import PHOTOMETRIC

from annotations.imaging.decoding import TIFF, starts_as
from annotations.imaging.tiff.files import open_tiff, pages_of
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# The file that is opened, and those in its folder that hold the slide.
VSI = rb"II\*\x00....\x18\x00IS|SIS\x00"
RAW_STARTS = {
    "CR2": rb"II\*\x00....CR\x02",
    "CR3": rb"....ftypcrx ",
    "CRW": rb"II....HEAPCCDR",
    "IIQ": rb"II\*\x00....IIII.waR",
    "MRW": rb"\x00MRM",
    "ORF": rb"IIR[OS]|MMOR",
    "RAF": rb"FUJIFILMCCD-RAW",
    "RW2": rb"IIU\x00",
    "X3F": rb"FOVb",
}
# These start as any TIFF does.
RAW_ENDINGS = "3FR|ARW|CR2|CR3|DCR|DNG|ERF|FFF|IIQ|KDC|MEF|MOS|NEF|NRW|ORF|PEF|RAF|RAW|RW2|RWL|SR2|SRF|SRW"
RAW_OF_MAKER = {"NIKON": "NEF", "SONY": "ARW", "PENTAX": "PEF", "CANON": "CR2", "SAMSUNG": "SRW"}


def refuse_preview(name: str, path: Path) -> None:
    ending, is_tiff = PurePosixPath(name).suffix[1:].upper(), starts_as(path, TIFF)
    if ending in ("VSI", "ETS") or starts_as(path, VSI):
        raise Refusal(
            _(
                "Olympus VSI slides cannot be read: this file holds only a preview or a part. "
                "Open the slide in QuPath or cellSens, and export it as OME-TIFF."
            )
        )
    raw = next((kind for kind, start in RAW_STARTS.items() if starts_as(path, start)), "")
    if is_tiff and not raw:
        raw = ending if re.fullmatch(RAW_ENDINGS, ending) else _raw_inside(path)
    if raw:
        raise Refusal(
            _(
                "It is a camera's raw file (%(format)s), which cannot be read. Add the JPEG that the "
                "camera saved with it, or export it as JPEG or TIFF from a photo program."
            )
            % {"format": raw}
        )


def _raw_inside(path: Path) -> str:
    """Whatever it is named. Damage is for the decoder to report."""
    with suppress(Refusal), open_tiff(path) as tiff:
        first = tiff.pages.first
        if tiff.is_dng:
            return "DNG"
        maker = str(first.tags.valueof("Make", "")).upper().partition(" ")[0]
        for page in pages_of(tiff) if maker else [first]:
            hidden = page.is_subifd and page.imagewidth > first.imagewidth
            if hidden or page.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW):
                return RAW_OF_MAKER.get(maker, "RAW")
    return ""
