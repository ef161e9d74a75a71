import io
import zipfile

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
