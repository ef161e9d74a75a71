import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.management.sheet_options import (
    add_reading_arguments,
    answered_by_flags,
    chosen_columns,
    encoding_notes,
)
from annotations.sheets.text import folded
from oralsite.management.base import OralsiteCommand, Output
from oralsite.projects.scales import split_names
from oralsite.refusal import Refusal
from raters.management.stats_text import as_text
from raters.sheets.choices import Choices
from raters.sheets.courses import EventCodes, courses_in, unit_key
from raters.sheets.lines import Reads, read_lines
from raters.sheets.table import ratings_in
from raters.stats import Panel, RatingsTable, Sitting, Standard
from raters.stats.outcome.cohort import Cohort
from raters.stats.outcome.document import with_outcome
from raters.stats.outcome.graders import graders_of, reference_in
from raters.stats.summary import Document, summarise


class Command(OralsiteCommand):
    help = "Analyse a sheet of ratings, long or wide, with no project."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a CSV or xlsx file: see docs/statistics.md")
        add_reading_arguments(parser, "rater=reader")
        parser.add_argument("--scale", default="", help="every grade, mildest first, with commas between")
        parser.add_argument("--positive", default="", help="the grades that count as positive")
        parser.add_argument("--models", default="", help="the raters that are models")
        parser.add_argument("--primary", help="the model that was named before any was tried on these cases")
        parser.add_argument(
            "--tried", type=int, default=1, help="how many models were tried, if more than the sheet has"
        )
        parser.add_argument("--round", type=int, help="by default, each rater's earliest read of each case")
        parser.add_argument("--condition", help="by default unaided, or else the first in the sheet")
        parser.add_argument(
            "--against",
            choices=[one.value for one in Standard if one is not Standard.CONSENSUS],
            default=Standard.REFERENCE,
            help="score against the truth column, or against a consensus of the other raters",
        )
        parser.add_argument("--unassessed-wrong", action="store_true", help="count “cannot assess” as wrong")
        parser.add_argument(
            "--horizon", type=float, help="the time by which the outcome is judged, in the time column's unit"
        )
        parser.add_argument("--event", default="", help="the values in the event column that are the event")
        parser.add_argument("--competing", default="", help="those that are a death without the event")

    def run(self, **options: Any) -> Output:
        path, encoding = options["file"], options["encoding"]
        scale, positive, models = (split_names(options[one]) for one in ("scale", "positive", "models"))
        try:
            with answered_by_flags(path):
                columns = chosen_columns(options["column"])
                reads = read_lines(path, Choices(columns, encoding, scale, models, with_follow_up=True))
        except OSError as error:
            raise Refusal(
                _("Cannot read %(path)s: %(why)s.") % {"path": path, "why": error.strerror}
            ) from error
        table, notes = ratings_in(reads, scale, positive, models)
        notes[:0] = encoding_notes(path, reads.encoding, encoding)
        table = replace(table, tried=_tried(table, options["tried"], options["primary"]))
        sitting = _sitting(table, options["round"], options["condition"])
        if len(table.sittings) > 1:
            note = (
                _("The figures are for round %(round)d under the condition “%(condition)s”.")
                if sitting.round
                else _("The figures are for each rater's earliest read under the condition “%(condition)s”.")
            )
            notes.append(note % sitting._asdict())
        if options["against"] != Standard.REFERENCE:
            notes.append(
                _("Each rater is scored against the consensus of the other raters, not the truth column.")
            )
        panel = table.panel(
            sitting, Standard(options["against"]), declined_is_wrong=options["unassessed_wrong"]
        )
        document = summarise(table, panel) | {"notes": notes}
        codes = EventCodes(split_names(options["event"]), split_names(options["competing"]))
        if reads.has_follow_up:
            document = _with_outcome(document, reads, table, panel, codes, options["horizon"])
        elif options["horizon"] is not None or codes.event or codes.competing:
            raise Refusal(
                _("The sheet has no columns “time” and “event”. Name them with --column time=… and event=….")
            )
        return Output(as_text(document), document)


def _with_outcome(
    document: Document,
    reads: Reads,
    table: RatingsTable,
    panel: Panel,
    codes: EventCodes,
    horizon: float | None,
) -> Document:
    if horizon is not None and not 0 < horizon < math.inf:
        raise Refusal(_("The horizon must be a number above zero."))
    known, notes = courses_in(reads.lines, codes)
    courses = [known.get(unit_key(unit.key)) for unit in table.units]
    if missing := courses.count(None):
        note = _("Cases without a time or an event are left out of the outcome's figures: %(count)d.")
        notes.append(note % {"count": missing})
    cohort = Cohort.of(panel, [*graders_of(table, panel), reference_in(table)], courses)
    document["notes"] += notes
    return with_outcome(document, cohort, horizon, left_out={"no_follow_up": missing})


def _tried(table: RatingsTable, tried: int, primary: str | None) -> dict[str, int]:
    named = [name for name in table.tried if folded(name) == folded(primary or "")]
    if primary and not named:
        raise Refusal(_("The sheet has no model “%(name)s”. Name it in --models too.") % {"name": primary})
    return {name: 1 if name in named else max(tried, count) for name, count in table.tried.items()}


def _sitting(table: RatingsTable, number: int | None, condition: str | None) -> Sitting:
    wanted = Sitting(number, condition or table.baseline)
    fitting = [
        one for one in table.sittings if one.condition == wanted.condition and number in (None, one.round)
    ]
    if table.sittings and not fitting:
        held = dict.fromkeys(_("round %(round)d, %(condition)s") % one._asdict() for one in table.sittings)
        raise Refusal(_("The sheet has no such reads. It has: %(reads)s.") % {"reads": "; ".join(held)})
    return wanted
