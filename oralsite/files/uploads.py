from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File


@contextmanager
def on_disk(upload: "File[bytes]") -> Iterator[Path]:
    """A copy for readers that take a path. Of the upload's name, it keeps only the ending."""
    with TemporaryDirectory() as folder:
        path = Path(folder, f"upload{Path(str(upload.name)).suffix[:10]}")
        with path.open("wb") as copied:
            copied.writelines(upload.chunks())
        yield path
