"""Take a batch that has arrived through its survey, its preview and its import."""

import shutil
from collections.abc import Iterable, Mapping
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

from annotations.models import Batch, Import
from annotations.services.importing import uploads
from annotations.services.importing.contents import Contents, sort_files
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.planning.plan import Delivery, ImportPlan, plan_import
from annotations.services.importing.run import carry_out, delivery_of, new_import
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
            contents = sort_files(files, progress)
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
            batch.job, batch.contents = None, None  # the import has discarded what the survey found
        batch.sheet_name, batch.accepted, batch.active_at = name, [], timezone.now()
        batch.survey = enqueue("survey", project=batch.project, actor=actor, sheet=stored, encoding=encoding)
        batch.save()


@transaction.atomic
def try_again(*, batch: Batch, actor: User) -> None:
    """After a job that failed, was cancelled or held something back, return to the preview."""
    batch.refresh_from_db(from_queryset=Batch.objects.select_for_update())
    require_idle(batch)
    payload = batch.survey.payload if batch.survey and batch.survey.status in Job.UNSUCCESSFUL else {}
    batch.job, batch.contents, batch.accepted, batch.active_at = None, None, [], timezone.now()
    batch.survey = enqueue("survey", project=batch.project, actor=actor, **payload)
    batch.save()


def contents_of(batch: Batch) -> Contents:
    return Contents(**batch.contents) if batch.contents else Contents([], [], [], [])


def mapping_of(batch: Batch) -> SheetMapping | None:
    sheet = sheet_of(batch)
    return SheetMapping(batch.project, sheet, batch.columns, batch.values, batch.site) if sheet else None


def choose(*, batch: Batch, columns: Mapping[str, str], values: Mapping[str, Mapping[str, str]]) -> None:
    """Keep the user's mapping, which then holds for a corrected sheet too."""
    if sheet := sheet_of(batch):
        SheetMapping(batch.project, sheet, columns, values)
    Batch.objects.filter(pk=batch.pk, job=None).update(
        columns=columns, values=values, active_at=timezone.now()
    )
    batch.refresh_from_db()


def accept(*, batch: Batch, keys: Iterable[str]) -> None:
    """Keep which doubtful changes are to go through: by their keys, by their reasons, or all."""
    Batch.objects.filter(pk=batch.pk, job=None).update(accepted=sorted(set(keys)), active_at=timezone.now())
    batch.refresh_from_db()


def plan_of(batch: Batch, mapping: SheetMapping | None) -> ImportPlan:
    return plan_import(_delivery(batch, mapping))


def start_import(*, batch: Batch, plan: ImportPlan, actor: User, shown: str | None = None) -> None:
    """`shown` is the fingerprint of the preview that was agreed to. The job makes no other change."""
    if shown not in (None, plan.fingerprint):
        raise Refusal(
            _("The changes are no longer those that you saw, so nothing was written. Check them again.")
        )
    if not plan.rows and not plan.doubts.held:
        raise Refusal(_("Nothing can be imported until the refused rows are corrected."))
    with transaction.atomic():
        batch.refresh_from_db(from_queryset=Batch.objects.select_for_update())
        if batch.job is None:
            require_idle(batch)
            batch.job = enqueue("import", project=batch.project, actor=actor)
        elif batch.job.status in Job.UNSUCCESSFUL:
            resume(batch.job)
        else:
            return
        batch.shown = plan.keys
        batch.save(update_fields=["job", "shown"])


def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    batch, contents = job.batch, contents_of(job.batch)
    # A job that is run again goes on with the same import.
    source = Import.objects.filter(job=job).first() or new_import(batch.project, job.created_by, batch.site)
    source.batch, source.job = batch, job
    delivery = _delivery(batch, mapping_of(batch))
    with uploads.staged(batch) as files:
        outcome = carry_out(
            delivery, files, kind=batch.kind, source=source, progress=progress, shown=batch.shown
        )
    Batch.objects.filter(pk=batch.pk).update(shown=[])
    # With refused or held rows the files stay, for a corrected sheet or a second look.
    if not outcome.correctable and not outcome.report["held_back"]:
        staying = set(contents.outlines)
        names = batch.uploads.values_list("name", flat=True)
        uploads.discard(
            batch, [name for name in names if name not in staying and not (staying and is_zip(name))]
        )
    return {**outcome.report, "outlines": contents.outlines, "correctable": outcome.correctable}


def _delivery(batch: Batch, mapping: SheetMapping | None) -> Delivery:
    if batch.contents is None:
        raise Refusal(_("The files must be looked through again. Choose “Try again”."))
    return delivery_of(batch.project, contents_of(batch), mapping, site=batch.site, accepted=batch.accepted)


def require_idle(batch: Batch) -> None:
    if batch.survey is None or batch.is_busy:
        raise Refusal(_("The files are still arriving, or being worked on. Wait for that to end."))
    if not batch.uploads.exists():
        raise Refusal(_("The files are no longer kept. Upload them again."))
