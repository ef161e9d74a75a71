"""Make typed text comparable."""

import re
import unicodedata

INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\u200e\u200f\u2060\ufeff]")
# Table exports put an apostrophe before what a spreadsheet would run as a formula.
ESCAPE = re.compile(r"^'(?=\s*[=+\-@])")


def tidy(cell: str) -> str:
    return " ".join(ESCAPE.sub("", INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).strip()).split())


def folded(name: str) -> str:
    """Equal for two spellings of one pseudonym, case or site."""
    return tidy(name).casefold()


def words(text: str) -> str:
    """Lower-case words, without accents or punctuation."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c)
    )
    return " ".join(re.findall(r"[^\W_]+", letters))
