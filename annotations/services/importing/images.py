"""Bring a plan's new pictures into a project, each with the records that waited for it."""

import os
import shutil
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath

from django.utils.translation import gettext as _

from annotations import storage
from annotations.imaging.sources import group_files
from annotations.models import ImageFile
from annotations.services.importing.planning.drafts import Draft
from annotations.services.importing.planning.plan import ImportPlan
from annotations.services.importing.planning.rows import Remark
from annotations.services.importing.saving import Saver
from annotations.services.importing.staging import Content, Decoded, Stage
from annotations.services.records.finding_copies import find_pairs
from annotations.services.records.validation import usable_header
from annotations.services.records.writing import Edit, add_records
from oralsite.faults import is_disk_full
from oralsite.progress import Progress
from oralsite.refusal import Refusal

SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
# libvips, OpenSlide and hashlib release the interpreter's lock, so threads fill the cores.
WORKERS = min(4, os.cpu_count() or 1)

Examined = tuple[Content, Decoded]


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
    saver: Saver
    stage: Stage
    kind: str
    _fingerprints: dict[int, bytes] = field(default_factory=dict)

    def run(self, plan: ImportPlan, files: Mapping[str, Path], progress: Progress) -> list[Remark]:
        """Return the files that were refused."""
        refused, total = [], len(plan.new_images)
        with ThreadPoolExecutor(WORKERS) as pool:
            for index, (draft, folder, work) in enumerate(self._ahead(plan, files, pool)):
                progress(
                    index / total, _("File %(number)d of %(total)d") % {"number": index + 1, "total": total}
                )
                try:
                    self._add(draft, *work.result())
                except Refusal as refusal:
                    if is_disk_full(refusal):
                        raise
                    refused.append(Remark(draft.name, str(refusal), plan.named[draft]))
                    self.stage.settle()
                shutil.rmtree(folder, ignore_errors=True)
        progress(1, _("Looking for duplicates"))
        find_pairs(self.saver.project, self._fingerprints)
        return refused

    def _ahead(
        self, plan: ImportPlan, files: Mapping[str, Path], pool: ThreadPoolExecutor
    ) -> Iterator[tuple[Draft, Path, Future[Examined]]]:
        """Each image in turn, while the next few are decoded. Only the calling thread uses the database."""
        images = group_files(files)
        waiting: deque[tuple[Draft, Path, Future[Examined]]] = deque()
        for index, draft in enumerate(plan.new_images):
            parts = {name: files[name] for name in images.get(draft.name, [draft.name])}
            folder = self.stage.folder / str(index)
            waiting.append((draft, folder, pool.submit(_examine, parts, folder)))
            if len(waiting) > WORKERS:
                yield waiting.popleft()
        yield from waiting

    def _add(self, draft: Draft, content: Content, decoded: Decoded) -> None:
        project, stage, pyramid = self.saver.project, self.stage, ""
        if decoded.pyramid:
            pyramid = stage.store(storage.pyramid_name(project.pk, content.sha256), decoded.pyramid)
        originals = [
            ImageFile(
                name=name,
                sha256=content.hashes[name],
                size=path.stat().st_size,
                stored_as=stage.store(storage.original_name(project.pk, content.hashes[name]), path),
            )
            for name, path in content.files.items()
        ]
        values = {"kind": self.kind, "name": draft.name, "sha256": content.sha256, "pyramid": pyramid}
        values |= usable_header(asdict(decoded.facts)) | draft.values
        with self.saver.parents_of(draft):
            image = self.saver.new_record(draft)
            add_records([Edit(image, values)], self.saver.by)
            for original in originals:
                original.image = image
                original.save()
        stage.keep()
        self._fingerprints[image.pk] = decoded.fingerprint


def _examine(files: Mapping[str, Path], folder: Path) -> Examined:
    content = Content.of(files)
    return content, Decoded.of(content, folder)
