"""What ImageJ, OME and Aperio say about a TIFF's first image: its scale, and its channels."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml import DefusedXmlException, ElementTree
from tifffile import TiffFile

from annotations.imaging.facts import positive_number
from annotations.imaging.stored import Palette
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MICRONS = {"nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6, "in": 25_400, "inch": 25_400} | dict.fromkeys(
    ("um", "µm", "μm", "\\u00b5m", "\\u03bcm", "micron", "microns", "micrometer", "micrometre"), 1
)
# ImageJ takes a printing resolution for a calibration, and saves it as one.
PRINTING_DPI = (1, 72, 96, 100, 120, 144, 150, 180, 200, 240, 300, 350, 400, 600, 1200)
COLOURS = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255)}
IMAGEJ_COLOURS = (*COLOURS.values(), (255, 255, 255), (0, 255, 255), (255, 0, 255), (255, 255, 0))


@dataclass(frozen=True)
class Header:
    microns_per_pixel: float | None = None
    channel_pages: Sequence[int] = ()  # of the first slice
    palettes: tuple[Palette, ...] = ()
    magnification: float | None = None


def read_header(tiff: TiffFile) -> Header:
    first = tiff.pages.first
    if first.is_imagej and not first.is_ome:
        return _imagej(tiff)
    if first.is_svs:
        stated = dict(re.findall(r"\|(MPP|AppMag) = ([\d.]+)", first.description))
        return Header(positive_number(stated.get("MPP")), magnification=positive_number(stated.get("AppMag")))
    return _shaped(first.description) if first.is_shaped else _ome(first.description)


def ramps(*colours: tuple[int, ...]) -> tuple[Palette, ...]:
    """From black to each colour."""
    return tuple(np.linspace(0, colour, 256).round().astype(np.uint8) for colour in colours)


def _shaped(description: str) -> Header:
    """As Python's tifffile writes it."""
    try:
        stated = json.loads(description)
        return Header(None, _in_order(stated["axes"][:-2][::-1], stated["shape"][:-2][::-1]))
    except (ValueError, KeyError):
        return Header()


def _in_order(axes: str, sizes: Sequence[int]) -> range:
    """The pages of the first slice's channels. The first axis changes from page to page."""
    if (at := axes.find("C")) < 0:
        return range(1)
    step = math.prod(sizes[:at])
    return range(0, sizes[at] * step, step)


def _ome(description: str) -> Header:
    try:
        root = ElementTree.fromstring(description)
    except (ElementTree.ParseError, DefusedXmlException):
        return Header()
    if (pixels := root.find("{*}Image/{*}Pixels")) is None:
        return Header()
    size = positive_number(pixels.get("PhysicalSizeX"))
    unit = MICRONS.get(pixels.get("PhysicalSizeXUnit", "µm"))
    channels = pixels.findall("{*}Channel")
    try:
        # Red, green, blue and alpha in one signed number.
        colours = [tuple((int(one.get("Color", "")) % 2**32).to_bytes(4)[:3]) for one in channels]
    except ValueError:
        colours = []
    palettes = _telling(ramps(*colours)) or _by_name([one.get("Name", "") for one in channels])
    return Header(size * unit if size and unit else None, _ome_pages(pixels), palettes)


def _ome_pages(pixels: Element) -> Sequence[int]:
    axes = pixels.get("DimensionOrder", "XYCZT")[2:]
    pages = _in_order(axes, [int(pixels.get(f"Size{axis}", 1)) for axis in axes])
    listed = {
        int(one.get("FirstC", 0)): one
        for one in pixels.findall("{*}TiffData")
        if one.get("FirstZ", "0") == one.get("FirstT", "0") == "0"
    }
    if len({one.findtext("{*}UUID") for one in listed.values()} - {None}) > 1:
        raise Refusal(_("Its channels are in several files. Save it again as one RGB TIFF."))
    if len(listed) == len(pages):
        return [int(listed[channel].get("IFD", pages[channel])) for channel in range(len(pages))]
    return pages


def _imagej(tiff: TiffFile) -> Header:
    stated = tiff.imagej_metadata or {}
    tables, labels = stated.get("LUTs"), stated.get("Labels")
    palettes = _telling(tuple(table.T for table in tables)) if isinstance(tables, list) else ()
    palettes = palettes or _by_name(labels if isinstance(labels, list) else [])
    # An "RGB stack" is three slices that are named after their colours.
    channels = stated.get("channels", len(palettes))
    if not palettes and stated.get("mode") == "composite":
        palettes = ramps(*IMAGEJ_COLOURS[:channels])
    return Header(_imagej_scale(tiff, str(stated.get("unit")).lower()), range(channels), palettes)


def _imagej_scale(tiff: TiffFile, unit: str) -> float | None:
    (across, per), (down, down_per) = (tiff.pages.first.tags.valueof(tag, (0, 0)) for tag in (282, 283))
    if not (unit in MICRONS and across and per and math.isclose(across * down_per, down * per, rel_tol=0.01)):
        return None
    microns = MICRONS[unit] * per / across
    for_print = any(math.isclose(MICRONS["inch"] / microns, dpi, rel_tol=0.002) for dpi in PRINTING_DPI)
    return None if for_print and unit in ("in", "inch", "cm") else microns


def _telling(palettes: tuple[Palette, ...]) -> tuple[Palette, ...]:
    """Writers that know no colours make every channel grey."""
    return palettes if len({one.tobytes() for one in palettes}) > 1 else ()


def _by_name(names: list[str]) -> tuple[Palette, ...]:
    names = [name.strip().lower() for name in names]
    return ramps(*(COLOURS[name] for name in names)) if sorted(names) == sorted(COLOURS) else ()
