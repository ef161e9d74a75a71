"""The `oralsite` program: Django's management commands, spelled with hyphens."""

import os
import sys
from importlib.metadata import version
from io import TextIOWrapper
from typing import cast

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from oralsite.garbage_collection import collect_less

OWN_PACKAGES = ("oralsite", "annotations", "classifier", "raters", "frontend")


def main() -> None:
    collect_less()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "oralsite.settings")
    # A terminal that cannot show a character gets a question mark, not a traceback.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="replace")
    name, *arguments = sys.argv[1:] or ["--help"]
    if name == "--version":
        print(version("oralsite"))
    elif name in ("-h", "--help", "help") and not arguments:
        print(overview())
    else:
        execute_from_command_line(["oralsite", name.replace("-", "_"), *arguments])


def overview() -> str:
    django.setup()
    commands = [
        f"  {name.replace('_', '-'):<20}{load_command_class(app, name).help}"
        for name, app in sorted(get_commands().items())
        if app.startswith(OWN_PACKAGES)
    ]
    return "\n".join(["usage: oralsite COMMAND [--help]", "", *commands])
