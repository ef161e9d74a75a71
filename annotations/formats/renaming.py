"""The names that Label Studio and Roboflow give to uploaded pictures."""

import posixpath
import re
import unicodedata
from urllib.parse import unquote

from annotations.formats.roboflow import RENAMED
from annotations.sheets.file_names import stem
from annotations.sheets.text import folded, words

DATE = r"20\d\d[01]\d[0-3]\d|[0-3]\d[0-3]\d20\d\d"
# Label Studio puts random digits before an upload's name. Its older versions put them after.
UPLOAD_PREFIX = re.compile(
    rf"(?!{DATE})[0-9a-f]{{8}}(?:(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}})?(?:-|__)(?=.)"
)
UPLOAD_SUFFIX = re.compile(r"_(?=\w*[a-z])(?=\w*[A-Z])[A-Za-z0-9]{7}(?=\.\w+$)")


def before_label_studio(name: str, *, is_its_own_format: bool) -> list[str]:
    """What the file may have been called, still in Label Studio's spelling. Empty if it did not rename it."""
    own = posixpath.basename(name)
    if prefix := UPLOAD_PREFIX.match(own):
        return [label_studio_spelling(unquote(own[prefix.end() :]))]
    if is_its_own_format and own == name:
        return [label_studio_spelling(one) for one in (own, UPLOAD_SUFFIX.sub("", own))]
    return []


def label_studio_spelling(name: str) -> str:
    return re.sub(r"[^-\w.]", "", folded(posixpath.basename(name)).replace(" ", "_"))


def before_roboflow(name: str) -> tuple[str, str] | None:
    """The words of the file's name, and its ending if that was kept. None if Roboflow did not rename it."""
    found = RENAMED.fullmatch(posixpath.basename(name))
    return (words(found["stem"]), (found["ending"] or "").lower()) if found else None


def roboflow_spellings(name: str) -> set[str]:
    """Signs become dashes. A letter with an accent becomes one too, or loses its accent, or is dropped."""
    bare = stem(posixpath.basename(name))
    return {words(bare), *(words(re.sub(r"[^ -~]", gap, one)) for gap in ("-", "") for one in _forms(bare))}


def _forms(name: str) -> tuple[str, str]:
    """macOS keeps a letter's accent as a character of its own."""
    return unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)
