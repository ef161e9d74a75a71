"""Open an outline file as XML, JSON or a VIA table, within limits."""

import csv
import gzip
import io
import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from charset_normalizer import from_bytes
from defusedxml import DefusedXmlException, ElementTree

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

MAX_BYTES = 100 * 10**6
MAX_XML_DEPTH = 50
HEAD_BYTES = 4096
GZIP = b"\x1f\x8b"
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
OPENING = re.compile(
    r"""[\ufeff\s]*(?:(?P<xml><[?!A-Za-z])|(?P<json>\{\s*["}]|\[\s*[{\]]))"""
    r"""|[^\x01-\x08]*?(?P<table>region_shape_attributes)""",
    re.ASCII | re.IGNORECASE,
)
TABLE_HEADER = re.compile(r"^.*?([,;\t|])[ \"]*region_shape_attributes", re.IGNORECASE | re.MULTILINE)
TOO_DEEP = gettext_noop("The file is nested far deeper than any drawing tool writes.")


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, str]]


def syntax_of(path: Path) -> str | None:
    """From the first bytes alone, so that a slide costs nothing."""
    if not path.is_file():
        return None
    try:
        head = _content(path, HEAD_BYTES)
    except Refusal:
        return None
    # The head may end inside a character.
    opening = OPENING.match(head.decode(json.detect_encoding(head), "replace"))
    return opening.lastgroup if opening else None


def load(path: Path) -> Any:
    """The parsed file, or None for a file that is not XML, JSON or a VIA table."""
    if not (syntax := syntax_of(path)):
        return None
    if len(content := _content(path, MAX_BYTES + 1)) > MAX_BYTES:
        raise Refusal(
            _("The file is larger than %(megabytes)d MB. Export it in parts.")
            % {"megabytes": MAX_BYTES // 10**6}
        )
    text = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0).best()
    if text is None:
        raise Refusal(_("The file's text is damaged. Export it again, as UTF-8."))
    return {"xml": _xml, "json": _json, "table": _table}[syntax](str(text).lstrip("\ufeff \t\r\n"))


def _content(path: Path, most: int) -> bytes:
    """QuPath offers to compress its export."""
    with path.open("rb") as file:
        if not file.peek().startswith(GZIP):
            return file.read(most)
        try:
            return gzip.GzipFile(fileobj=file).read(most)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise Refusal(_("The compressed file is cut short or damaged. Export it again.")) from error


def _xml(text: str) -> Element:
    depth = 0
    try:
        for event, element in ElementTree.iterparse(io.StringIO(text), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > MAX_XML_DEPTH:
                raise Refusal(_(TOO_DEEP))
            element.tag = element.tag.rpartition("}")[2]
    except DefusedXmlException as error:
        raise Refusal(_("The file declares XML entities, which are unsafe. Export it again.")) from error
    except ParseError as error:
        raise Refusal(
            _("The XML is cut short or damaged (%(error)s). Export it again.") % {"error": error}
        ) from error
    return element


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError as error:
        raise Refusal(_(TOO_DEEP)) from error
    except ValueError as error:
        raise Refusal(
            _("The JSON is cut short or damaged (%(error)s). Export it again.") % {"error": error}
        ) from error


def _table(text: str) -> Table | None:
    text = io.StringIO(text, newline=None).read()
    if not (header := TABLE_HEADER.search(text)):
        return None
    # One cell holds a whole polygon.
    csv.field_size_limit(MAX_BYTES)
    lines = io.StringIO(text[header.start() :].rstrip())
    try:
        names, *rows = csv.reader(lines, delimiter=header[1], skipinitialspace=True)
    except csv.Error as error:
        raise Refusal(_("The table is damaged (%(error)s). Export it again.") % {"error": error}) from error
    names = [name.strip().lstrip("#").lower() for name in names]
    if rows and any(rows[-1]) and len(rows[-1]) < len([*filter(None, names)]):
        raise Refusal(_("The table's last row is cut short. Export it again."))
    return Table([dict(zip(names, map(str.strip, row), strict=False)) for row in rows])
