from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from oralsite.backup.restoring import restore_backup
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Bring a backup into an empty installation, on SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, **options: Any) -> Output:
        try:
            with progress_bar() as progress:
                done = restore_backup(options["file"], progress)
        except OSError as error:
            message = _("Cannot restore %(path)s: %(reason)s.")
            raise Refusal(message % {"path": options["file"], "reason": error.strerror}) from error
        text = _("Restored the backup of %(time)s. Rows: %(rows)s. Files: %(files)s.") % {
            "time": done["made_at"][:16],
            "rows": f"{sum(done['rows'].values()):,}",
            "files": f"{done['files']:,}",
        }
        return Output("\n".join([text, *done["warnings"]]), done)
