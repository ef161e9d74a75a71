"""Bring the database up to this version, after keeping a copy of an embedded one."""

import sqlite3
from contextlib import closing

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from django.utils.translation import gettext as _

from oralsite.locks import exclusive
from oralsite.refusal import Refusal
from oralsite.steps import steps_for


def migrate_if_needed() -> None:
    try:
        with exclusive("migrate"):
            executor = MigrationExecutor(connection)
            loader = executor.loader
            if any(
                key not in loader.disk_migrations
                for key in loader.applied_migrations
                if key[0] in loader.migrated_apps
            ):
                raise Refusal(
                    _("The database was upgraded by a later version of oralsite. Update oralsite here too.")
                )
            if executor.migration_plan(loader.graph.leaf_nodes()):
                if loader.applied_migrations and connection.vendor == "sqlite":
                    _keep_copy()
                call_command("migrate", verbosity=0, skip_checks=True)
            for step in steps_for("upgrade"):
                step()
    except (OperationalError, MigrationSchemaMissing) as error:
        raise Refusal(_("Cannot open the database: %(error)s") % {"error": error}) from error


def _keep_copy() -> None:
    folder = settings.DATA_DIR / "before-upgrades"
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / f"{timezone.now():%Y-%m-%dT%H%M%S}.sqlite3")) as copy:
        connection.connection.backup(copy)
