"""Migrating and furnishing an installation takes seconds, so a run does it once and its tests get copies."""

import shutil

from filelock import FileLock

from tests.installation import Installation


class Templates:
    """Of SQLite, or of PostgreSQL if a server is given. All of pytest's processes share the folder."""

    def __init__(self, folder, postgres=None):
        self.folder, self.postgres = folder, postgres

    def migrated(self, site):
        return self._copy(self.migrated_folder(), site)

    def furnished(self, site):
        self._copy(self._made("furnished", self._furnish), site)
        site.token = (site.folder / "token").read_text()
        return site

    def migrated_folder(self):
        return self._made("migrated", lambda site: site.run("verify"))

    def _furnish(self, site):
        token = self.migrated(site).furnish().token
        (site.folder / "token").write_text(token)

    def _made(self, stage, make):
        with FileLock(self.folder / f"{stage}.lock"):
            if not (self.folder / stage).exists():
                database = self.postgres.new_database() if self.postgres else ""
                make(site := Installation(self.folder / f"{stage}-unfinished", database))
                if self.postgres:
                    (site.folder / "dump.sql").write_text(self.postgres.dump(database))
                site.folder.rename(self.folder / stage)
        return self.folder / stage

    def _copy(self, template, site):
        shutil.copytree(template, site.folder)
        if self.postgres:
            self.postgres.load(site.database, (site.folder / "dump.sql").read_text())
        return site
