"""Find the file that a sheet's cell names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from annotations.sheets.text import folded
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _


class FileIndex:
    """Matches whatever the letter case or slashes, with or without the leading folders or the ending."""

    def __init__(self, names: Iterable[str]) -> None:
        self._whole: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._tails: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._inside: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for name in names:
            parts = _parts(name)
            self._whole[parts].append(name)
            if len(parts) > 2:
                self._inside[parts[1:]].append(name)
            for spelling in {parts, (*parts[:-1], stem(parts[-1]))}:
                for start in range(len(spelling)):
                    self._tails[spelling[start:]].append(name)

    def matches(self, cell: str) -> list[str]:
        parts = _parts(cell)
        # A path from another computer ends with our name, or with its part inside the chosen folder.
        longer_than_ours = (
            self._whole.get(parts[start:]) or self._inside.get(parts[start:])
            for start in range(1, len(parts))
        )
        found = self._whole.get(parts) or self._tails.get(parts) or next(filter(None, longer_than_ours), [])
        return [cell] if cell in found else found

    def find(self, cell: str) -> str | None:
        found = self.matches(cell)
        if len(found) > 1:
            raise Refusal(
                _("Several files have this name (%(first)s, %(second)s). Add the folder to the sheet.")
                % {"first": found[0], "second": found[1]}
            )
        return found[0] if found else None


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(folded(name).replace("\\", "/")).parts or ("",)


def same_file(one: str, other: str) -> bool:
    """Whether the names agree, but for leading folders that only one of them has."""
    return all(a == b for a, b in zip(_parts(one)[::-1], _parts(other)[::-1], strict=False))


def stem(name: str) -> str:
    """Without the ending. The “.118” of an accession number is none."""
    return re.sub(r"\.[A-Za-z][A-Za-z0-9]{1,6}$", "", name)
