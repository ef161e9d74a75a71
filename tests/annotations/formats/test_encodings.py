"""Outline files as Windows tools and editors save them."""

import gzip

import pytest

from annotations.formats.documents import HEAD_BYTES, syntax_of
from annotations.formats.registry import read_outlines

TEXTS = {
    "json": '{"shapes": [{"label": "Lesão", "points": [[0, 0], [10, 0], [10, 10], [0, 10]]}]}',
    "xml": '<?xml version="1.0" encoding="utf-8"?>\r\n<annotations><image name="a.png">'
    '<box label="Lesão" xtl="0" ytl="0" xbr="10" ybr="10"/></image></annotations>',
    "table": "filename,region_shape_attributes,region_attributes\r\n"
    'a.png,"{""name"":""rect"",""x"":0,""y"":0,""width"":10,""height"":10}","{""label"":""Lesão""}"\r\n',
}
UNICODE = ("utf-8", "utf-16-le", "utf-16-be")
SAVED_AS = [
    *((encoding, mark) for encoding in UNICODE for mark in ("", "\ufeff")),
    ("utf-32", ""),
    ("cp1252", ""),
]


@pytest.mark.parametrize("syntax", TEXTS)
@pytest.mark.parametrize(("encoding", "mark"), SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, syntax, encoding, mark):
    content = f"{mark}\r\n{TEXTS[syntax]}".encode(encoding)
    for stored in (content, gzip.compress(content)):
        (path := tmp_path / "file").write_bytes(stored)
        assert syntax_of(path) == syntax
        assert [(one.source_class, one.outline.area) for one in read_outlines(path).shapes] == [
            ("Lesão", 100)
        ]


@pytest.mark.parametrize("name", ["Laë Fésô-Liçgémö", "ãéíõçãéíõç", "Úlcera nº 1"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_class_keeps_its_accents_among_many_numbers(tmp_path, name, encoding):
    text = TEXTS["json"].replace("Lesão", name).replace("[0, 0]", ", ".join(["[0.0, 0.0]"] * 500))
    (path := tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_outlines(path).shapes[0].source_class == name


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("shift", ["", " "])
def test_a_character_across_the_end_of_the_head_does_not_hide_the_file(tmp_path, encoding, shift):
    text = f'\ufeff{shift}{{"note": "{"🦷" * HEAD_BYTES}", {TEXTS["json"][1:]}'
    (path := tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_outlines(path).area == 100


@pytest.mark.parametrize(
    "head", [b"\xff\xd8\xff\xe0\0\x10JFIF", b"II*\0\x08\0", b"\0\0\0\x18ftypheic", bytes(132)]
)
def test_a_picture_is_no_document(tmp_path, head):
    (path := tmp_path / "file").write_bytes(head + b'<a>{"a": 1}')
    assert syntax_of(path) is None
