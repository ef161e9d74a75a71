"""The flags that declare which patients a model from elsewhere learnt from."""

from typing import Any

from django.core.management import CommandParser

from classifier.models import Learnt
from classifier.services.datasets.declarations import Declared, declared_by_name
from oralsite.projects.models import Project


def add_declaration_options(parser: CommandParser) -> None:
    group = parser.add_argument_group("which of this project's patients the model learnt from")
    group.add_argument(
        "--learnt-from", choices=[Learnt.NONE.value, Learnt.UNKNOWN.value], help="default: unknown"
    )
    for name in ("site", "patient"):
        group.add_argument(
            f"--learnt-{name}", action="append", default=[], metavar="NAME", help="is left out; repeatable"
        )


def declared_from(project: Project, options: dict[str, Any]) -> Declared:
    return declared_by_name(
        project, options["learnt_from"], options["learnt_site"], options["learnt_patient"]
    )
