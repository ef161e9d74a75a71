"""Bring image files into a project. The browser, the command line and the demo all come through here."""

import os
import shutil
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotations import storage
from annotations.imaging.sources import group_files
from annotations.models import Image, ImageFile
from annotations.models.images import IMAGE_FIELDS
from annotations.services.importing.copies import known_image
from annotations.services.importing.entry import Entry
from annotations.services.importing.plan import ImportPlan, Remark
from annotations.services.importing.rows import case_for, update_image
from annotations.services.importing.staging import Content, Decoded, Stage, stage_for
from annotations.services.records.duplicates import open_pairs
from annotations.services.records.finding_copies import find_pairs
from annotations.services.records.validation import usable_header
from annotations.services.records.writing import add_record
from oralsite.faults import is_disk_full
from oralsite.progress import Progress
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User
from oralsite.refusal import Refusal

SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
# libvips, OpenSlide and hashlib release the interpreter's lock, so threads fill the cores.
WORKERS = min(4, os.cpu_count() or 1)

Examined = tuple[Content, Decoded | None]


@dataclass
class ImportReport:
    added: int = 0
    known: int = 0
    duplicates: int = 0  # the project's unresolved pairs, as far as the importer may see them
    refused: list[Remark] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def is_system_file(name: str) -> bool:
    """What operating systems leave in folders, and nobody meant to import."""
    return any(part.startswith(".") or part.lower() in SYSTEM_FILES for part in PurePosixPath(name).parts)


def files_under(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise Refusal(_("%(folder)s is not a folder.") % {"folder": folder})
    files = {
        path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()
    }
    return {name: path for name, path in files.items() if not is_system_file(name)}


@dataclass
class Importer:
    """`site` confines the import: a row for any other site is refused, and its pictures are not looked at."""

    project: Project
    kind: str
    actor: User | None
    site: Site | None = None
    _planned: set[str] = field(default_factory=set)
    _fingerprints: dict[int, bytes] = field(default_factory=dict)

    def run(self, plan: ImportPlan, files: Mapping[str, Path], progress: Progress) -> ImportReport:
        report = ImportReport(refused=list(plan.refused))
        self._planned = {entry.file for entry in plan.entries}
        with stage_for(self.project) as stage, ThreadPoolExecutor(WORKERS) as pool:
            for index, (entry, folder, work) in enumerate(self._ahead(plan, files, stage, pool)):
                counts = {"number": index + 1, "total": len(plan.entries)}
                progress(index / len(plan.entries), _("File %(number)d of %(total)d") % counts)
                try:
                    added = self._import(entry, *work.result(), stage=stage, folder=folder)
                except Refusal as refusal:
                    if is_disk_full(refusal):
                        raise
                    report.refused.append(Remark(entry.file, str(refusal), entry.row))
                    stage.settle()
                else:
                    report.added += added
                    report.known += not added
                shutil.rmtree(folder, ignore_errors=True)
            progress(1, _("Looking for duplicates"))
            find_pairs(self.project, self._fingerprints)
        report.duplicates = open_pairs(self.project, self.actor).count()
        audit.record(
            "images.imported", project=self.project, actor=self.actor, target=self.project, added=report.added
        )
        return report

    def _ahead(
        self, plan: ImportPlan, files: Mapping[str, Path], stage: Stage, pool: ThreadPoolExecutor
    ) -> Iterator[tuple[Entry, Path, Future[Examined]]]:
        """Each entry in turn, while the next few are decoded. Only the calling thread uses the database."""
        images, held = group_files(files), set(self.project.images.values_list("sha256", flat=True))
        waiting: deque[tuple[Entry, Path, Future[Examined]]] = deque()
        for index, entry in enumerate(plan.entries):
            parts = {name: files[name] for name in images.get(entry.file, [entry.file])}
            folder = stage.folder / str(index)
            waiting.append((entry, folder, pool.submit(_examine, parts, held, folder)))
            if len(waiting) > WORKERS:
                yield waiting.popleft()
        yield from waiting

    def _import(
        self, entry: Entry, content: Content, decoded: Decoded | None, *, stage: Stage, folder: Path
    ) -> bool:
        copies = self.project.images.filter(sha256=content.sha256).select_related("case__patient__site")
        if self.site:
            copies = copies.filter(case__patient__site=self.site)
        if known := known_image(entry, list(copies), self._planned):
            update_image(known, entry, project=self.project, site=self.site, actor=self.actor)
            return False
        self._add(entry, content, decoded or Decoded.of(content, folder), stage)
        return True

    def _add(self, entry: Entry, content: Content, decoded: Decoded, stage: Stage) -> None:
        pyramid = ""
        if decoded.pyramid:
            pyramid = stage.store(storage.pyramid_name(self.project.pk, content.sha256), decoded.pyramid)
        originals = [
            ImageFile(
                name=name,
                sha256=content.hashes[name],
                size=path.stat().st_size,
                stored_as=stage.store(storage.original_name(self.project.pk, content.hashes[name]), path),
            )
            for name, path in content.files.items()
        ]
        values = {"kind": self.kind, "name": entry.file, "sha256": content.sha256, "pyramid": pyramid}
        values |= usable_header(asdict(decoded.facts)) | entry.among(IMAGE_FIELDS)
        with transaction.atomic():
            case = case_for(entry, project=self.project, site=self.site, actor=self.actor)
            image = Image(project=self.project, case=case)
            add_record(image, values, actor=self.actor)
            for original in originals:
                original.image = image
                original.save()
        stage.keep()
        self._fingerprints[image.pk] = decoded.fingerprint


def _examine(files: Mapping[str, Path], held: set[str], folder: Path) -> Examined:
    """Decoding is put off for a picture that the project holds, since it is seldom needed again."""
    content = Content.of(files)
    return content, None if content.sha256 in held else Decoded.of(content, folder)
