import shlex
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.management.import_diff import diff_in_words
from annotations.management.sheet_options import add_sheet_arguments, mapping_from, sheet_notes
from annotations.management.totals import totals_in_words
from annotations.models import ImageKind
from annotations.services.importing.contents import Contents, sort_files, unzipped
from annotations.services.importing.images import files_under
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.planning.diff import EVERYTHING
from annotations.services.importing.planning.forecast import Forecast, forecast
from annotations.services.importing.planning.plan import plan_import
from annotations.services.importing.planning.rows import Remark
from annotations.services.importing.run import carry_out, delivery_of, new_import
from annotations.sheets.columns import likely_patients
from annotations.sheets.zips import is_zip
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.progress import part_of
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
        add_sheet_arguments(parser)
        parser.add_argument(
            "--accept", action="store_true", help="also make the changes that would be held back"
        )
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and write nothing")

    def run(self, **options: Any) -> Output:
        project, mapping = project_named(options["project"]), None
        if options["sheet"]:
            mapping = mapping_from(project, options)
        elif not options["folder"]:
            raise Refusal(_("Name a folder of images, a --sheet, or both."))

        with TemporaryDirectory() as scratch, progress_bar() as progress:
            files = unzipped(_files(options["folder"], options["sheet"]), Path(scratch))
            contents = sort_files(files, part_of(progress, 0, 0.05))
            if contents.images and not options["kind"]:
                raise Refusal(_("Say what the images are: --kind histology or photograph."))
            delivery = delivery_of(project, contents, mapping, accepted=[EVERYTHING] * options["accept"])
            if options["dry_run"]:
                plan = plan_import(delivery)
                expected, diff = forecast(plan), plan.diff_as_json()
                report: dict[str, Any] = {"refused": [asdict(remark) for remark in plan.refused]}
            else:
                source, rest = new_import(project, actor=None), part_of(progress, 0.05, 1)
                done = carry_out(delivery, files, kind=options["kind"], source=source, progress=rest)
                expected, diff, report = done.planned, done.diff, done.report
        report["refused"] += [asdict(remark) for remark in _strays(contents, options["sheet"])]

        totals = {name: getattr(project, name).count() for name in ("patients", "cases", "images")}
        notes = (sheet_notes(mapping, options) if mapping else []) + _notes(mapping, contents, expected)
        warnings = _assumed_patients(mapping, expected)
        lines = [
            *notes,
            *(_refused(Remark(**remark)) for remark in report["refused"]),
            *diff_in_words(
                _("To change: %(count)d.") if options["dry_run"] else _("Changed: %(count)d."),
                diff["changes"],
            ),
            *diff_in_words(_("Held back: %(count)d. Add --accept to make these changes too."), diff["held"]),
            *(_would(expected) if options["dry_run"] else _did(report)),
            _("Now in “%(project)s”. %(totals)s") % {"project": project, "totals": totals_in_words(totals)},
            *warnings,
        ]
        found = {"outlines": contents.outlines, "notes": notes + warnings, "planned": asdict(expected)}
        return Output("\n".join(lines), {**totals, **report, **diff, **found})


def _files(source: Path | None, sheet: Path | None) -> dict[str, Path]:
    if source is None:
        return {}
    if source.is_file() and is_zip(source.name):
        return {source.name: source}
    return {name: path for name, path in files_under(source).items() if not (sheet and path.samefile(sheet))}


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
    if expected.new_sites:
        notes.append(_("New sites: %(names)s.") % {"names": ", ".join(expected.new_sites)})
    if count := expected.files_without_row:
        text = ngettext(
            "%(count)d file has no row, so no diagnosis comes with it.",
            "%(count)d files have no row, so no diagnosis comes with them.",
            count,
        )
        notes.append(text % {"count": count})
    if count := expected.beside_waiting:
        text = ngettext(
            "%(count)d picture gets a case of its own, though its patient has a case without a picture.",
            "%(count)d pictures get cases of their own, though their patients have cases without a picture.",
            count,
        )
        notes += [text % {"count": count}, _("To put them together, give the case in the sheet.")]
    if count := expected.unkept_image_rows:
        text = ngettext(
            "%(count)d row gives the kind, scale or camera of an image that is not here. That is not kept.",
            "%(count)d rows give the kind, scale or camera of images that are not here. That is not kept.",
            count,
        )
        notes.append(text % {"count": count})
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
    if report["records"]:
        lines.append(_("Rows without a new image: %(records)d.") % report)
    if report["import"]:
        lines.append(_("This was import %(import)d. undo-import takes it back.") % report)
    else:
        lines.append(_("Nothing was added or changed."))
    return lines
