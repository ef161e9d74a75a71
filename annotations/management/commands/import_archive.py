from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.management.totals import totals_in_words
from annotations.services.archiving.reading import open_archive
from annotations.services.archiving.unpacking import import_as_new_project
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.models import User
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Create a project from an archive that `export --format archive` wrote."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--name", help="the new project's name; by default, the one it had")
        parser.add_argument("--lead", metavar="USERNAME", help="by default, the installation's first account")

    def run(self, **options: Any) -> Output:
        if not options["file"].is_file():
            raise Refusal(_("The file %(file)s does not exist.") % {"file": options["file"]})
        wanted = {"username__iexact": options["lead"]} if options["lead"] else {"is_superuser": True}
        lead = User.objects.filter(is_active=True, **wanted).order_by("pk").first()
        if options["lead"] and lead is None:
            raise Refusal(_("Nobody signs in as “%(name)s”.") % {"name": options["lead"]})
        with open_archive(options["file"]) as archive, progress_bar() as progress:
            project = import_as_new_project(
                archive=archive, name=options["name"], lead=lead, progress=progress
            )
        totals = archive.manifest.totals
        lines = [_("Created %(project)s.") % {"project": project}, totals_in_words(totals)]
        return Output("\n".join(lines), {"project": project.name, **totals})
