"""What all of oralsite's commands share: a migrated database, `--json`, refusals and a progress bar."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.core.management import BaseCommand, CommandParser
from django.utils.translation import gettext as _
from tqdm import tqdm

from oralsite.progress import Progress
from oralsite.refusal import Refusal
from oralsite.upgrading import migrate_if_needed


@dataclass(frozen=True)
class Output:
    """One result in both forms: for people, and for `--json`."""

    text: str
    document: dict[str, Any]
    failed: bool = False


class OralsiteCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }
    needs_database = True

    def run(self, **options: Any) -> Output | None:
        raise NotImplementedError

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand.replace("_", "-"), **kwargs)
        parser.add_argument("--json", action="store_true", help="print the result as one JSON document")
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except Refusal as refusal:
            sys.exit(str(refusal))
        except KeyboardInterrupt:
            sys.exit(_("Interrupted."))

    def handle(self, *args: Any, **options: Any) -> None:
        if self.needs_database:
            migrate_if_needed()
        output = self.run(**options)
        if output:
            self.stdout.write(json.dumps(output.document, indent=2) if options["json"] else output.text)
            if output.failed:
                sys.exit(1)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    with tqdm(
        total=1.0,
        mininterval=0.1 if sys.stderr.isatty() else 5,
        bar_format="{percentage:3.0f}% |{bar:30}| {elapsed} {desc}",
        leave=False,
    ) as bar:

        def show(share: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(share - bar.n)

        yield show
