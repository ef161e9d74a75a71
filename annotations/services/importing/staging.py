"""The work folder of an import, which lets the next import clear up after one that was killed."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from annotations import storage
from annotations.imaging.facts import PictureFacts
from annotations.imaging.fingerprint import fingerprint
from annotations.imaging.sources import prepare
from oralsite.locks import exclusive
from oralsite.projects.models import Project
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class Content:
    """One image's files, by name, and the hash of each."""

    files: Mapping[str, Path]
    hashes: Mapping[str, str]

    @classmethod
    def of(cls, files: Mapping[str, Path]) -> "Content":
        return cls(files, {name: _sha256(path) for name, path in files.items()})

    @property
    def sha256(self) -> str:
        hashes = sorted(self.hashes.values())
        return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()


@dataclass(frozen=True)
class Decoded:
    facts: PictureFacts
    pyramid: Path | None
    fingerprint: bytes

    @classmethod
    def of(cls, content: Content, folder: Path) -> "Decoded":
        prepared = prepare(content.files, folder)
        return cls(prepared.facts, prepared.pyramid, fingerprint(prepared.picture))


@dataclass(frozen=True)
class Stage:
    folder: Path

    @property
    def _journal(self) -> Path:
        return self.folder / "journal"

    def store(self, name: str, path: Path) -> str:
        """The name is noted first, so that no file is ever stored without a row or a note."""
        with self._journal.open("a") as journal:
            print(name, file=journal)
        return storage.store(name, path)

    def keep(self) -> None:
        """The noted files have their rows."""
        self._journal.unlink()

    def settle(self) -> None:
        """Delete the noted files that got no row."""
        if self._journal.exists():
            storage.delete_unused(self._journal.read_text().split())
            self._journal.unlink()

    def clear(self) -> None:
        # Settling writes to the database, which needs the room if these files have filled the disk.
        for path in list(self.folder.rglob("*")):
            if path.is_file() and path != self._journal:
                path.unlink()
        self.settle()
        shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def stage_for(project: Project) -> Iterator[Stage]:
    """Imports into one project take turns."""
    stage = Stage(settings.CACHE_DIR / "importing" / str(project.pk))
    with exclusive(f"import-{project.pk}"):
        stage.clear()
        stage.folder.mkdir(parents=True)
        try:
            yield stage
        finally:
            stage.clear()


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise Refusal(_("It cannot be read: %(cause)s.") % {"cause": error.strerror}) from error
