"""Delete a project for good. Only its audit trail stays, which holds no patient data."""

import shutil

from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection, transaction
from django.utils.translation import gettext as _

from oralsite.files.storage import delete_stored, names_under
from oralsite.jobs.services import stop
from oralsite.locks import exclusive
from oralsite.projects import audit
from oralsite.projects.models import AuditEntry, Project, User
from oralsite.projects.services.projects import DELETED
from oralsite.refusal import Refusal
from oralsite.steps import steps_for

SECONDS_TO_STOP = 5


def delete_project(*, project: Project, typed: str, actor: User) -> None:
    """`typed` is its name, typed as confirmation."""
    if typed.split() != project.name.split():
        raise Refusal(_("Type the name exactly as it is shown: %(name)s") % {"name": project})
    if project.jobs.active().filter(kind="export").exists():
        raise Refusal(_("An export is still being made, so nothing was deleted. Download it, or cancel it."))
    stop(list(project.jobs.active().whole()), SECONDS_TO_STOP)
    _require_idle(project)
    # An import on the command line is no job.
    with exclusive(f"import-{project.pk}"), transaction.atomic():
        if not Project.objects.select_for_update().filter(pk=project.pk).exists():
            raise Refusal(_("This project has already been deleted."))
        _require_idle(project)
        for step in steps_for("delete"):
            step(project)
        audit.record(DELETED, project=project, actor=actor, target=project, name=project.name)
        Project.objects.filter(pk=project.pk).delete()
    finish_deletions()
    transaction.on_commit(empty_journal)


def finish_deletions() -> None:
    """Files go after the rows, since they take long. If that is cut short, the next start ends it."""
    deleted = AuditEntry.objects.filter(action=DELETED).exclude(project__in=Project.objects.all())
    for pk in deleted.values_list("project", flat=True):
        delete_folder(f"projects/{pk}/")


def delete_folder(folder: str) -> None:
    delete_stored(names_under(folder))
    # A file that was cut off never entered the ledger.
    if isinstance(default_storage, FileSystemStorage):
        shutil.rmtree(default_storage.path(folder), ignore_errors=True)


def empty_journal() -> None:
    """SQLite overwrites deleted rows in its main file, but keeps old pages in the write-ahead log."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _require_idle(project: Project) -> None:
    if project.jobs.active().exists():
        raise Refusal(_("A job is still stopping, so nothing was deleted. Try again in a minute."))
