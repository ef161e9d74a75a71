"""Find the copies among many pictures: fingerprints name the candidates, and the pictures decide."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import pyvips
from openslide import OpenSlideError

from annotations.imaging.copies import Overview, is_copy
from annotations.imaging.fingerprint import ALIKE, is_on_glass, look_alikes
from annotations.imaging.picture import Picture
from oralsite.refusal import Refusal

OVERVIEWS_KEPT = 64
# One damaged file must not stop every later import.
UNREADABLE = (pyvips.Error, OpenSlideError, OSError, Refusal)


@dataclass(frozen=True)
class Match:
    earlier: int
    later: int
    similarity: float
    is_copy: bool | None


class CopySearch:
    """Pictures are known by their place in a list."""

    def __init__(self, picture_at: Callable[[int], Picture]) -> None:
        self._fingerprints: dict[int, bytes] = {}
        self._overview = lru_cache(OVERVIEWS_KEPT)(
            lambda place: Overview(picture_at(place), self._fingerprints.get(place))
        )

    def matches(self, fingerprints: Sequence[bytes], first_new: int) -> Iterator[Match]:
        self._fingerprints = dict(enumerate(fingerprints))
        for later, alike in look_alikes(fingerprints, first_new):
            for earlier, similarity in alike.items():
                confirmed = self.confirms(earlier, later)
                on_glass = is_on_glass(fingerprints[earlier]) or is_on_glass(fingerprints[later])
                # A look-alike that fills its picture may be a slight crop. On glass, it is another biopsy.
                if confirmed or (similarity >= ALIKE and (confirmed is None or not on_glass)):
                    yield Match(earlier, later, similarity, confirmed)

    def confirms(self, one: int, other: int) -> bool | None:
        """None where a picture cannot be read."""
        try:
            return is_copy(self._overview(one), self._overview(other))
        except UNREADABLE:
            return None
