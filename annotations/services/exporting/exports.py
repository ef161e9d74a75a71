"""Queue an export, build it in a job, hand it out and delete it."""

from collections.abc import Callable, Collection
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Export, Part, Patient
from annotations.models.exports import FEATURE_PARTS
from annotations.services.archiving.packing import write_archive
from annotations.services.archiving.permission import leads_whole_project
from annotations.services.exporting.bundle import write_bundle
from annotations.services.records.sightings import record_sightings
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress, part_of
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User
from oralsite.projects.roles import MANAGE
from oralsite.refusal import Refusal

ARCHIVE_PARTS = frozenset({Part.ARCHIVE, Part.ORIGINALS})


def check_parts(parts: Collection[str], site: Site | None) -> None:
    if not parts:
        raise Refusal(_("Choose at least one thing to export."))
    if any(part in parts for part in FEATURE_PARTS):
        raise Refusal(_("Slide features are exported by themselves, from the page “Slide features”."))
    if Part.DATES in parts and not {Part.XLSX, Part.CSV}.intersection(parts):
        raise Refusal(_("Dates stand in the tables. Choose the Excel workbook or the CSV tables too."))
    if Part.ORIGINALS in parts and Part.ARCHIVE not in parts:
        raise Refusal(_("Original files leave only inside a project archive."))
    if Part.ARCHIVE in parts and (site or not ARCHIVE_PARTS.issuperset(parts)):
        raise Refusal(
            _("An archive holds the whole project. Export single sites and other formats separately.")
        )


@transaction.atomic
def start_export(*, project: Project, parts: Collection[str], site: Site | None, actor: User) -> Export:
    if Part.ARCHIVE in parts and not leads_whole_project(actor, project):
        raise Refusal(_("Only a lead of the whole project can archive it."))
    member = actor.memberships.get(project=project)
    if Part.DATES in parts and not member.holds(MANAGE):
        raise Refusal(_("Only a lead can export dates."))
    site = member.site or site
    check_parts(parts, site)
    return add_export(job=enqueue("export", project=project, actor=actor), parts=parts, site=site)


def add_export(*, job: Job, parts: Collection[str], site: Site | None) -> Export:
    """Call it in the transaction that queues its job."""
    export = Export.objects.create(
        project=job.project, site=site, parts=sorted(parts), is_archive=Part.ARCHIVE in parts, job=job
    )
    _record("export.started", export, job.created_by)
    return export


def write_export(
    *, project: Project, parts: Collection[str], site: Site | None, target: IO[bytes], progress: Progress
) -> dict[str, int]:
    """Return how many patients, cases, images and so on it holds."""
    if Part.ARCHIVE in parts:
        return write_archive(project, target, originals=Part.ORIGINALS in parts, progress=progress).totals
    return write_bundle(project, site, parts, target, progress)


def run_export(job: Job, progress: Progress) -> dict[str, Any]:
    return store_export(
        job,
        lambda export, target: write_export(
            project=export.project,
            parts=export.parts,
            site=export.site,
            target=target,
            progress=part_of(progress, 0, 0.95),
        ),
    )


def store_export(job: Job, write: Callable[[Export, IO[bytes]], dict[str, int]]) -> dict[str, int]:
    row = Export.objects.filter(job=job)
    if export := row.first():
        # It has no name, so a job that is killed leaves no patient's data behind.
        with TemporaryFile(dir=settings.DATA_DIR) as zipped:
            totals = write(export, zipped)
            size = zipped.tell()
            default_storage.delete(export.stored_as)
            default_storage.save(export.stored_as, File(zipped))
        if row.update(size=size):
            return totals
        default_storage.delete(export.stored_as)
    raise Refusal(_("The export was deleted before it was ready."))


def open_export(*, export: Export, actor: User) -> File:
    content = default_storage.open(export.stored_as)
    _record("export.downloaded", export, actor)
    cases = export.project.cases.all()
    record_sightings(actor, cases.filter(patient__site=export.site) if export.site else cases)
    return content


@transaction.atomic
def delete_export(*, export: Export, actor: User | None) -> None:
    _record("export.deleted", export, actor)
    transaction.on_commit(partial(default_storage.delete, export.stored_as))
    export.delete()


def erase_exports(patient: Patient) -> None:
    """Any of them may hold the patient, even another site's, if the patient was moved since."""
    for export in Export.objects.filter(project=patient.project_id):
        delete_export(export=export, actor=None)


def _record(action: str, export: Export, actor: User | None) -> None:
    audit.record(
        action, project=export.project, actor=actor, target=export, parts=export.parts, site=export.site_id
    )
