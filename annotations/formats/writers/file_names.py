"""Turn users' text into names that unpack on any system, inside their folder, without colliding."""

import re
import unicodedata

FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
MAX_BYTES = 200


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
