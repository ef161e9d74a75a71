"""A flag for each setting of a plan."""

from argparse import BooleanOptionalAction
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from classifier.plans.presets import PRESETS
from classifier.plans.recipes import SETTINGS, Plan
from classifier.plans.settings import Setting
from classifier.services.datasets.kinds import KindNeeded
from classifier.services.datasets.planning import make_plan
from oralsite.projects.models import Project
from oralsite.refusal import Refusal


def add_plan_options(parser: CommandParser) -> None:
    parser.add_argument("--preset", help=f"{', '.join(PRESETS)}; by default, one that suits the project")
    add_settings(parser, SETTINGS)


def add_settings(parser: CommandParser, settings: Mapping[str, Setting]) -> None:
    for name, setting in settings.items():
        parser.add_argument(f"--{name.replace('_', '-')}", **_argument(setting))


def plan_from(project: Project, options: dict[str, Any]) -> Plan:
    try:
        return make_plan(project, options["preset"], **{name: options[name] for name in SETTINGS})
    except KindNeeded as refusal:
        raise Refusal(
            _(
                "This project has both histology and photographs, and a model learns from one kind of image. "
                "Add --kind histology or --kind photograph."
            )
        ) from refusal


def _argument(setting: Setting) -> dict[str, Any]:
    text = f"the {setting.help_text}"
    match setting.default:
        case bool():
            return {"action": BooleanOptionalAction, "help": text}
        case StrEnum():
            return {"help": f"{text}: {', '.join(type(setting.default))}"}
        case (int(), *_):
            return {"nargs": "+", "type": int, "metavar": "N", "help": text}
        case tuple():
            return {"nargs": "+", "metavar": "NAME", "help": text}
        case int() | float():
            return {"type": type(setting.default), "metavar": "N", "help": text}
    return {"help": f"{text}, such as {setting.default}"}
