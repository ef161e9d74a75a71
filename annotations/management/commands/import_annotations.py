from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.formats.outlines import NO_CLASS, tidy
from annotations.models import Region
from annotations.services.importing.images import files_under
from annotations.services.outlines.importer import OutlineChoices, OutlineImporter, OutlineRemark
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
            raise Refusal(_("%(path)s does not exist.") % {"path": path})
        if options["image"] and path.is_dir():
            raise Refusal(_("--image goes with a single file, not with a folder."))
        files = outline_files(files_under(path)) if path.is_dir() else {path.name: path}
        if not files:
            raise Refusal(_("%(path)s holds no outline files.") % {"path": path})
        plan = plan_outlines(files, project.images.all(), {path.name: options["image"]})
        _require_something_to_import(plan)
        choices = OutlineChoices(
            _labels(plan, options["label"], options["skip"]), unrotated=options["unrotated"]
        )
        with progress_bar() as progress:
            report = OutlineImporter(project, choices, actor=None).run(plan, progress)

        total = Region.objects.present().filter(image__project=project).count()
        lines = [
            *(_("Skipped: %(place)s: %(reason)s") % _about(one) for one in report.skipped),
            *(_("Repaired: %(place)s: %(reason)s") % _about(one) for one in report.repaired),
            *(_("To check: %(place)s: %(reason)s") % _about(one) for one in report.to_check),
            *(_("New label: %(name)s") % {"name": name} for name in report.new_labels),
            _("Regions added: %(added)d. Already there: %(known)d.")
            % {"added": report.added, "known": report.known},
            ngettext("%(project)s has %(count)d region.", "%(project)s has %(count)d regions.", total)
            % {"project": project, "count": total},
        ]
        document = {"regions": report.added + report.known, "regions_in_project": total, **report.as_json()}
        return Output("\n".join(lines), document)


def _require_something_to_import(plan: OutlinePlan) -> None:
    if any(file.placed for file in plan.files):
        return
    for file in plan.files:
        if problem := file.problem or next((match.problem for match in file.unplaced), ""):
            text = _("Nothing was imported. %(file)s: %(problem)s")
            raise Refusal(text % {"file": file.name, "problem": problem})


def _labels(plan: OutlinePlan, pairs: list[str], skipped: list[str]) -> dict[str, str | None]:
    if unpaired := [pair for pair in pairs if "=" not in pair]:
        raise Refusal(_("Write --label as SOURCE=LABEL, not “%(typed)s”.") % {"typed": unpaired[0]})
    wishes: dict[str, str | None] = dict(pair.rpartition("=")[::2] for pair in pairs)
    classes = {name or NO_CLASS: name for name in plan.classes}
    labels: dict[str, str | None] = {}
    # Exact spellings come last, so that “Tumor” and “tumor” can still go different ways.
    exact: dict[str, str | None] = {}
    for source, label in (wishes | dict.fromkeys(skipped)).items():
        alike = [name for shown, name in classes.items() if shown.casefold() == tidy(source).casefold()]
        if not alike:
            raise Refusal(
                _("No shape has the class “%(name)s”. The classes are: %(classes)s.")
                % {"name": source, "classes": ", ".join([*classes][:30])}
            )
        labels |= dict.fromkeys(alike, label)
        if source in classes:
            exact[classes[source]] = label
    return labels | exact


def _about(remark: OutlineRemark) -> dict[str, str]:
    place = ", ".join(filter(None, (remark.file, remark.image)))
    if remark.shape:
        place = _("%(place)s, shape %(number)d") % {"place": place, "number": remark.shape}
    return {"place": place, "reason": remark.reason}
