"""Receive a batch of files in chunks, and keep them until they are imported or abandoned."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.models import Batch, Upload
from annotations.services.importing.contents import unzipped
from annotations.services.importing.images import is_system_file
from annotations.sheets.zips import scratch_name
from oralsite.files.storage import delete_stored, names_under
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User
from oralsite.refusal import Refusal

CHUNK_BYTES = 2 * 2**20
MAX_FILE_BYTES = 20 * 10**9
MAX_FILES = 50_000
KEPT_FOR = timedelta(days=7)


@transaction.atomic
def open_batch(
    *,
    project: Project,
    kind: str,
    sizes: Mapping[str, int],
    actor: User,
    site: Site | None = None,
    modified: Mapping[str, int] | None = None,
) -> Batch:
    """Files of the same names, sizes and dates as the user's unfinished batch go on with that one."""
    sizes = {name: size for name, size in sizes.items() if not is_system_file(name)}
    if not 0 < len(sizes) <= MAX_FILES:
        raise Refusal(_("Choose between 1 and %(most)d files.") % {"most": MAX_FILES})
    for name, size in sizes.items():
        if size > MAX_FILE_BYTES:
            raise Refusal(
                _("%(file)s is larger than %(most)d GB.") % {"file": name, "most": MAX_FILE_BYTES // 10**9}
            )
    dates = modified or {}
    listing = json.dumps([(name, sizes[name], dates.get(name)) for name in sorted(sizes)])
    fingerprint = hashlib.sha256(listing.encode()).hexdigest() if dates else ""
    unfinished = project.batches.filter(created_by=actor, survey=None, fingerprint=fingerprint)
    batch = unfinished.exclude(fingerprint="").first() or Batch(
        project=project, created_by=actor, fingerprint=fingerprint
    )
    resumed = batch.pk is not None
    batch.kind, batch.site = kind, actor.memberships.get(project=project).site or site
    batch.save()
    if not resumed:
        Upload.objects.bulk_create(Upload(batch=batch, name=name, size=size) for name, size in sizes.items())
    _survey_when_complete(batch.pk)
    return batch


def receive_chunk(*, upload: Upload, offset: int, chunk: bytes) -> int:
    """Return how much of the file has arrived. A chunk sent twice, or out of turn, changes nothing."""
    if offset + len(chunk) > upload.size:
        raise Refusal(_("The file is larger than was announced."))
    if chunk and offset == upload.received:
        name = default_storage.save(f"uploads/{upload.batch_id}/{uuid4().hex}", ContentFile(chunk))
        in_turn = Upload.objects.filter(pk=upload.pk, received=offset)
        if not in_turn.update(received=offset + len(chunk), chunks=[*upload.chunks, name]):
            default_storage.delete(name)
        Batch.objects.filter(pk=upload.batch_id).update(active_at=timezone.now())
        upload.refresh_from_db()
    if upload.received == upload.size:
        _survey_when_complete(upload.batch_id)
    return upload.received


@contextmanager
def staged(batch: Batch) -> Iterator[dict[str, Path]]:
    """The batch's files on local disk, by name, with zips expanded. A project archive stays whole."""
    with TemporaryDirectory() as scratch:
        files = {upload.name: _assemble(upload, Path(scratch)) for upload in batch.uploads.order_by("name")}
        yield unzipped(files, Path(scratch))


def discard(batch: Batch, only: Iterable[str] | None = None) -> None:
    """Remove the batch's files, or `only` some of them. Its report stays."""
    names = None if only is None else set(only)
    going = [upload for upload in batch.uploads.all() if names is None or upload.name in names]
    for start in range(0, len(going), 500):
        Upload.objects.filter(pk__in=[upload.pk for upload in going[start : start + 500]]).delete()
    # All but the chunks that stay, so that its sheets go too, read or not.
    staying = {chunk for chunks in batch.uploads.values_list("chunks", flat=True) for chunk in chunks}
    delete_stored(names_under(f"uploads/{batch.pk}/") - staying)
    Batch.objects.filter(pk=batch.pk).update(fingerprint="", contents=None)


def stored_sheet(batch: Batch) -> str:
    """The storage name of the batch's sheet, once it is read."""
    return f"uploads/{batch.pk}/sheet.json"


def abandon(*, batch: Batch, actor: User | None) -> None:
    # An import of outlines names its batch only in its payload.
    if batch.is_busy or batch.project.jobs.filter(payload__batch=batch.pk, status__in=Job.ACTIVE).exists():
        raise Refusal(_("The files are being worked on. Cancel that first."))
    discard(batch)
    audit.record("upload.discarded", project=batch.project, actor=actor, target=batch)


def discard_abandoned() -> None:
    idle = Batch.objects.filter(active_at__lt=timezone.now() - KEPT_FOR, uploads__isnull=False).distinct()
    for batch in idle.exclude(Q(job__status__in=Job.ACTIVE) | Q(survey__status__in=Job.ACTIVE)):
        abandon(batch=batch, actor=None)


def _survey_when_complete(batch_id: int) -> None:
    if Upload.objects.filter(batch_id=batch_id, received__lt=F("size")).exists():
        return
    with transaction.atomic():
        batch = Batch.objects.select_for_update().get(pk=batch_id)
        if batch.survey_id is None:
            batch.survey = enqueue("survey", project=batch.project, actor=batch.created_by)
            batch.save(update_fields=["survey"])


def _assemble(upload: Upload, folder: Path) -> Path:
    if upload.received < upload.size:
        raise Refusal(_("%(file)s has not finished uploading.") % {"file": upload.name})
    path = folder / scratch_name(upload.pk, upload.name)
    with path.open("wb") as whole:
        for name in upload.chunks:
            with default_storage.open(name) as chunk:
                shutil.copyfileobj(chunk, whole)
    return path
