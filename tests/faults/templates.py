"""Migrating and furnishing an installation takes seconds, so a run does it once and its tests get copies."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from tests.faults.installation import Installation
from tests.faults.servers import Postgres


@dataclass(frozen=True)
class Templates:
    """Of SQLite, or of PostgreSQL if a server is given. All of pytest's processes share the folder."""

    folder: Path
    postgres: Postgres | None = None

    def migrated(self, site):
        return self._copy("migrated", site)

    def furnished(self, site):
        site.token = (self._copy("furnished", site).folder / "token").read_text()
        return site

    def _copy(self, stage, site):
        with FileLock(self.folder.with_suffix(".lock")):
            if not (self.folder / "furnished").exists():
                self._make()
        shutil.copytree(self.folder / stage, site.folder)
        if self.postgres:
            self.postgres.load(site.database, (site.folder / "dump.sql").read_text())
        return site

    def _make(self):
        site = Installation(self.folder / "original", self.postgres.new_database() if self.postgres else "")
        site.run("verify")
        self._keep("migrated", site)
        (site.folder / "token").write_text(site.furnish().token)
        self._keep("furnished", site)

    def _keep(self, stage, site):
        if self.postgres:
            (site.folder / "dump.sql").write_text(self.postgres.dump(site.database))
        shutil.copytree(site.folder, self.folder / stage, dirs_exist_ok=True)
