"""Open an archive that anyone may have written. Nothing is extracted under a name that it gives."""

import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError
from django.utils.translation import gettext as _

from annotations.services.archiving.manifest import ARCHIVE_VERSION, TOTALS, Manifest, table_member
from oralsite.archiving import MANIFEST, Row, is_archive, tables, upgraded
from oralsite.progress import Progress
from oralsite.projects.scales import Scale
from oralsite.refusal import Refusal

MAX_EXPANSION = 100
# A small project's tables may well shrink by more than that.
ALWAYS_ALLOWED_BYTES = 256 * 2**20
MAX_MANIFEST_BYTES = 128 * 2**20
MAX_ROW_BYTES = 32 * 2**20
MEMBER_NAME = re.compile(r"tables/\w+\.\w+\.jsonl|files/\d+", re.ASCII)
MALFORMED = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
    *(ValidationError, DataError, IntegrityError),
)


@contextmanager
def damage_refused(part: str) -> Iterator[None]:
    try:
        yield
    except MALFORMED as error:
        raise damaged(part) from error


def damaged(part: str) -> Refusal:
    return Refusal(_("The archive is damaged or was altered, in %(part)s. Export it again.") % {"part": part})


def damaged_list() -> Refusal:
    return Refusal(_("The archive is damaged or was altered, in its list of files. Export it again."))


class Archive:
    def __init__(self, zipped: zipfile.ZipFile, size: int) -> None:
        self.zip = zipped
        self.expanded_bytes = sum(entry.file_size for entry in zipped.infolist())
        if self.expanded_bytes > max(MAX_EXPANSION * size, ALWAYS_ALLOWED_BYTES):
            raise Refusal(
                _("The archive expands to more than %(most)d times its size.") % {"most": MAX_EXPANSION}
            )
        methods = {entry.compress_type for entry in zipped.infolist()}
        # Python bounds what one read inflates only for these two methods.
        if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise Refusal(_("The archive is damaged or was altered, in its compression. Export it again."))
        if zipped.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
            raise damaged(MANIFEST)
        with zipped.open(MANIFEST) as content:
            self.manifest = Manifest.from_bytes(content.read(MAX_MANIFEST_BYTES))
        self.scale = Scale.parse(*(",".join(self.manifest.settings[name]) for name in ("scale", "positive")))
        listed = self.manifest.members
        if sorted(zipped.namelist()) != sorted([MANIFEST, *listed]) or not all(
            map(MEMBER_NAME.fullmatch, listed)
        ):
            raise damaged_list()
        if unknown := set(self.manifest.rows) - {table.label for table in tables()}:
            raise Refusal(
                _("The archive holds records that this oralsite does not know (%(names)s). Update oralsite.")
                % {"names": ", ".join(sorted(unknown))}
            )
        self.rows = upgraded(partial(self._stored_rows, self.manifest.rows), self.manifest.version)
        if self.manifest.version < ARCHIVE_VERSION:
            counts = {label: sum(1 for _row in self.rows(label)) for label in TOTALS.values()}
            self.manifest = replace(self.manifest, rows=self.manifest.rows | counts)

    def verify(self, progress: Progress) -> None:
        done = 0
        for name, expected in self.manifest.members.items():
            progress(done / self.expanded_bytes, _("Checking the archive"))
            with damage_refused(name), self.zip.open(name) as content:
                if hashlib.file_digest(content, "sha256").hexdigest() != expected:  # type: ignore[call-overload]
                    raise damaged(name)
            done += self.zip.getinfo(name).file_size

    def _stored_rows(self, counts: dict[str, int], label: str) -> Iterator[Row]:
        count = 0
        if label in counts:
            with self.zip.open(table_member(label)) as content:
                for line in iter(partial(content.readline, MAX_ROW_BYTES), b""):
                    count += 1
                    yield json.loads(line, parse_constant=_not_a_number)
        if count != counts.get(label, 0):
            raise damaged(table_member(label))


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    if not is_archive(path):
        raise Refusal(_("The file is not a project archive of oralsite, or it is incomplete."))
    with zipfile.ZipFile(path) as zipped:
        with damage_refused(MANIFEST):
            archive = Archive(zipped, path.stat().st_size)
        yield archive


def _not_a_number(constant: str) -> NoReturn:
    raise ValueError(constant)
