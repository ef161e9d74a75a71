from pathlib import Path
from typing import Any

from django.core.management import CommandParser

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
            raise Refusal(f"Cannot restore {options['file']}: {error.strerror}.") from error
        rows = sum(done["rows"].values())
        text = f"Restored {rows:,} rows and {done['files']:,} files, as on {done['made_at'][:16]}."
        return Output("\n".join([text, *done["warnings"]]), done)
