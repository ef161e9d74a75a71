from typing import Any

from django.core.management import CommandParser

from annotations.services.follow_up.at_risk import Endpoint
from classifier.services.combining import documents
from classifier.services.combining.requests import request_by_name
from classifier.services.combining.starting import start_combination
from oralsite.jobs.runner import wait_for
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.scales import split_names
from oralsite.projects.services.projects import project_named


class Command(OralsiteCommand):
    help = "Combine models and fields into one model of the diagnosis, or of the risk by a horizon."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "--experiments", type=split_names, default=[], metavar="1,2", help="numbers or names"
        )
        parser.add_argument("--fields", type=split_names, default=[], metavar="age,ki67")
        parser.add_argument(
            "--site", action="append", default=[], metavar="NAME", help="repeatable; default: all"
        )
        parser.add_argument("--name", default="")
        risk = parser.add_argument_group("a risk, from follow-up")
        risk.add_argument("--horizon", type=float, metavar="YEARS", help="predict the risk by then")
        risk.add_argument("--endpoint", choices=Endpoint.values, help="default: transformation")
        risk.add_argument(
            "--window", type=float, metavar="MONTHS", help="leave out earlier transformations; default: 6"
        )
        risk.add_argument("--carcinoma", type=split_names, metavar="A,B", help="grades that are not at risk")
        risk.add_argument("--follow-up", metavar="VERSION", help="a named version; default: as it is now")

    def run(self, **options: Any) -> Output:
        project = project_named(options["project"])
        names = ("experiments", "fields", "name", "horizon", "endpoint", "window", "carcinoma", "follow_up")
        request = request_by_name(project, sites=options["site"], **{name: options[name] for name in names})
        cohort = start_combination(project=project, request=request, actor=None).development
        if cohort.job:
            with progress_bar() as progress:
                wait_for(cohort.job, progress)
        figures = documents.figures_of(cohort)
        return Output(documents.as_text(figures), documents.as_json(figures))
