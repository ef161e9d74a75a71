"""Write a project's rows and files into one zip."""

import hashlib
import json
import zipfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from django.core.files.storage import default_storage
from django.db.models import SET_NULL, BinaryField, Field, Model
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.services.archiving.manifest import CHUNK_BYTES, SETTINGS, Manifest, table_member
from oralsite.archiving import MANIFEST, Table, tables
from oralsite.batches import rows_at_a_time
from oralsite.progress import Progress
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal


def write_archive(project: Project, target: IO[bytes], *, originals: bool, progress: Progress) -> Manifest:
    with zipfile.ZipFile(target, "w") as archive:
        return Packer(project, archive, progress).pack(originals)


class Packer:
    def __init__(self, project: Project, archive: zipfile.ZipFile, progress: Progress) -> None:
        self.project, self.archive, self.progress = project, archive, progress
        self.packed: dict[type[Model], set[str]] = defaultdict(set)
        self.people: set[int] = set()
        self.members: dict[str, str] = {}
        self.member_of: dict[str, str] = {}

    def pack(self, originals: bool) -> Manifest:
        chosen = [table for table in tables() if originals or not table.originals]
        for index, table in enumerate(chosen):
            # A zip takes one member at a time, and the rows' files go in as the rows are read.
            with TemporaryFile() as lines:
                rows = table.rows(self.project).filter(table.only)
                total = rows.count()
                for number, row in enumerate(rows.iterator(rows_at_a_time(table.model))):
                    self.progress((index + number / max(total, number + 1)) / len(chosen), _("Packing"))
                    if self._parents_packed(table, row):
                        lines.write(json.dumps(self._values(table, row), default=str).encode() + b"\n")
                        self.packed[table.model].add(str(row.pk))
                lines.seek(0)
                self._add(table_member(table.label), lines, zipfile.ZIP_DEFLATED)
        manifest = Manifest(
            project=self.project.name,
            settings={name: getattr(self.project, name) for name in SETTINGS},
            created_at=timezone.now().isoformat(),
            originals=originals,
            people=[
                {"id": user.pk, "name": str(user), "simulated": user.simulated}
                for user in User.objects.order_by("pk")
                if user.pk in self.people
            ],
            rows={table.label: len(self.packed[table.model]) for table in chosen},
            members=self.members,
        )
        self.archive.writestr(MANIFEST, manifest.as_bytes(), zipfile.ZIP_DEFLATED)
        return manifest

    def _parents_packed(self, table: Table, row: Model) -> bool:
        """False too for a row whose parent was added after its own table was read."""
        return not any(
            self._dangles(field, field.value_from_object(row))
            for field in table.fields
            if field.remote_field and field.remote_field.on_delete is not SET_NULL
        )

    def _dangles(self, field: Field, value: Any) -> bool:
        target = field.related_model
        return (
            value is not None
            and target is not None
            and target is not User
            and (str(value) not in self.packed[target])
        )

    def _values(self, table: Table, row: Model) -> dict[str, Any]:
        values = {"id": row.pk}
        for field in table.fields:
            value = field.value_from_object(row)
            if isinstance(field, BinaryField) and value is not None:
                value = field.value_to_string(row)
            elif field.related_model is User:
                self.people.add(value)
            elif self._dangles(field, value):
                value = None
            values[field.name] = value
        return values | self._files(table, row) if table.files else values

    def _files(self, table: Table, row: Model) -> dict[str, str]:
        members = {}
        with TemporaryDirectory() as scratch:
            cleaned = table.clean(row, Path(scratch)) if table.clean else {}
            for name in table.files:
                if name in cleaned:
                    with cleaned[name].open("rb") as content:
                        members[name] = self._add_file(content)
                elif stored := getattr(row, name):
                    members[name] = self._add_stored(stored, row)
        return members

    def _add_stored(self, stored: str, row: Model) -> str:
        if stored not in self.member_of:
            if not default_storage.exists(stored):
                raise Refusal(_("A file of “%(row)s” is missing from the data folder.") % {"row": row})
            with default_storage.open(stored) as content:
                self.member_of[stored] = self._add_file(content)
        return self.member_of[stored]

    def _add_file(self, content: IO[bytes]) -> str:
        return self._add(f"files/{len(self.members)}", content, zipfile.ZIP_STORED)

    def _add(self, name: str, content: IO[bytes], compression: int) -> str:
        entry, digest = zipfile.ZipInfo(name), hashlib.sha256()
        entry.compress_type = compression
        with self.archive.open(entry, "w", force_zip64=True) as member:
            for chunk in iter(partial(content.read, CHUNK_BYTES), b""):
                digest.update(chunk)
                member.write(chunk)
        self.members[name] = digest.hexdigest()
        return name
