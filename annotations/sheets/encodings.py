"""The encodings that a text sheet may be in, and how its letters look in each."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import charset_normalizer

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

USUAL = ["utf_8", "utf_16", "cp1252"]
OFFERED = {
    "cp1252": gettext_noop("Western European (Windows-1252)"),
    "mac-roman": gettext_noop("Western European (Macintosh)"),
    "cp850": gettext_noop("Western European (DOS)"),
    "cp1250": gettext_noop("Central European (Windows-1250)"),
    "cp1251": gettext_noop("Cyrillic (Windows-1251)"),
    "cp1253": gettext_noop("Greek (Windows-1253)"),
    "cp1254": gettext_noop("Turkish (Windows-1254)"),
    "cp1255": gettext_noop("Hebrew (Windows-1255)"),
    "cp1256": gettext_noop("Arabic (Windows-1256)"),
    "cp1257": gettext_noop("Baltic (Windows-1257)"),
    "cp1258": gettext_noop("Vietnamese (Windows-1258)"),
    "cp874": gettext_noop("Thai (Windows-874)"),
    "cp932": gettext_noop("Japanese (Shift JIS)"),
    "gb18030": gettext_noop("Simplified Chinese (GB 18030)"),
    "cp950": gettext_noop("Traditional Chinese (Big5)"),
    "cp949": gettext_noop("Korean (Windows-949)"),
    "utf-8": gettext_noop("Unicode (UTF-8)"),
}
CELL = re.compile(rb'[^,;"\t\r\n]+')
SHOWN_CELLS, SHOWN_LETTERS = 3, 30


class UnknownEncoding(Refusal):
    """The user can answer by choosing an encoding."""


@dataclass(frozen=True)
class Preview:
    encoding: str
    name: str
    sample: str


def decoded(content: bytes, encoding: str = "") -> tuple[str, str]:
    """The text, and the encoding that was chosen for it or, if that is not Unicode, assumed."""
    if encoding:
        try:
            return content.decode(encoding), codecs.lookup(encoding).name
        except (LookupError, ValueError) as error:
            raise UnknownEncoding(
                _("The sheet cannot be read as “%(encoding)s”. Choose another encoding.")
                % {"encoding": encoding}
            ) from error
    # Only whether the bytes decode counts. Weighing the letters takes some UTF-8 for Windows-1252.
    found = charset_normalizer.from_bytes(
        content, cp_isolation=USUAL, steps=1, chunk_size=1, threshold=9, preemptive_behaviour=False
    ).best()
    if found is None:
        raise UnknownEncoding(
            _("The sheet is not text in a usual encoding. Choose its encoding, or save it as xlsx.")
        )
    return str(found), "" if found.encoding.startswith("utf") else found.encoding


def previews(content: bytes) -> list[Preview]:
    """The first cells that encodings would read differently, in each encoding that can read them."""
    unusual = (cell[0] for cell in CELL.finditer(content) if not cell[0].isascii())
    cells = list(dict.fromkeys(islice(unusual, 100)))[:SHOWN_CELLS]
    found = []
    for encoding, name in OFFERED.items():
        with suppress(UnicodeError):
            if cells:
                found.append(Preview(encoding, _(name), " · ".join(_shown(one, encoding) for one in cells)))
    return found


def _shown(cell: bytes, encoding: str) -> str:
    text = cell.decode(encoding)
    first = next((index for index, letter in enumerate(text) if not letter.isascii()), 0)
    start = max(0, first - SHOWN_LETTERS // 2)
    return "".join(filter(str.isprintable, text[start : start + SHOWN_LETTERS])).strip()
