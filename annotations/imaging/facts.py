from dataclasses import dataclass


@dataclass(frozen=True)
class PictureFacts:
    """The size is the upright picture's, or that of a slide's scanned area, which starts at the origin."""

    width: int
    height: int
    microns_per_pixel: float | None = None
    magnification: float | None = None
    orientation: int = 1
    origin_x: int = 0
    origin_y: int = 0


def positive_number(text: str | None) -> float | None:
    """A header's number, where it gives a usable one."""
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if 0 < number < float("inf") else None
