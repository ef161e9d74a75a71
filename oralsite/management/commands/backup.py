from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from oralsite.backup.writing import write_backup
from oralsite.faults import WRONG_KEY
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects import audit
from oralsite.projects.adapters import secret_key_fits
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Copy the database and every file into one zip, while the site runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, **options: Any) -> Output:
        path = options["file"]
        if not (User.objects.exists() or Project.objects.exists()):
            raise Refusal(
                _("This installation is empty. Set ORALSITE_DATA and DATABASE_URL as the site has them.")
            )
        for project in Project.objects.all():
            audit.record("backup.started", project=project, actor=None, target=project)
        try:
            with progress_bar() as progress:
                path, manifest = write_backup(path, progress)
        except OSError as error:
            message = _("Cannot write %(path)s: %(reason)s.")
            raise Refusal(message % {"path": path, "reason": error.strerror}) from error
        facts = {
            "path": path,
            "rows": f"{sum(manifest['rows'].values()):,}",
            "files": f"{manifest['files']:,}",
        }
        lines = [_("Wrote %(path)s. Rows: %(rows)s. Files: %(files)s.") % facts]
        lines += [
            _("Missing or changed, so not restorable: %(file)s") % {"file": name}
            for name in manifest["damaged"]
        ]
        if wrong_key := not secret_key_fits():
            lines.append(str(WRONG_KEY))
        failed = wrong_key or bool(manifest["damaged"])
        return Output("\n".join(lines), manifest | {"file": str(path)}, failed=failed)
