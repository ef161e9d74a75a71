from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotations.formats.outlines import NO_CLASS, tidy
from annotations.models import Region
from annotations.services.importing.images import files_under
from annotations.services.outlines.importer import Finding, OutlineChoices, OutlineImporter
from annotations.services.outlines.plan import OutlinePlan, outline_files, plan_outlines
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Import outlines drawn in another tool, from a file or a folder."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("path", type=Path)
        parser.add_argument(
            "--label",
            action="append",
            default=[],
            metavar="SOURCE=LABEL",
            help="give a class or a colour such as #00FF00 this label; SOURCE= gives it none",
        )
        parser.add_argument("--skip", action="append", default=[], metavar="SOURCE", help="leave a class out")
        parser.add_argument("--image", help="the image of a single file, where the names do not match")
        parser.add_argument(
            "--unrotated", action="store_true", help="the tool ignored the pictures' EXIF turn"
        )

    def run(self, **options: Any) -> Output:
        project, path = project_named(options["project"]), options["path"]
        if not path.exists():
            raise Refusal(f"{path} does not exist.")
        if options["image"] and path.is_dir():
            raise Refusal("--image goes with a single file, not with a folder.")
        files = outline_files(files_under(path)) if path.is_dir() else {path.name: path}
        if not files:
            raise Refusal(f"{path} holds no outline files.")
        plan = plan_outlines(files, project.images.all(), {path.name: options["image"]})
        _require_something_to_import(plan)
        choices = OutlineChoices(
            _labels(plan, options["label"], options["skip"]), unrotated=options["unrotated"]
        )
        with progress_bar() as progress:
            report = OutlineImporter(project, choices, actor=None).run(plan, progress)

        total = Region.objects.present().filter(image__project=project).count()
        lines = [
            *(_line("Skipped", finding) for finding in report.skipped),
            *(_line("Repaired", finding) for finding in report.repaired),
            *(_line("Check", finding) for finding in report.to_check),
            *(f"New label: {name}" for name in report.new_labels),
            f"Added {report.added} regions; {report.known} were already there. {project} has {total}.",
        ]
        document = {"regions": report.added + report.known, "regions_in_project": total, **report.as_json()}
        return Output("\n".join(lines), document)


def _require_something_to_import(plan: OutlinePlan) -> None:
    if any(file.placed for file in plan.files):
        return
    for file in plan.files:
        if problem := file.problem or next((match.problem for match in file.unplaced), ""):
            raise Refusal(f"Nothing was imported. {file.name}: {problem}")


def _labels(plan: OutlinePlan, pairs: list[str], skipped: list[str]) -> dict[str, str | None]:
    if unpaired := [pair for pair in pairs if "=" not in pair]:
        raise Refusal(f"Write --label as SOURCE=LABEL, not “{unpaired[0]}”.")
    wishes: dict[str, str | None] = dict(pair.rpartition("=")[::2] for pair in pairs)
    classes = {name or NO_CLASS: name for name in plan.classes}
    labels: dict[str, str | None] = {}
    # Exact spellings come last, so that “Tumor” and “tumor” can still go different ways.
    exact: dict[str, str | None] = {}
    for source, label in (wishes | dict.fromkeys(skipped)).items():
        alike = [name for shown, name in classes.items() if shown.casefold() == tidy(source).casefold()]
        if not alike:
            raise Refusal(
                f"No shape has the class “{source}”. The classes are: {', '.join([*classes][:30])}."
            )
        labels |= dict.fromkeys(alike, label)
        if source in classes:
            exact[classes[source]] = label
    return labels | exact


def _line(what: str, finding: Finding) -> str:
    place = [finding.file, finding.image, f"shape {finding.shape}" if finding.shape else ""]
    return f"{what} {', '.join(filter(None, place))}: {finding.reason}"
