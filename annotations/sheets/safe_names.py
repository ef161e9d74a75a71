"""Turn users' text into names that unpack on any system, inside their folder, without colliding."""

import re
import unicodedata
from collections.abc import Sequence

from annotations.sheets.file_names import stem

FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
MAX_BYTES = 200
EXPORTED_ENDINGS = (".png", ".tif")


def safe_name(text: str) -> str:
    name = FORBIDDEN.sub("_", unicodedata.normalize("NFC", text))
    name = name.encode()[:MAX_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or WINDOWS_DEVICE.match(name) else name


def safe_path(text: str) -> str:
    return "/".join(map(safe_name, text.split("/")))


class UniqueNames:
    """Windows and macOS take names that differ only in letter case for one."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while name.casefold() in self._uses:
            self._uses[wanted.casefold()] += 1
            name = f"{wanted} ({self._uses[wanted.casefold()]})"
        self._uses[name.casefold()] = 1
        return name


def safe_stem(name: str) -> str:
    return safe_path(stem(name))


def exported_stems(names: Sequence[str]) -> list[str]:
    """Each image's name in an export, without an ending. A number never makes it another image's name."""
    wanted, unique = [safe_stem(name) for name in names], UniqueNames()
    order = sorted(range(len(names)), key=lambda index: (precedence(names[index]), index))
    firsts = {wanted[index].casefold(): index for index in reversed(order)}
    claimed = {index: unique.claim(wanted[index]) for index in firsts.values()}
    claimed |= {index: unique.claim(wanted[index]) for index in order if index not in claimed}
    return [claimed[index] for index in range(len(names))]


def precedence(name: str) -> tuple[bool, bool]:
    """Of a.jpg and a.png, the second stays “a”, since an exported picture of that name is a.png."""
    return safe_stem(name) != stem(name), not name.lower().endswith(EXPORTED_ENDINGS)
