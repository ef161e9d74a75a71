"""What Roboflow does to the pictures of an export: it renames, resizes, and adds changed copies."""

import re
from dataclasses import dataclass
from enum import StrEnum

# 12.jpg becomes 12_jpg.rf.<hash>.jpg, and again each time it is uploaded and exported.
RENAMED = re.compile(
    r"(?P<stem>.+?)(?:_(?P<ending>jpe?g|png|tiff?|bmp|webp|hei[cf]|avif))?(?:_jpg)?"
    r"(?:[._-]rf[._-]\w{6,32}?(?:_jpg)?)*\.rf\.[^\W_]+(?:\.\w+)?",
    re.IGNORECASE,
)
RESIZE = re.compile(r"resize to (\d{1,6}) ?x ?(\d{1,6}) \((.*)", re.IGNORECASE)
MOVING = re.compile(r"flip|rotat|crop|shear|mosaic|\btil(e|ing)|isolat", re.IGNORECASE)


class Resizing(StrEnum):
    """How a picture was brought to other proportions."""

    STRETCH = "stretch"
    FIT = "fit"  # whole, between bars
    FILL = "fill"  # cropped about its centre


@dataclass(frozen=True)
class Preparation:
    """What README.roboflow.txt states. The steps are those that move outlines in a way that it does not."""

    size: tuple[int, int] | None = None
    resizing: Resizing | None = None
    is_upright: bool = False
    step_on_all: str = ""
    step_on_training: str = ""


def read_readme(text: str) -> Preparation:
    before, *after = re.split(r"The following (?:augmentation|transformation)s? w", text.replace("\xa0", " "))
    steps, augmentations = _listed(before.partition("pre-processing")[2]), _listed("".join(after))
    size = resizing = None
    if resize := next(filter(None, map(RESIZE.match, steps)), None):
        way = resize[3].lower()
        resizing = Resizing.FILL if "fill" in way else Resizing.FIT if "edges" in way else Resizing.STRETCH
        size = max(1, int(resize[1])), max(1, int(resize[2]))
    return Preparation(
        size,
        resizing,
        any(step.lower().startswith("auto-orient") for step in steps),
        next((step for step in steps if MOVING.search(step) and not RESIZE.match(step)), ""),
        next(filter(MOVING.search, augmentations), ""),
    )


def _listed(text: str) -> list[str]:
    return [line.strip()[1:].strip() for line in text.splitlines() if line.strip().startswith("*")]
