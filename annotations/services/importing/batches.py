"""Take a batch that has arrived through its survey, its preview and its import."""

import shutil
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.models import Batch
from annotations.services.importing import uploads
from annotations.services.importing.contents import Contents, sort_files
from annotations.services.importing.images import Importer
from annotations.services.importing.known_records import KnownRecords
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.plan import plan_import
from annotations.services.importing.run import carry_out
from annotations.services.importing.stored_sheets import keep_sheet, original_sheet, sheet_of
from annotations.sheets.reader import MAX_BYTES, is_sheet
from annotations.sheets.zips import is_zip, scratch_name
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue, resume
from oralsite.progress import Progress
from oralsite.projects.models import User
from oralsite.refusal import Refusal


def run_survey(job: Job, progress: Progress) -> None:
    """Find out what the batch holds, and read its sheet, so that the preview opens no upload."""
    batch = job.surveyed_batch
    uploads.discard_abandoned()
    if batch.contents is None:
        with uploads.staged(batch) as files:
            contents = sort_files(batch.project, files, progress)
            if contents.archives and len(files) > 1:
                raise Refusal(
                    _("%(file)s is a project archive. Upload it alone.") % {"file": contents.archives[0]}
                )
            if not files:
                raise Refusal(_("The upload holds no files."))
            batch.contents = asdict(contents)
            # A sheet that is named already has been read, or has replaced those among the files.
            sheets = [] if batch.sheet_name else contents.sheets
            if len(sheets) == 1:
                keep_sheet(batch, sheets[0], files[sheets[0]])
            elif sheets:
                batch.sheet_problem = _("Several sheets came (%(files)s). Choose the one to use.") % {
                    "files": ", ".join(sheets[:5])
                }
    if stored := job.payload.get("sheet"):
        with TemporaryDirectory() as scratch, default_storage.open(stored) as source:
            path = Path(scratch, Path(stored).name)
            with path.open("wb") as target:
                shutil.copyfileobj(source, target)
            keep_sheet(batch, batch.sheet_name, path, job.payload.get("encoding", ""))
    batch.save(update_fields=["contents", "sheet_name", "sheet_problem"])
    if stored:
        default_storage.delete(stored)


def replace_sheet(
    *, batch: Batch, actor: User, sheet: "File[bytes] | None" = None, encoding: str = ""
) -> None:
    """Use another sheet with the files that are here, or read the same one in another encoding.

    After an import, this opens the batch again.
    """
    if sheet is None and encoding:
        sheet = original_sheet(batch)
    if sheet is None or not is_sheet(name := str(sheet.name)):
        raise Refusal(_("Choose a CSV, TSV or xlsx file."))
    if sheet.size > MAX_BYTES:
        raise Refusal(_("The sheet is larger than %(most)d MB. Split it.") % {"most": MAX_BYTES // 10**6})
    require_idle(batch)
    stored = default_storage.save(f"uploads/{batch.pk}/{scratch_name(uuid4().int, name)}", sheet)
    with transaction.atomic():
        batch.refresh_from_db(from_queryset=Batch.objects.select_for_update())
        require_idle(batch)
        if batch.job:
            batch.job, batch.contents = None, None  # which pictures the project holds has changed
        batch.sheet_name, batch.active_at = name, timezone.now()
        batch.survey = enqueue("survey", project=batch.project, actor=actor, sheet=stored, encoding=encoding)
        batch.save()


@transaction.atomic
def try_again(*, batch: Batch, actor: User) -> None:
    """After a failed or cancelled job, look at the files again and return to the preview."""
    batch.refresh_from_db(from_queryset=Batch.objects.select_for_update())
    require_idle(batch)
    payload = batch.survey.payload if batch.survey and batch.survey.status in Job.UNSUCCESSFUL else {}
    batch.job, batch.contents, batch.active_at = None, None, timezone.now()
    batch.survey = enqueue("survey", project=batch.project, actor=actor, **payload)
    batch.save()


def contents_of(batch: Batch) -> Contents:
    return Contents(**batch.contents) if batch.contents else Contents({}, [], [], [])


def mapping_of(batch: Batch) -> SheetMapping | None:
    sheet = sheet_of(batch)
    return SheetMapping(batch.project, sheet, batch.columns, batch.values) if sheet else None


def choose(*, batch: Batch, columns: Mapping[str, str], values: Mapping[str, Mapping[str, str]]) -> None:
    """Keep the user's mapping, which then holds for a corrected sheet too."""
    if sheet := sheet_of(batch):
        SheetMapping(batch.project, sheet, columns, values)
    Batch.objects.filter(pk=batch.pk, job=None).update(
        columns=columns, values=values, active_at=timezone.now()
    )
    batch.refresh_from_db()


def start_import(*, batch: Batch, actor: User) -> None:
    if mapping := mapping_of(batch):
        mapping.require_answers()
    plan = plan_import(KnownRecords(batch.project, batch.site), contents_of(batch).images, mapping)
    if not plan.entries and not plan.records:
        raise Refusal(_("Nothing can be imported until the refused rows are corrected."))
    with transaction.atomic():
        batch.refresh_from_db(from_queryset=Batch.objects.select_for_update())
        if batch.job is None:
            require_idle(batch)
            batch.job = enqueue("import", project=batch.project, actor=actor)
            batch.save(update_fields=["job"])
        elif batch.job.status in Job.UNSUCCESSFUL:
            resume(batch.job)


def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    batch, contents = job.batch, contents_of(job.batch)
    plan = plan_import(KnownRecords(batch.project, batch.site), contents.images, mapping_of(batch))
    with uploads.staged(batch) as files:
        report = carry_out(
            plan, files, Importer(batch.project, batch.kind, job.created_by, batch.site), progress
        )
    # With refused rows the files stay, for a corrected sheet.
    if not plan.refused:
        staying = set(contents.outlines)
        names = batch.uploads.values_list("name", flat=True)
        uploads.discard(
            batch, [name for name in names if name not in staying and not (staying and is_zip(name))]
        )
    return {**report, "outlines": contents.outlines, "correctable": bool(plan.refused)}


def require_idle(batch: Batch) -> None:
    if batch.survey is None or batch.is_busy:
        raise Refusal(_("The files are still arriving, or being worked on. Wait for that to end."))
    if not batch.uploads.exists():
        raise Refusal(_("The files are no longer kept. Upload them again."))
