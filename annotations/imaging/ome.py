"""What an OME-TIFF's header says about its first image."""

from dataclasses import dataclass

from defusedxml import DefusedXmlException, ElementTree

from annotations.imaging.facts import positive_number

MICRONS = {"nm": 1e-3, "µm": 1, "μm": 1, "um": 1, "mm": 1e3, "cm": 1e4, "m": 1e6}


@dataclass(frozen=True)
class OmeHeader:
    microns_per_pixel: float | None = None
    # Three channels, which some writers put on a page each.
    has_three_channels: bool = False


def read_ome(description: str) -> OmeHeader:
    try:
        pixels = ElementTree.fromstring(description).find("{*}Image/{*}Pixels")
    except (ElementTree.ParseError, DefusedXmlException):
        pixels = None
    if pixels is None:
        return OmeHeader()
    size = positive_number(pixels.get("PhysicalSizeX"))
    unit = MICRONS.get(pixels.get("PhysicalSizeXUnit", "µm"))
    planes = [pixels.get(f"Size{axis}") for axis in "CZT"]
    return OmeHeader(size * unit if size and unit else None, planes == ["3", "1", "1"])
