"""Bring a backup into an empty installation, of this or any later version, on either database."""

import json
import os
import zlib
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from oralsite.backup import BACKUP_VERSION, MANIFEST, SECRET, file_member, table_member
from oralsite.backup.tables import backed_up_models, insert_rows, load_row
from oralsite.batches import rows_at_a_time
from oralsite.files.models import StoredFile
from oralsite.files.storage import digest
from oralsite.progress import Progress
from oralsite.refusal import Refusal
from oralsite.upgrading import migrate_if_needed

TOO_NEW = gettext_lazy("This backup was made by a later version of oralsite. Update oralsite.")


def restore_backup(path: Path, progress: Progress) -> dict[str, Any]:
    """Returns the manifest, with `warnings`."""
    try:
        with ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["version"] > BACKUP_VERSION:
                raise Refusal(TOO_NEW)
            _require_empty()
            apps = _migrate_to([tuple(one) for one in manifest["migrations"]])
            # All or nothing, so that a failed restore can simply be run again.
            with transaction.atomic():
                _load_tables(archive, apps, manifest["rows"], progress)
                _load_files(archive, apps, manifest["damaged"], progress)
            warnings = _adopt_secret(archive, manifest["secret_key_sha256"])
    except (BadZipFile, KeyError, ValueError, EOFError, zlib.error) as error:
        message = _("%(path)s is not a whole backup of oralsite, so nothing was restored.")
        raise Refusal(message % {"path": path}) from error
    migrate_if_needed()
    warnings += [_("Already damaged when backed up: %(file)s") % {"file": one} for one in manifest["damaged"]]
    return manifest | {"warnings": warnings}


def _require_empty() -> None:
    with connection.cursor() as cursor:
        for table in {"projects_user", "projects_project"} & set(connection.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise Refusal(
                    _("This installation holds data. Restore into a new data folder, or an empty database.")
                )


def _migrate_to(targets: list[Any]) -> Any:
    """The models as they were when the backup was made."""
    graph = MigrationExecutor(connection).loader.graph
    if not set(targets) <= graph.nodes.keys():
        raise Refusal(TOO_NEW)
    for target in targets:
        MigrationExecutor(connection).migrate([target])
    return MigrationExecutor(connection).loader.project_state(targets).apps


def _load_tables(archive: ZipFile, apps: Any, rows: dict[str, int], progress: Progress) -> None:
    models = backed_up_models(apps)
    for done, model in enumerate(models):
        progress(0.3 * done / len(models), _("Restoring the database"))
        # These models are throw-away copies, which may forget to stamp the time.
        for field in model._meta.concrete_fields:
            vars(field).update(auto_now=False, auto_now_add=False)
        # Such as the link for a first account, which an empty installation that has been started holds.
        model._base_manager.all().delete()
    for model in models:
        with archive.open(table_member(model._meta.label_lower)) as member:
            while batch := [load_row(model, line) for line in islice(member, rows_at_a_time(model))]:
                insert_rows(model, batch)
        if model._base_manager.count() != rows[model._meta.label_lower]:
            raise ValueError
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _load_files(archive: ZipFile, apps: Any, damaged: list[str], progress: Progress) -> None:
    files = list(
        apps.get_model("files", "StoredFile").objects.exclude(name__in=damaged).values_list("name", "sha256")
    )
    for done, (name, sha256) in enumerate(files):
        progress(0.3 + 0.7 * done / len(files), _("Restoring the files"))
        default_storage.delete(name)
        with archive.open(file_member(name)) as member:
            default_storage.save(name, File(member))
        if not StoredFile.objects.filter(name=name, sha256=sha256).exists():
            raise ValueError


def _adopt_secret(archive: ZipFile, wanted: str) -> list[str]:
    """Two-step sign-in needs the key that encrypted its secrets."""
    if digest([settings.SECRET_KEY.encode()])[0] == wanted:
        return []
    if SECRET in archive.namelist() and not os.environ.get("ORALSITE_SECRET_KEY"):
        (settings.DATA_DIR / SECRET).write_bytes(archive.read(SECRET))
        return []
    return [
        _(
            "The secret key differs from the backup's. Set ORALSITE_SECRET_KEY to the old one, or two-step "
            "sign-in fails. Unless that variable held it, it is the file secret-key in the backup."
        )
    ]
