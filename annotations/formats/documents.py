"""Open an outline file as XML, JSON, a VIA table, YOLO's lines or an ImageJ ROI, within limits."""

import csv
import gzip
import io
import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from annotations.formats.outlines import MAX_FILE_VERTICES, MAX_SHAPES, TooMuch
from annotations.formats.xml_tree import TOO_DEEP, parse_xml
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_BYTES = 100 * 10**6
# A parser spends up to 200 bytes on each of these marks, so they are counted first.
MAX_JSON_MARKS = {
    "{": 20 * MAX_SHAPES,
    "[": MAX_FILE_VERTICES + 5 * MAX_SHAPES,
    ",": 4 * MAX_FILE_VERTICES,
    '"': 150 * MAX_SHAPES,
}
MAX_LINES = 4 * MAX_SHAPES
HEAD_BYTES = 4096
GZIP = b"\x1f\x8b"
# What comes along when a file is copied from a web page.
PASTED = re.compile(r"[\ufeff\s]*(?:(?:```|//)[^\r\n]*+\s*+)+")
OPENING = re.compile(
    r"""[\ufeff\s]*(?:(?P<xml><[?!A-Za-z])|(?P<json>\{\s*["}]|\[\s*[{\]]))"""
    r"""|[^\x01-\x08]*?(?P<table>region[ _]shape[ _]attributes)""",
    re.ASCII | re.IGNORECASE,
)
TABLE_HEADER = re.compile(r"^.*?([,;\t|])[ \"]*region[ _]shape[ _]attributes", re.IGNORECASE | re.MULTILINE)
ROI = b"Iout"
FIELD = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
FRACTION = r"[-+]?[01]?[.,]\d+(?:e[-+]?\d+)?"
# A class and at least four numbers. A sheet starts with its header instead.
YOLO_LINE = re.compile(
    rf"[\ufeff\s]*+(?:#.*\s*+)*+(?:{FIELD}(?:[^\S\r\n]+{FIELD}){{4}}|[^\s\d]+(?:[^\S\r\n]+{FRACTION}){{4}})(?:\s|$)",
    re.IGNORECASE,
)
NEVER_YOLO = (".csv", ".tsv")


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, str]]


@dataclass(frozen=True)
class Lines:
    text: str


def syntax_of(path: Path) -> str | None:
    """From the first bytes alone, so that a slide costs nothing."""
    if not path.is_file():
        return None
    try:
        head = _content(path, HEAD_BYTES)
    except Refusal:
        return None
    if head.startswith(ROI + b"\0"):
        return "roi"
    # The head may end inside a character.
    text = head.decode(json.detect_encoding(head), "replace")
    text = text[pasted.end() :] if (pasted := PASTED.match(text)) else text
    if opening := OPENING.match(text):
        return opening.lastgroup
    return "lines" if YOLO_LINE.match(text) and path.suffix.lower() not in NEVER_YOLO else None


def load(path: Path) -> Any:
    """The parsed file, or None for a file of no such syntax. A ROI stays bytes."""
    if not (syntax := syntax_of(path)):
        return None
    if syntax == "roi":
        return _whole(path)
    return {"xml": parse_xml, "json": _json, "table": _table, "lines": _lines}[syntax](text_of(path))


def text_of(path: Path) -> str:
    content = _whole(path)
    encodings = [json.detect_encoding(content).removesuffix("-sig"), "cp1252"]
    # With more to judge by, sound UTF-8 that has many accents can lose to Windows-1252.
    text = from_bytes(
        content, steps=1, chunk_size=1, threshold=9, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if text is None:
        raise Refusal(_("The file's text is damaged. Export it again, as UTF-8."))
    whole = str(text).lstrip("\ufeff \t\r\n")
    return whole[pasted.end() :].rstrip("` \r\n") if (pasted := PASTED.match(whole)) else whole


def _whole(path: Path) -> bytes:
    if len(content := _content(path, MAX_BYTES + 1)) > MAX_BYTES:
        raise Refusal(
            _("The file is larger than %(megabytes)d MB. Export it in parts.")
            % {"megabytes": MAX_BYTES // 10**6}
        )
    return content


def _content(path: Path, most: int) -> bytes:
    """QuPath offers to compress its export."""
    with path.open("rb") as file:
        if not file.peek().startswith(GZIP):
            return file.read(most)
        try:
            return gzip.GzipFile(fileobj=file).read(most)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise Refusal(_("The compressed file is cut short or damaged. Export it again.")) from error


def _require_at_most(text: str, limits: dict[str, int]) -> None:
    if any(text.count(mark) > most for mark, most in limits.items()):
        raise TooMuch


def _lines(text: str) -> Lines:
    _require_at_most(text, dict.fromkeys("\r\n", MAX_LINES))
    return Lines(text)


def _json(text: str) -> Any:
    _require_at_most(text, MAX_JSON_MARKS)
    try:
        return json.loads(text)
    except RecursionError as error:
        raise Refusal(_(TOO_DEEP)) from error
    except ValueError as error:
        raise Refusal(
            _("The JSON is cut short or damaged (%(error)s). Export it again.") % {"error": error}
        ) from error


def _table(text: str) -> Table | None:
    # Its cells hold JSON.
    _require_at_most(text, MAX_JSON_MARKS | dict.fromkeys("\r\n", MAX_LINES))
    text = io.StringIO(text, newline=None).read()
    if not (header := TABLE_HEADER.search(text)):
        return None
    _require_at_most(text, {header[1]: MAX_JSON_MARKS[","]})
    # One cell holds a whole polygon.
    csv.field_size_limit(MAX_BYTES)
    lines = io.StringIO(text[header.start() :].rstrip())
    try:
        names, *rows = csv.reader(lines, delimiter=header[1], skipinitialspace=True)
    except csv.Error as error:
        raise Refusal(_("The table is damaged (%(error)s). Export it again.") % {"error": error}) from error
    names = [
        name.strip().lstrip("#").lower().replace(" ", "_").replace("file_name", "filename") for name in names
    ]
    if rows and any(rows[-1]) and len(rows[-1]) < len([*filter(None, names)]):
        raise Refusal(_("The table's last row is cut short. Export it again."))
    return Table([dict(zip(names, map(str.strip, row), strict=False)) for row in rows])
