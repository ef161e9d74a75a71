"""Take a backup while the site runs."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django.utils.translation import gettext as _

from oralsite.backup import BACKUP_VERSION, MANIFEST, SECRET, file_member, table_member
from oralsite.backup.tables import backed_up_models, dump_rows
from oralsite.files.models import DERIVED, StoredFile
from oralsite.files.storage import digest
from oralsite.progress import Progress
from oralsite.refusal import Refusal

ATTEMPTS = 3
# A reader's snapshot, which keeps no writer waiting.
BEGIN = {"postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", "sqlite": "BEGIN DEFERRED"}


class FileChanged(Exception):
    """A file of the snapshot was deleted or replaced before it could be copied."""


def write_backup(path: Path, progress: Progress) -> tuple[Path, dict[str, Any]]:
    """Returns the file, which appears only when it is finished, and its manifest."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        for _attempt in range(ATTEMPTS):
            partial.touch(mode=0o600)
            try:
                with partial.open("wb") as target:
                    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                        manifest = _write_members(archive, progress)
                    target.flush()
                    os.fsync(target.fileno())
            except FileChanged:
                continue
            # One that lacks files must not replace one that may hold them.
            beside = manifest["damaged"] and path.exists()
            return partial.replace(path.with_stem(f"{path.stem}-incomplete") if beside else path), manifest
    finally:
        partial.unlink(missing_ok=True)
    raise Refusal(_("Files kept being deleted while they were copied. Try again when no import is running."))


def _write_members(archive: ZipFile, progress: Progress) -> dict[str, Any]:
    rows: dict[str, int] = {}
    progress(0, _("Copying the database"))
    with _snapshot():
        for model in backed_up_models(apps):
            with archive.open(
                table_member(label := model._meta.label_lower), "w", force_zip64=True
            ) as member:
                rows[label] = sum(1 for line in dump_rows(model) if member.write(line))
        # Newest first: uploads and exports are the files that go soonest.
        files = list(StoredFile.objects.exclude(DERIVED).order_by("-pk").values_list("name", "sha256"))
    damaged = []
    for done, (name, sha256) in enumerate(files):
        progress(done / len(files), _("Copying the files"))
        if _copy(archive, name) != sha256:
            if not StoredFile.objects.filter(name=name, sha256=sha256).exists():
                raise FileChanged
            damaged.append(name)
    if not os.environ.get("ORALSITE_SECRET_KEY"):
        archive.writestr(SECRET, settings.SECRET_KEY)
    manifest = {
        "version": BACKUP_VERSION,
        "oralsite": version("oralsite"),
        "made_at": timezone.now().isoformat(),
        "migrations": MigrationLoader(connection).graph.leaf_nodes(),
        "secret_key_sha256": digest([settings.SECRET_KEY.encode()])[0],
        "rows": rows,
        "files": len(files),
        "damaged": damaged,
    }
    archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _copy(archive: ZipFile, name: str) -> str:
    """The hash of what was copied, or nothing if the file is gone. Pictures do not compress."""
    try:
        with (
            default_storage.open(name) as content,
            archive.open(ZipInfo(file_member(name)), "w", force_zip64=True) as member,
        ):
            return digest(chunk for chunk in content.chunks() if member.write(chunk))[0]
    except FileNotFoundError:
        return ""
