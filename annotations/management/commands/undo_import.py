from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.management.import_diff import diff_in_words
from annotations.management.totals import totals_in_words
from annotations.services.importing.undo import plan_undo, reversal_as_json, undo_import
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Undo an import of images or a sheet, as far as nothing has built on it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("number", type=int, help="the number that import-images gave")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and write nothing")

    def run(self, **options: Any) -> Output:
        source = project_named(options["project"]).imports.filter(pk=options["number"]).first()
        if source is None:
            raise Refusal(_("The project has no import %(number)d.") % options)
        if options["dry_run"]:
            done = reversal_as_json(plan_undo(source))
            removed, changed = _("To remove. %(totals)s"), _("Values to put back: %(count)d.")
        else:
            with progress_bar() as progress:
                done = undo_import(source=source, actor=None, progress=progress)
            removed, changed = _("Removed. %(totals)s"), _("Values put back: %(count)d.")
        lines = [
            removed % {"totals": totals_in_words(done["removed"])},
            *diff_in_words(changed, done["changes"]),
            *(
                (
                    _("Stays: %(field)s of %(record)s. %(reason)s")
                    if one["field"]
                    else _("Stays: %(record)s. %(reason)s")
                )
                % one
                for one in done["staying"]
            ),
        ]
        return Output("\n".join(lines), done)
