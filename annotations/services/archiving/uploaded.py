"""Import a project archive that was uploaded in the browser."""

from typing import Any

from django.db import connection, transaction
from django.utils.translation import gettext as _

from annotations.models import Batch
from annotations.services.archiving.permission import leads_whole_project
from annotations.services.archiving.reading import Archive, open_archive
from annotations.services.archiving.unpacking import import_archive, require_empty
from annotations.services.importing import uploads
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress
from oralsite.projects.models import User
from oralsite.refusal import Refusal

JOB_KIND = "import-archive"
# SQLite has one writer. Many more rows would shut out the job's own heartbeat until it counted as lost.
MAX_SQLITE_ROWS = 100_000


def require_importable(batch: Batch, actor: User) -> None:
    if not leads_whole_project(actor, batch.project):
        raise Refusal(_("Only a lead of the whole project can import an archive."))
    if batch.uploads.count() != 1:
        raise Refusal(_("Upload an archive on its own, without other files."))
    require_empty(batch.project)


@transaction.atomic
def start_archive_import(*, batch: Batch, actor: User) -> None:
    batch.refresh_from_db(from_queryset=Batch.objects.select_for_update())
    if batch.job is None:
        require_importable(batch, actor)
        batch.job = enqueue(JOB_KIND, project=batch.project, actor=actor)
        batch.save()


def run_archive_import(job: Job, progress: Progress) -> dict[str, Any]:
    batch, project = job.batch, job.project
    imported = project.audit_entries.filter(action="archive.imported", at__gte=job.created_at)
    try:
        # An attempt that was killed just after its last step has done the work.
        if job.attempt == 1 or not imported.exists():
            with uploads.staged(batch) as files, open_archive(next(iter(files.values()))) as archive:
                _require_brief(archive)
                import_archive(project=project, archive=archive, actor=job.created_by, progress=progress)
    finally:
        uploads.discard(batch)
    return imported.latest("pk").detail


def _require_brief(archive: Archive) -> None:
    if connection.vendor == "sqlite" and sum(archive.manifest.rows.values()) > MAX_SQLITE_ROWS:
        raise Refusal(
            _(
                "The archive has more than %(most)d records, too many to import while the server runs. "
                "Ask whoever runs it to stop it and use “oralsite import-archive”."
            )
            % {"most": MAX_SQLITE_ROWS}
        )
