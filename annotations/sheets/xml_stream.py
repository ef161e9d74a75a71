"""Stream an XML file out of a zip, holding little more than one chunk of it."""

from collections.abc import Collection, Iterator
from functools import partial
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser
from zipfile import ZipFile

from annotations.sheets.table import too_much_text

CHUNK_BYTES = 2**13  # a larger one keeps the garbage collector busy
MAX_TAGS = 20_000_000
MAX_ELEMENT_BYTES = 2_000_000

Batch = tuple[Element, list[Element]]


def name_of(tag: str) -> str:
    return tag.rpartition("}")[2]


def children_of(archive: ZipFile, part: str, *parents: str) -> Iterator[Batch]:
    """Each element of these names, with its children. One that has many comes several times."""
    if sum(chunk.count(b"<") for chunk in _chunks(archive, part)) > MAX_TAGS:
        raise too_much_text()
    builder = TreeBuilder()
    top, parser, unfinished = builder.start("top", {}), XMLParser(target=builder), 0
    for chunk in _chunks(archive, part):
        if not len(top) and (unfinished or b"<!DOCTYPE" in chunk.replace(b"\0", b"")):
            raise ValueError("A workbook declares no entities.")
        parser.feed(chunk)
        batches: list[Batch] = []
        unfinished = 0 if _prune(top, parents, batches, is_open=True) else unfinished + len(chunk)
        if unfinished > MAX_ELEMENT_BYTES:
            raise too_much_text()
        yield from batches
    parser.close()
    _prune(top, parents, batches := [], is_open=False)
    yield from batches


def _chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    with archive.open(part) as content:
        yield from iter(partial(content.read, CHUNK_BYTES), b"")


def _prune(node: Element, parents: Collection[str], batches: list[Batch], *, is_open: bool) -> bool:
    """Take out what has been parsed to its end, and say if there was any. The last child may be open."""
    finished = node[:-1] if is_open else node[:]
    del node[: len(finished)]
    if name_of(node.tag) in parents:
        batches.append((node, finished))
        return bool(finished)
    for child in finished:
        _prune(child, parents, batches, is_open=False)
    return (len(node) > 0 and _prune(node[0], parents, batches, is_open=True)) or bool(finished)
