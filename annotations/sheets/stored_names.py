"""Find the stored image that a sheet or an outline file names, also by the name that an export gave it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from annotations.sheets.file_names import FileIndex, stem
from annotations.sheets.safe_names import EXPORTED_ENDINGS, precedence, safe_stem
from annotations.sheets.text import folded

T = TypeVar("T")
PICTURE_ENDING = re.compile(r"\.(jpe?g|png|tiff?|bmp|hei[cf]|avif|jp2|webp|gif|svs|ndpi|scn|mrxs)$", re.I)
NUMBERED = re.compile(r"(.+) \((\d{1,9})\)")


class StoredNames(Generic[T]):
    """`images` are pairs of a name and an image, oldest first. `listed` are all the names that came."""

    def __init__(self, images: Iterable[tuple[str, T]], listed: Iterable[str] = ()) -> None:
        self._images = list(images)
        self._named: dict[str, list[int]] = defaultdict(list)
        self._alike: dict[str, list[int]] = defaultdict(list)
        for position, (name, _image) in enumerate(self._images):
            self._named[name].append(position)
            self._alike[_any_ending(safe_stem(name))].append(position)
        self._names, self._stems = FileIndex(self._named), FileIndex(self._alike)
        self._numbers: dict[str, set[int]] = {}
        for name in listed:
            for base, number in _readings(name):
                self._numbers.setdefault(base, set()).add(number)

    def find(self, name: str, tests: Sequence[Callable[[T], bool]] = ()) -> list[T]:
        """None, the one that is meant, or all that could be.

        `tests` choose among namesakes, in turn: first whether an image is of the row's site, then such as
        its patient and case. A test that no image passes is passed over.
        """
        exact = [position for known in self._names.matches(name) for position in self._named[known]]
        renamed = self._with_stem(stem(name)) if _may_differ_in_ending(name, bool(exact)) else []
        series = [(base, number) for base, number in _readings(name) if self._is_series(base)]
        namesakes = [position for base, _number in series for position in self._namesakes(base)]
        found = [*dict.fromkeys(exact + renamed + namesakes)]
        scopes = [found]
        for test in tests:
            found = [position for position in found if test(self._images[position][1])] or found
            scopes.append(found)
        # It was an export of the project, or of one site.
        numbered = (self._numbering(base, scope).get(n) for base, n in series for scope in scopes[:2])
        found = [position for position in numbered if position in found][:1] or found
        # One that the list also has under its own folders is not meant here.
        found = [p for p in found if p in renamed or not (renamed and self._is_listed(p))] or found
        if set(exact) <= set(renamed) or not renamed:
            found = [position for position in found if position in (exact or renamed)] or found
        return [self._images[position][1] for position in found]

    def _with_stem(self, name: str) -> list[int]:
        return [
            position for known in self._stems.matches(_any_ending(name)) for position in self._alike[known]
        ]

    def _namesakes(self, base: str) -> list[int]:
        return self._alike.get(_any_ending(base), [])

    def _is_listed(self, position: int) -> bool:
        return folded(safe_stem(self._images[position][0])) in self._numbers

    def _is_series(self, base: str) -> bool:
        """An export numbers namesakes. So does Windows, but then the numbered names are the stored ones."""
        numbers = self._numbers.get(base, ())
        return len(numbers) > 1 and 1 in numbers and len(self._namesakes(base)) > 1

    def _numbering(self, base: str, scope: list[int]) -> dict[int, int]:
        """Empty unless the list has one number for each namesake."""
        members = sorted(
            {*self._namesakes(base)} & {*scope},
            key=lambda position: (precedence(self._images[position][0]), position),
        )
        numbers = [n for n in sorted(self._numbers[base]) if n == 1 or not self._namesakes(f"{base} ({n})")]
        return dict(zip(numbers, members, strict=True)) if len(numbers) == len(members) else {}


def _any_ending(bare: str) -> str:
    return f"{folded(bare)}.any"


def _readings(name: str) -> list[tuple[str, int]]:
    """“a (2)” is the first of that name, or the second “a”."""
    bare = folded(stem(name))
    numbered = NUMBERED.fullmatch(bare)
    return [(bare, 1), *([(numbered[1], int(numbered[2]))] if numbered else [])]


def _may_differ_in_ending(name: str, is_stored: bool) -> bool:
    if is_stored:
        return name.lower().endswith(EXPORTED_ENDINGS)
    return stem(name) == name or bool(PICTURE_ENDING.search(name))
