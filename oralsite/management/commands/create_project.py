from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from oralsite.management.base import OralsiteCommand, Output
from oralsite.projects.models import User
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project


class Command(OralsiteCommand):
    help = "Create a project, led by the installation's administrator."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--scale", required=True, help="the grades, mildest first: healthy,severe")
        parser.add_argument("--positive", required=True, help="the grades that count as positive")

    def run(self, **options: Any) -> Output:
        project = create_project(
            name=options["name"],
            scale=Scale.parse(options["scale"], options["positive"]),
            lead=User.objects.filter(is_superuser=True).first(),
        )
        return Output(
            _("Created %(name)s.") % {"name": project.name},
            {
                "project": project.pk,
                "name": project.name,
                "scale": project.scale,
                "positive": project.positive,
            },
        )
