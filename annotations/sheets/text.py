"""Make typed text comparable."""

import re
import unicodedata

INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\u200e\u200f\u2060\ufeff]")
# Table exports put an apostrophe before what a spreadsheet would run as a formula.
ESCAPE = re.compile(r"^'(?=\s*[=+\-@])")
WORD = re.compile(r"[^\W_]+")


def tidy(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()) or "'" in cell:
        cell = ESCAPE.sub("", INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).strip())
    return " ".join(cell.split())


def folded(name: str) -> str:
    """Equal for two spellings of one pseudonym, case or site."""
    return tidy(name).casefold()


def words(text: str) -> str:
    """Lower-case words, without accents or punctuation."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(WORD.findall(text.casefold()))


def letters(header: str) -> str:
    """Equal for “Patient ID”, “patient_id” and “PatientID”."""
    return words(header).replace(" ", "")
