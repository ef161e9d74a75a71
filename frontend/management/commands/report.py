from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.http import QueryDict

from frontend.reporting.results.analysis import Analysis
from oralsite.management.base import OralsiteCommand, Output
from oralsite.projects import audit
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Write a closed study's report, as PDF or as self-contained HTML."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("study", help="its name or number")
        parser.add_argument("file", type=Path, help="ending in .pdf or .html")
        parser.add_argument(
            "--anonymise", action="store_true", help="number the raters instead of naming them"
        )
        parser.add_argument("--filters", default="", help="what follows the ? in the dashboard's address")

    def run(self, **options: Any) -> Output:
        from frontend.reporting.report.files import WRITERS, write_report

        project, path = project_named(options["project"]), options["file"]
        if (ending := path.suffix[1:].lower()) not in WRITERS:
            raise Refusal("The file's name must end in .pdf or .html.")
        closed = project.studies.closed()
        found = [one for one in closed if options["study"].casefold() in (str(one.pk), one.name.casefold())]
        if len(found) != 1:
            listed = ", ".join(f"{one.pk} “{one.name}”" for one in closed) or "none"
            raise Refusal(f"Name one closed study, or give its number. Closed studies: {listed}.")
        analysis = Analysis(found[0], QueryDict(options["filters"]), None, anonymous=options["anonymise"])
        analysis.lens.require_understood("focus")
        try:
            path.write_bytes(write_report(analysis, ending))
        except OSError as error:
            raise Refusal(f"Cannot write {path}: {error.strerror}.") from error
        audit.record(
            "results.exported", project=project, actor=None, target=found[0], file=f"report.{ending}"
        )
        return Output(f"Wrote {path}.", {"file": str(path), "study": found[0].pk})
