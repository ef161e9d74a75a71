from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.management.export_options import chosen_site
from annotations.management.sheet_options import (
    add_reading_arguments,
    answered_by_flags,
    chosen_columns,
    encoding_notes,
)
from annotations.services.follow_up.importing import Imported, Unanswered, import_follow_up, notes_on
from annotations.sheets.dates import Order
from annotations.sheets.follow_up.course import DAYS_IN
from annotations.sheets.follow_up.meanings import ANSWERS
from annotations.sheets.follow_up.reading import Choices, Reading, chosen_values
from oralsite.management.base import OralsiteCommand, Output
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal

FLAGS = {
    "dates": f"--dates {'|'.join(Order)}",
    "unit": f"--unit {'|'.join(DAYS_IN)}",
    **{role: f"--value {role}:WORD={'|'.join(answers)}" for role, answers in ANSWERS.items()},
}


class Command(OralsiteCommand):
    help = "Record what became of each case, from a sheet of dates or durations."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", type=Path, help="CSV, TSV or xlsx, with a row for each case")
        add_reading_arguments(parser, "start=biopsy")
        parser.add_argument(
            "--value",
            action="append",
            default=[],
            metavar="FIELD:WORD=MEANING",
            help="for example outcome:2=death, or treatment:PDT=other",
        )
        parser.add_argument("--dates", choices=[one.value for one in Order], help="how to read 3/4/2019")
        parser.add_argument("--unit", choices=list(DAYS_IN), help="of durations that state none")
        parser.add_argument("--site", help="look only among this site's cases")
        parser.add_argument(
            "--every-case",
            action="store_true",
            help="a row that names only a patient holds for each of their cases",
        )
        parser.add_argument("--accept", action="store_true", help="make the doubtful changes too")
        parser.add_argument(
            "--dry-run", action="store_true", help="show what would happen, and write nothing"
        )

    def run(self, **options: Any) -> Output:
        project, path = project_named(options["project"]), options["file"]
        if not path.is_file():
            raise Refusal(_("The sheet %(file)s does not exist.") % {"file": path})
        choices = Choices(
            chosen_columns(options["column"]),
            chosen_values(options["value"]),
            options["dates"] and Order(options["dates"]),
            options["unit"] or "",
            options["encoding"],
            options["every_case"],
        )
        try:
            with answered_by_flags(path):
                done = import_follow_up(
                    project=project,
                    site=chosen_site(project, options["site"]),
                    path=path,
                    choices=choices,
                    actor=None,
                    accept=options["accept"],
                    dry_run=options["dry_run"],
                )
        except Unanswered as asked:
            text = _("%(question)s Add %(flag)s.")
            raise Refusal(text % {"question": asked, "flag": FLAGS[asked.topic]}) from asked
        assert done.plan.reading
        lines = [
            *_as_read(done.plan.reading),
            *encoding_notes(path, done.plan.encoding, options["encoding"]),
            *notes_on(done.plan),
            *_result(done),
            *([_("This was a dry run. Nothing was written.")] if options["dry_run"] else []),
        ]
        return Output("\n".join(lines), done.as_json())


def _as_read(reading: Reading) -> Iterator[str]:
    yield _("Columns: %(names)s") % {"names": ", ".join(map("=".join, reading.columns.items()))}
    if unused := [column for column in reading.sheet.columns if column not in reading.columns.values()]:
        yield _("Columns not used: %(names)s") % {"names": ", ".join(unused)}
    for word in reading.words.values():
        if word.meaning != word.spelled:
            said = {"field": word.role, "source": word.shown, "target": word.meaning}
            yield _("Read %(field)s “%(source)s” as %(target)s.") % said


def _result(done: Imported) -> Iterator[str]:
    plan = done.plan
    for one in plan.left_out:
        yield _("Row %(row)d (%(name)s) is left out. %(reason)s") % vars(one)
    for changes, text in (
        (done.changed, _("Changed: %(record)s, %(field)s: %(old)s → %(new)s")),
        (done.held, _("Held back: %(record)s, %(field)s: %(old)s → %(new)s. %(doubt)s")),
    ):
        for line in (line for change in changes for line in change.as_json()):
            yield text % (line | {side: "–" for side in ("old", "new") if line[side] in (None, "")})
    if done.held:
        yield _("To make the changes that were held back, add --accept.")
    counts = {"added": len(plan.added), "changed": len(done.changed), "held": len(done.held)}
    counts |= {"same": plan.unchanged, "rows": len(plan.left_out)}
    yield (
        _(
            "Cases new: %(added)d. Changed: %(changed)d. Held back: %(held)d. Unchanged: %(same)d. "
            "Rows left out: %(rows)d."
        )
        % counts
    )
    if plan.added:
        text = _(
            "Among the new, transformations: %(transformation)d. Recurrences: %(recurrence)d. "
            "Deaths: %(death)d."
        )
        yield text % plan.events
