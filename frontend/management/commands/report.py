from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.http import QueryDict
from django.utils.translation import gettext as _

from frontend.reporting.results.dashboard import Dashboard
from oralsite.management.base import OralsiteCommand, Output
from oralsite.projects import audit
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal
from raters.result_queries import strict_analysis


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
            raise Refusal(_("The file's name must end in .pdf or .html."))
        closed = project.studies.closed()
        found = [one for one in closed if options["study"].casefold() in (str(one.pk), one.name.casefold())]
        if not closed:
            raise Refusal(_("This project has no closed study."))
        if len(found) != 1:
            listed = ", ".join(f"{one.pk} “{one.name}”" for one in closed)
            raise Refusal(
                _("Name one closed study, or give its number. Closed studies: %(studies)s.")
                % {"studies": listed}
            )
        study, query = found[0], QueryDict(options["filters"])
        analysis = strict_analysis(study, query, "focus", anonymous=options["anonymise"])
        try:
            path.write_bytes(write_report(Dashboard(analysis, query.get("focus", "")), ending))
        except OSError as error:
            raise Refusal(
                _("Cannot write %(path)s: %(why)s.") % {"path": path, "why": error.strerror}
            ) from error
        audit.record("results.exported", project=project, actor=None, target=study, file=f"report.{ending}")
        return Output(_("Wrote %(path)s.") % {"path": path}, {"file": str(path), "study": study.pk})
