import io
import struct
import unicodedata
import zipfile
import zlib

import pytest

from annotations.sheets import zips
from oralsite.refusal import Refusal


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def encrypted():
    content = bytearray(zipped({"a.png": "x"}))
    content[content.index(b"PK\x01\x02") + 8] |= zips.ENCRYPTED
    return content


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"../a.png": "x"}), "leads out"),
        (zipped({"..\\a.png": "x"}), "leads out"),
        (zipped({"inner.zip": "x"}), "another zip"),
        (zipped({"a.bmp": bytes(10**6)}), "expands"),
        (zipped({"a.png": "x"})[:-30], "damaged"),
        (encrypted(), "password"),
    ],
    ids=range(6),
)
def test_a_bad_zip_is_refused_before_anything_is_unpacked(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(zips, "SMALL_BYTES", 1000)
    (tmp_path / "a.zip").write_bytes(content)
    (tmp_path / "out").mkdir()
    with pytest.raises(Refusal, match=cause):
        zips.expand(tmp_path / "a.zip", "a.zip", tmp_path / "out")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.zip"]


def names_in(tmp_path, written, system, extra=b""):
    """Of a zip whose one name is these bytes, with no word on their encoding."""
    member = zipfile.ZipInfo("x" * len(written))
    member.create_system, member.extra = system, extra
    (tmp_path / "a.zip").write_bytes(zipped({member: "1"}).replace(member.filename.encode(), written))
    return list(zips.expand(tmp_path / "a.zip", "a.zip", tmp_path))


def unicode_path(name, written):
    return struct.pack("<HHBI", 0x7075, 5 + len(name.encode()), 1, zlib.crc32(written)) + name.encode()


NAME = "LESÕES/língua_ñ_ã.jpg"


@pytest.mark.parametrize(
    ("written", "system", "extra"),
    [
        (unicodedata.normalize("NFD", NAME).encode(), 3, b""),
        (NAME.encode(), 3, b""),
        (NAME.encode(), 0, b""),
        (unicodedata.normalize("NFD", NAME).encode(), 11, b""),
        (NAME.encode("cp850"), 0, b""),
        (NAME.encode("cp860"), 0, unicode_path(NAME, NAME.encode("cp860"))),
        (NAME.encode("latin-1"), 3, b"UT\1\0\0" + unicode_path(NAME, NAME.encode("latin-1"))),
        (NAME.encode(), 3, unicode_path("before it was renamed.jpg", b"other")),
    ],
    ids=["macOS", "Linux", "Java", "NTFS", "Windows", "WinRAR", "Info-ZIP", "stale field"],
)
def test_accented_names_are_read_as_each_system_writes_them(written, system, extra, tmp_path):
    assert names_in(tmp_path, written, system, extra) == [NAME]


def test_names_in_an_unknown_encoding_are_not_garbled(tmp_path):
    with pytest.raises(Refusal, match="unknown encoding"):
        names_in(tmp_path, NAME.encode("latin-1"), 3)
