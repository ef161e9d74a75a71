"""Tell the masks that come with a set of pictures from the pictures.

A name suggests a mask, by a word or by holding a picture's name, and its pixels confirm it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from annotations.sheets.text import words

MASK = r"(mask|mascara)s?"
HINT = (
    rf"{MASK}|labels?|labelmaps?|gt|ground ?truth|seg|segment\w*|ann|annot\w*|anotac\w*|roi|"
    r"rotulos?|etiquetas?|targets?"
)
FORMATS = ("PNG", "TIFF", "BMP", "GIF", "JPEG", "WEBP")
MAX_PIXELS, SAMPLED_SIDE = 50_000_000, 512
FEW_COLOURS, FLAT, RINGING, PURE = 16, 0.7, 24, 0.2
# A photograph or a section needs more, unless it is a JPEG.
MAX_BYTES_PER_PIXEL = 0.25

Words = tuple[str, ...]


def find_masks(files: Mapping[str, Path]) -> list[str]:
    stems = {name: _words(PurePosixPath(name).stem) for name in files}
    by_stem: dict[Words, list[str]] = defaultdict(list)
    for name, stem in stems.items():
        by_stem[stem].append(name)

    levels = zip(*(name.split("/")[:-1] for name in files), strict=False)
    shared_folders = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))

    def is_hinted(name: str) -> bool:
        """A folder that holds everything, such as “Segmentation study”, counts only if it says no more."""
        parts = [" ".join(_words(part)) for part in name.split("/")]
        return any(re.search(rf"\b({HINT})\b", part) for part in parts[shared_folders:]) or any(
            re.fullmatch(HINT, part) for part in parts
        )

    @cache
    def has_picture(stem: Words) -> bool:
        return not all(is_hinted(name) or _is_flat(files[name], hinted=True) for name in by_stem[stem])

    def is_mask(name: str) -> bool:
        stem = stems[name]
        # Where the name says so beside its picture, the mask may be soft, or too large to look at.
        bare = tuple(word for word in stem if not re.fullmatch(MASK, word))
        if bare != stem and bare in by_stem:
            return True
        if is_hinted(name):
            return _is_flat(files[name], hinted=True)
        shared = [part for part in _ends(stem) if len(by_stem.get(part, ())) > (part == stem)]
        return bool(shared) and _is_flat(files[name], hinted=False) and any(map(has_picture, shared))

    return list(filter(is_mask, files))


def _words(name: str) -> Words:
    """Split at capitals and digits too, as in “P01Mask”."""
    return tuple(re.findall(r"\d+|[^\d ]+", words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def _ends(stem: Words) -> Iterator[Words]:
    """The whole name, then ever less of its start and of its end."""
    for length in range(len(stem), 0, -1):
        yield from (stem[:length], stem[-length:])


def _is_flat(path: Path, *, hinted: bool) -> bool:
    """Without a hint in the name, only a file whose header allows it is decoded."""
    try:
        with Pillow.open(path, formats=FORMATS) as picture:
            pixels = picture.width * picture.height
            likely = len(picture.getbands()) == 1 or (
                picture.format != "JPEG" and path.stat().st_size < pixels * MAX_BYTES_PER_PIXEL
            )
            if pixels > MAX_PIXELS or not (hinted or likely):
                return False
            picture.draft(None, (SAMPLED_SIDE, SAMPLED_SIDE))
            size = min(picture.width, SAMPLED_SIDE), min(picture.height, SAMPLED_SIDE)
            sample = picture.resize(size, Pillow.Resampling.NEAREST)
    except (OSError, ValueError, EOFError, SyntaxError, Pillow.DecompressionBombError):
        return False
    if sample.mode.startswith(("I", "F")):
        return _has_flat_areas(np.asarray(sample))
    colours = np.asarray(sample.convert("RGB")).astype(np.int32)
    # A mask is grey, or has pure colours, which no stain has.
    pure = (np.ptp(colours, axis=2) == 0) | (colours.min(axis=2) == 0) | (colours.max(axis=2) == 255)
    drawn = sample.mode == "P" or pure.mean() > PURE
    return _is_black_and_white(colours) or bool(drawn and _has_flat_areas(colours @ [65536, 256, 1]))


def _is_black_and_white(colours: NDArray[np.int32]) -> bool:
    """But for its edges, which are soft or were blurred by JPEG."""
    black, white = (colours.max(axis=2) < RINGING).mean(), (colours.min(axis=2) > 255 - RINGING).mean()
    between = 1 - black - white
    return bool(between < min(black, white) / 2 and np.ptp(colours, axis=2).max() < RINGING)


def _has_flat_areas(values: NDArray[Any]) -> bool:
    """The commonest value is left out, since glass can be as flat as a mask's ground."""
    found, counts = np.unique(values, return_counts=True)
    if len(found) <= FEW_COLOURS:
        return True
    inner = values[:-1, :-1]
    same = (inner == values[1:, :-1]) & (inner == values[:-1, 1:])
    drawn = inner != found[counts.argmax()]
    return bool((same & drawn).sum() > FLAT * drawn.sum())
