"""The flags that say how to read a sheet, and what a command tells of how it was read."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.services.importing.mapping import SheetMapping
from annotations.sheets.columns import sizes_without_unit
from annotations.sheets.encodings import UnknownEncoding, previews
from annotations.sheets.questions import OpenQuestion
from annotations.sheets.reader import read_sheet
from annotations.sheets.text import folded
from oralsite.projects.models import Project
from oralsite.refusal import Refusal


def add_reading_arguments(parser: CommandParser, example: str) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help=f"for example {example}; an empty column means that none holds the field",
    )
    parser.add_argument(
        "--encoding", default="", help="of a CSV that is not in UTF-8, UTF-16 or Windows-1252, such as cp1250"
    )


def add_sheet_arguments(parser: CommandParser) -> None:
    parser.add_argument("--sheet", type=Path, help="a CSV, TSV or xlsx file")
    add_reading_arguments(parser, "patient=group")
    parser.add_argument(
        "--value",
        action="append",
        default=[],
        metavar="FIELD:SOURCE=TARGET",
        help="for example diagnosis:OSCC=carcinoma; an empty target means unknown",
    )


def chosen_columns(pairs: list[str]) -> list[tuple[str, str]]:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise Refusal(_("Write --column as FIELD=COLUMN, not “%(typed)s”.") % {"typed": malformed[0]})
    return [(folded(field), column) for field, _equals, column in (pair.partition("=") for pair in pairs)]


@contextmanager
def answered_by_flags(path: Path) -> Iterator[None]:
    """Adds to a question about the sheet the flags that answer it."""
    try:
        yield
    except OpenQuestion as asked:
        if not asked.question.answers:
            raise
        flags = ", ".join(
            f"--column {shlex.quote(f'{field}={column}')}" for field, column in asked.question.answers
        )
        text = _("%(question)s Add one of these: %(flags)s") % {"question": asked, "flags": flags}
        raise Refusal(text) from asked
    except UnknownEncoding as unknown:
        raise Refusal(" ".join([str(unknown), *_other_encodings(path)])) from unknown


def encoding_notes(path: Path, used: str, chosen: str) -> list[str]:
    """Shows the letters that another code page would change. `used` is blank for Unicode."""
    shown = [one for one in previews(path.read_bytes()) if one.encoding == used] if used else []
    if not shown:
        return []
    note = _("The sheet was read as %(name)s: %(sample)s.") % vars(shown[0])
    return [note] if chosen else [note, *_other_encodings(path, used)]


def mapping_from(project: Project, options: Mapping[str, Any]) -> SheetMapping:
    if not (path := options["sheet"]).is_file():
        raise Refusal(_("The sheet %(file)s does not exist.") % {"file": path})
    columns = dict(chosen_columns(options["column"]))
    values: dict[str, dict[str, str]] = {}
    for rule in options["value"]:
        field, _colon, pair = rule.partition(":")
        source, equals, target = pair.rpartition("=")
        if not equals:
            raise Refusal(_("Write --value as FIELD:SOURCE=TARGET, not “%(typed)s”.") % {"typed": rule})
        values.setdefault(folded(field), {})[source] = target
    with answered_by_flags(path):
        mapping = SheetMapping(project, read_sheet(path, encoding=options["encoding"]), columns, values)
        mapping.require_answers()
    return mapping


def sheet_notes(mapping: SheetMapping, options: Mapping[str, Any]) -> list[str]:
    notes = encoding_notes(options["sheet"], mapping.sheet.encoding, options["encoding"])
    lists = [
        (_("Columns: %(names)s"), [f"{name}={column}" for name, column in sorted(mapping.columns.items())]),
        (_("Kept as extra fields: %(names)s"), mapping.other_columns),
        (_("Worksheets not read: %(names)s"), mapping.sheet.other_worksheets),
    ]
    notes += [line % {"names": ", ".join(names)} for line, names in lists if names]
    if count := mapping.lesions.without_lesion:
        notes.append(
            _("Patients with no lesion yet, and so no case to keep extra fields: %(count)d.")
            % {"count": count}
        )
    unitless = _("“%(column)s” states no unit: add --column size_mm=%(column)s or size_cm=%(column)s.")
    notes += [unitless % {"column": name} for name in sizes_without_unit(mapping.sheet, mapping.columns)]
    unfit = _("“%(text)s” in “%(column)s” does not fit its field, and is kept as typed.")
    notes += [unfit % vars(one) for one in mapping.unfit]
    for name, terms in mapping.terms.items():
        for term in terms.values():
            words = {"field": name, "source": term.source, "target": term.target}
            if term.target is None:
                notes.append(_('Not understood: add --value "%(field)s:%(source)s=VALUE".') % words)
            elif not term.target:
                notes.append(_("Read %(field)s “%(source)s” as unknown.") % words)
            elif folded(term.target) != folded(term.source):
                notes.append(_("Read %(field)s “%(source)s” as %(target)s.") % words)
    return notes


def _other_encodings(path: Path, used: str = "") -> list[str]:
    samples: dict[str, str] = {}
    for one in previews(path.read_bytes()):
        samples.setdefault(one.sample.partition(" · ")[0], one.encoding)
    listed = "; ".join(f"{encoding} ({sample})" for sample, encoding in samples.items() if encoding != used)
    return (
        [_("For other letters, add --encoding with one of: %(list)s.") % {"list": listed}] if listed else []
    )
