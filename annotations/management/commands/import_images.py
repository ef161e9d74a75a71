import shlex
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management import CommandParser

from annotations.models import ImageKind
from annotations.services.importing.contents import Contents, sort_files, unzipped
from annotations.services.importing.forecast import Forecast, forecast
from annotations.services.importing.images import Importer, files_under
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.plan import Remark, plan_import
from annotations.services.importing.register import Register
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
            raise Refusal("Name a folder of images, a --sheet, or both.")

        with TemporaryDirectory() as scratch, progress_bar() as progress:
            files = unzipped(_files(options["folder"], options["sheet"]), Path(scratch))
            contents = sort_files(project, files, part_of(progress, 0, 0.05))
            if contents.images and not options["kind"]:
                raise Refusal(f"Say what the images are: --kind {' or '.join(ImageKind.values)}.")
            register = Register(project, site=None)
            plan = plan_import(register, contents.images, mapping)
            plan.refused += _strays(contents, options["sheet"])
            expected = forecast(plan, register)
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
            "{project} has {patients} patients, {cases} cases and {images} images.".format(
                project=project, **totals
            ),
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
        raise Refusal(f"The sheet {path} does not exist.")
    if malformed := [pair for pair in columns if "=" not in pair]:
        raise Refusal(f"Write --column as FIELD=COLUMN, not “{malformed[0]}”.")
    chosen: dict[str, dict[str, str]] = {}
    for rule in values:
        field, _, pair = rule.partition(":")
        source, equals, target = pair.rpartition("=")
        if not equals:
            raise Refusal(f"Write --value as FIELD:SOURCE=TARGET, not “{rule}”.")
        chosen.setdefault(folded(field), {})[source] = target
    by_field = {folded(field): column for field, _, column in (pair.partition("=") for pair in columns)}
    return SheetMapping(project, read_sheet(path), by_field, chosen)


def _strays(contents: Contents, sheet: Path | None) -> list[Remark]:
    unused = [name for name in contents.sheets if not sheet or Path(name).name != sheet.name]
    return [
        *(Remark(name, "It is a sheet. Name it with --sheet to use it.") for name in unused),
        *(Remark(name, "It is a project archive. Use import-archive.") for name in contents.archives),
    ]


def _notes(mapping: SheetMapping | None, contents: Contents, expected: Forecast) -> list[str]:
    notes = [f"{name} holds outlines: add them with import-annotations." for name in contents.outlines]
    if mapping is None:
        return notes
    notes.append(
        "Columns: " + ", ".join(f"{name}={column}" for name, column in sorted(mapping.columns.items()))
    )
    if mapping.other_columns:
        notes.append("Kept as extra fields: " + ", ".join(mapping.other_columns))
    if mapping.sheet.other_worksheets:
        notes.append("Worksheets not read: " + ", ".join(mapping.sheet.other_worksheets))
    if expected.files_without_row:
        notes.append(f"{expected.files_without_row} files have no row, so no diagnosis comes with them.")
    for column in sizes_without_unit(mapping.sheet, mapping.columns):
        notes.append(f"“{column}” states no unit: add --column size_mm={column} or size_cm={column}.")
    for name, terms in mapping.terms.items():
        for term in terms.values():
            if term.target is None:
                notes.append(f'Not understood: add --value "{name}:{term.source}=VALUE".')
            elif folded(term.target) != folded(term.source):
                notes.append(f"Read {name} “{term.source}” as {term.target or 'unknown'}.")
    return notes


def _assumed_patients(mapping: SheetMapping | None, expected: Forecast) -> list[str]:
    if not expected.assumed_patients:
        return []
    warning = (
        f"Warning: no patient is named for {expected.assumed_patients} cases, so each counts as a patient. "
        "Training can then put one person on both sides of a split."
    )
    likely = likely_patients(mapping.sheet, mapping.columns) if mapping else {}
    advice = [
        f"If the {count} values of “{column}” are patients, import again with "
        f"--column {shlex.quote(f'patient={column}')}."
        for column, count in likely.items()
    ]
    return [warning, *(advice or ["Before you train, import a sheet with the columns file and patient."])]


def _refused(remark: Remark) -> str:
    where = filter(None, (remark.row and f"row {remark.row}", remark.file))
    return f"Refused {', '.join(map(str, where))}: {remark.reason}"


def _would(expected: Forecast) -> list[str]:
    tallies = {"patients": expected.patients, "cases": expected.cases, "images": expected.images}
    return [f"Would add {tally.added} {name}, and update {tally.updated}." for name, tally in tallies.items()]


def _did(report: dict[str, Any]) -> list[str]:
    images = f"Added {report['added']} images; {report['known']} were already there."
    return (
        [images, f"Wrote {report['records']} rows that brought no file."] if report["records"] else [images]
    )
