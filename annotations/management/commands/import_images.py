import shlex
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.management.totals import totals_in_words
from annotations.models import ImageKind
from annotations.services.importing.contents import Contents, sort_files, unzipped
from annotations.services.importing.forecast import Forecast, forecast
from annotations.services.importing.images import Importer, files_under
from annotations.services.importing.known_records import KnownRecords
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.plan import Remark, plan_import
from annotations.services.importing.run import carry_out
from annotations.sheets.columns import likely_patients, sizes_without_unit
from annotations.sheets.reader import read_sheet
from annotations.sheets.text import folded
from annotations.sheets.zips import is_zip
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.progress import part_of
from oralsite.projects.models import Project
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Import a folder or zip of images, a sheet of patients, cases and diagnoses, or both."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "folder", type=Path, nargs="?", help="a folder or a zip; omit it for a sheet alone"
        )
        parser.add_argument("--kind", choices=ImageKind.values, help="required with images")
        parser.add_argument("--sheet", type=Path, help="a CSV, TSV or xlsx file")
        parser.add_argument(
            "--column", action="append", default=[], metavar="FIELD=COLUMN", help="for example patient=group"
        )
        parser.add_argument(
            "--value",
            action="append",
            default=[],
            metavar="FIELD:SOURCE=TARGET",
            help="for example diagnosis:OSCC=carcinoma; an empty target means unknown",
        )
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and write nothing")

    def run(self, **options: Any) -> Output:
        project, mapping = project_named(options["project"]), None
        if options["sheet"]:
            mapping = _mapping(project, options["sheet"], options["column"], options["value"])
        elif not options["folder"]:
            raise Refusal(_("Name a folder of images, a --sheet, or both."))

        with TemporaryDirectory() as scratch, progress_bar() as progress:
            files = unzipped(_files(options["folder"], options["sheet"]), Path(scratch))
            contents = sort_files(project, files, part_of(progress, 0, 0.05))
            if contents.images and not options["kind"]:
                raise Refusal(_("Say what the images are: --kind histology or photograph."))
            known_records = KnownRecords(project, site=None)
            plan = plan_import(known_records, contents.images, mapping)
            plan.refused += _strays(contents, options["sheet"])
            expected = forecast(plan, known_records)
            if options["dry_run"]:
                report: dict[str, Any] = {"refused": [asdict(remark) for remark in plan.refused]}
            else:
                importer = Importer(project, options["kind"], actor=None)
                report = carry_out(plan, files, importer, part_of(progress, 0.05, 1))

        totals = {name: getattr(project, name).count() for name in ("patients", "cases", "images")}
        notes = _notes(mapping, contents, expected)
        warnings = _assumed_patients(mapping, expected)
        lines = [
            *notes,
            *(_refused(Remark(**remark)) for remark in report["refused"]),
            *(_would(expected) if options["dry_run"] else _did(report)),
            _("Now in “%(project)s”. %(totals)s") % {"project": project, "totals": totals_in_words(totals)},
            *warnings,
        ]
        found = {"outlines": contents.outlines, "notes": notes + warnings, "planned": asdict(expected)}
        return Output("\n".join(lines), {**totals, **report, **found})


def _files(source: Path | None, sheet: Path | None) -> dict[str, Path]:
    if source is None:
        return {}
    if source.is_file() and is_zip(source.name):
        return {source.name: source}
    return {name: path for name, path in files_under(source).items() if not (sheet and path.samefile(sheet))}


def _mapping(project: Project, path: Path, columns: list[str], values: list[str]) -> SheetMapping:
    if not path.is_file():
        raise Refusal(_("The sheet %(file)s does not exist.") % {"file": path})
    if malformed := [pair for pair in columns if "=" not in pair]:
        raise Refusal(_("Write --column as FIELD=COLUMN, not “%(typed)s”.") % {"typed": malformed[0]})
    chosen: dict[str, dict[str, str]] = {}
    for rule in values:
        field, _colon, pair = rule.partition(":")
        source, equals, target = pair.rpartition("=")
        if not equals:
            raise Refusal(_("Write --value as FIELD:SOURCE=TARGET, not “%(typed)s”.") % {"typed": rule})
        chosen.setdefault(folded(field), {})[source] = target
    by_field = {folded(field): column for field, _equals, column in (pair.partition("=") for pair in columns)}
    return SheetMapping(project, read_sheet(path), by_field, chosen)


def _strays(contents: Contents, sheet: Path | None) -> list[Remark]:
    unused = [name for name in contents.sheets if not sheet or Path(name).name != sheet.name]
    return [
        *(Remark(name, _("It is a sheet. Name it with --sheet to use it.")) for name in unused),
        *(Remark(name, _("It is a project archive. Use import-archive.")) for name in contents.archives),
    ]


def _notes(mapping: SheetMapping | None, contents: Contents, expected: Forecast) -> list[str]:
    outlines = _("%(file)s holds outlines: add them with import-annotations.")
    notes = [outlines % {"file": name} for name in contents.outlines]
    if mapping is None:
        return notes
    lists = [
        (_("Columns: %(names)s"), [f"{name}={column}" for name, column in sorted(mapping.columns.items())]),
        (_("Kept as extra fields: %(names)s"), mapping.other_columns),
        (_("Worksheets not read: %(names)s"), mapping.sheet.other_worksheets),
    ]
    notes += [line % {"names": ", ".join(names)} for line, names in lists if names]
    if count := expected.files_without_row:
        text = ngettext(
            "%(count)d file has no row, so no diagnosis comes with it.",
            "%(count)d files have no row, so no diagnosis comes with them.",
            count,
        )
        notes.append(text % {"count": count})
    unitless = _("“%(column)s” states no unit: add --column size_mm=%(column)s or size_cm=%(column)s.")
    notes += [unitless % {"column": name} for name in sizes_without_unit(mapping.sheet, mapping.columns)]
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


def _assumed_patients(mapping: SheetMapping | None, expected: Forecast) -> list[str]:
    if not expected.assumed_patients:
        return []
    warning = ngettext(
        "Warning: no patient is named for %(count)d case, so it counts as a patient. "
        "Training can then put one person on both sides of a split.",
        "Warning: no patient is named for %(count)d cases, so each counts as a patient. "
        "Training can then put one person on both sides of a split.",
        expected.assumed_patients,
    )
    likely = likely_patients(mapping.sheet, mapping.columns) if mapping else {}
    advice = [
        ngettext(
            "If the %(count)d value of “%(column)s” is a patient, import again with --column %(choice)s.",
            "If the %(count)d values of “%(column)s” are patients, import again with --column %(choice)s.",
            count,
        )
        % {"count": count, "column": column, "choice": shlex.quote(f"patient={column}")}
        for column, count in likely.items()
    ]
    return [
        warning % {"count": expected.assumed_patients},
        *(advice or [_("Before you train, import a sheet with the columns file and patient.")]),
    ]


def _refused(remark: Remark) -> str:
    if not remark.row:
        return _("Refused %(file)s: %(reason)s") % asdict(remark)
    if not remark.file:
        return _("Refused row %(row)d: %(reason)s") % asdict(remark)
    return _("Refused row %(row)d, %(file)s: %(reason)s") % asdict(remark)


def _would(expected: Forecast) -> list[str]:
    return [
        _("Patients to add: %(added)d. To update: %(updated)d.") % asdict(expected.patients),
        _("Cases to add: %(added)d. To update: %(updated)d.") % asdict(expected.cases),
        _("Images to add: %(added)d. To update: %(updated)d.") % asdict(expected.images),
    ]


def _did(report: dict[str, Any]) -> list[str]:
    lines = [_("Images added: %(added)d. Already there: %(known)d.") % report]
    if count := report["records"]:
        text = ngettext(
            "Wrote %(count)d row that brought no file.", "Wrote %(count)d rows that brought no file.", count
        )
        lines.append(text % {"count": count})
    return lines
