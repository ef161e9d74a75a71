import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, default_storage
from django.db import connection

from oralsite.faults import require_room
from oralsite.files.models import StoredFile


def digest(chunks: Iterable[bytes]) -> tuple[str, int]:
    """SHA-256 and size."""
    sha256, size = hashlib.sha256(), 0
    for chunk in chunks:
        sha256.update(chunk)
        size += len(chunk)
    return sha256.hexdigest(), size


class RecordedStorage(Storage):
    """A file enters the ledger once it is whole, and leaves it before it is deleted."""

    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        content = content if isinstance(content, File) else File(content)
        sha256, size = digest(content.chunks())
        content.seek(0)
        free = self.get_available_name(name or "", max_length)
        try:
            stored = super().save(free, content, max_length)
        except OSError:
            # What a full disk left of it would keep the disk full.
            with suppress(OSError):
                super().delete(free)
            raise
        entry = StoredFile(name=stored, sha256=sha256, size=size)
        StoredFile.objects.bulk_create(
            [entry], update_conflicts=True, unique_fields=["name"], update_fields=["sha256", "size"]
        )
        return stored

    def delete(self, name: str) -> None:
        StoredFile.objects.filter(name=name).delete()
        super().delete(name)


class Folder(RecordedStorage, FileSystemStorage):
    def _save(self, name: str, content: File) -> str:
        Path(self.location).mkdir(parents=True, exist_ok=True)
        require_room(Path(self.location), content.size)
        return super()._save(name, content)  # type: ignore[misc]


def is_whole(name: str, size: int) -> bool:
    return StoredFile.objects.filter(name=name, size=size).exists()


def names_under(folder: str) -> set[str]:
    """`folder` ends with a slash. As a range, since SQLite would read the whole ledger for a LIKE."""
    files = StoredFile.objects.filter(name__startswith=folder)
    if connection.vendor == "sqlite":
        files = files.filter(name__range=(folder, folder[:-1] + "0"))
    return set(files.values_list("name", flat=True))


def delete_stored(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)
