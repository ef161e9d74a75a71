"""Find the copies among many pictures: fingerprints name the candidates, and the pictures decide."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyvips
from openslide import OpenSlideError

from annotations.imaging.copies import Overview, is_copy
from annotations.imaging.fingerprint import BLANK, coarse_similarities, look_alikes
from annotations.imaging.picture import Picture
from oralsite.refusal import Refusal

# With more look-alikes than this, a picture's fingerprint says little: it may be a small biopsy on glass.
FEW = 3
TISSUE_ALIKE = 0.6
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
    """Pictures are known by their place in a list. `tissues` keeps the tissue fingerprints that were made."""

    def __init__(self, picture_at: Callable[[int], Picture], tissues: dict[int, bytes]) -> None:
        self.tissues = tissues
        self._overview = lru_cache(OVERVIEWS_KEPT)(lambda place: Overview(picture_at(place)))

    def matches(self, fingerprints: Sequence[bytes], first_new: int) -> Iterator[Match]:
        """A picture's few look-alikes, copies or not; where it has many, only copies."""
        for later, alike in look_alikes(fingerprints, first_new):
            few = len(alike) <= FEW
            for earlier in alike if few else self._likeliest(later, alike):
                if (confirmed := self.confirms(earlier, later)) is not False or few:
                    yield Match(earlier, later, alike[earlier], confirmed)

    def confirms(self, one: int, other: int) -> bool | None:
        """None where a picture cannot be read."""
        try:
            return is_copy(self._overview(one), self._overview(other))
        except UNREADABLE:
            return None

    def _likeliest(self, later: int, alike: dict[int, float]) -> list[int]:
        """Those whose tissue is most alike, and the one that is most alike as a whole if it stands out."""
        places = list(alike)
        similarities = coarse_similarities(self._tissue(later), [self._tissue(one) for one in places])
        best = np.argsort(-similarities, kind="stable")[:FEW]
        likeliest = {places[one] for one in best if similarities[one] >= TISSUE_ALIKE}
        if 1 - alike[places[0]] <= (1 - alike[places[FEW]]) / 5:
            likeliest.add(places[0])
        return sorted(likeliest)

    def _tissue(self, place: int) -> bytes:
        if place not in self.tissues:
            with suppress(*UNREADABLE):
                self.tissues[place] = self._overview(place).tissue_fingerprint()
        return self.tissues.get(place, BLANK)
