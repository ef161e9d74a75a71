from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.formats.companions import companions_around
from annotations.formats.imagej import is_roi_set
from annotations.formats.outlines import NO_CLASS, tidy
from annotations.formats.roboflow import Resizing
from annotations.models import Region
from annotations.services.importing.contents import unzipped
from annotations.services.importing.images import files_under
from annotations.services.outlines.frames import may_be_resized
from annotations.services.outlines.importer import OutlineImporter
from annotations.services.outlines.plan import OutlinePlan, plan_outlines
from annotations.services.outlines.report import ChangeLine, Decision, OutlineChoices, OutlineRemark
from annotations.sheets.zips import is_zip
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.models import Project
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Import outlines drawn in another tool, from a file, a folder or a zip."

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
        parser.add_argument(
            "--image",
            action="append",
            default=[],
            metavar="[LISTED=]NAME",
            help="the image of a single file, or of a file or a picture that is listed under another name",
        )
        parser.add_argument(
            "--unrotated", action="store_true", help="the tool ignored the pictures' EXIF turn"
        )
        parser.add_argument(
            "--resized",
            choices=[way.value for way in Resizing],
            default="",
            help="how the tool brought the pictures to other proportions: fit adds bars, and fill crops",
        )
        changes = parser.add_mutually_exclusive_group()
        changes.add_argument("--accept", action="store_true", help="replace the regions that have changed")
        changes.add_argument("--keep-both", action="store_true", help="add changed outlines beside the old")

    def run(self, **options: Any) -> Output:
        project, path = project_named(options["project"]), options["path"]
        if not path.exists():
            raise Refusal(_("%(path)s does not exist.") % {"path": path})
        with TemporaryDirectory() as scratch:
            plan = _plan(project, path, options["image"], Path(scratch))
        _require_something_to_import(plan)
        decided = (
            Decision.ACCEPT if options["accept"] else Decision.KEEP_BOTH if options["keep_both"] else None
        )
        choices = OutlineChoices(
            _labels(plan, options["label"], options["skip"]),
            unrotated=options["unrotated"],
            resized=options["resized"],
            otherwise=decided or Decision.HOLD,
        )
        with progress_bar() as progress:
            report = OutlineImporter(project, choices, actor=None).run(plan, progress)

        total = Region.objects.present().filter(image__project=project).count()
        lines = [
            *(_("Skipped: %(place)s: %(reason)s") % _about(one) for one in report.skipped),
            *(_("Repaired: %(place)s: %(reason)s") % _about(one) for one in report.repaired),
            *(_("To check: %(place)s: %(reason)s") % _about(one) for one in report.to_check),
            *(_("Changed: %(image)s: %(old)s → %(new)s") % _sides(one) for one in report.changes),
            *(_("Held: %(image)s: %(old)s → %(new)s. %(reason)s") % _sides(one) for one in report.held),
            *(_("New label: %(name)s") % {"name": name} for name in report.new_labels),
            _("Regions added: %(added)d. Already there: %(known)d.")
            % {"added": report.added, "known": report.known},
            ngettext("%(project)s has %(count)d region.", "%(project)s has %(count)d regions.", total)
            % {"project": project, "count": total},
        ]
        lines += _advice(plan)
        if not options["resized"] and any(
            may_be_resized(match) for file in plan.files for match in file.placed
        ):
            lines.append(_("If your tool resized the pictures, say how: --resized stretch, fit or fill."))
        if report.held:
            lines.append(_("To make the held changes, import again with --accept. Or use --keep-both."))
        regions = report.added + report.known + report.replaced
        document = {"regions": regions, "regions_in_project": total, **report.as_json()}
        return Output("\n".join(lines), document)


def _plan(project: Project, path: Path, named: list[str], scratch: Path) -> OutlinePlan:
    files = files_under(path) if path.is_dir() else {path.name: path}
    is_many = path.is_dir() or is_zip(path.name)
    # Any other zip in a folder may hold gigabytes of slides.
    zips = {name: file for name, file in files.items() if is_zip(name) and (file == path or is_roi_set(file))}
    files |= unzipped(zips, scratch)
    around = {} if is_zip(path.name) else companions_around(path if path.is_dir() else path.parent)
    planned = partial(plan_outlines, files, project.images.all(), among_others=is_many, around=around)
    if not (plan := planned()).files:
        raise Refusal(_("%(path)s holds no outline files.") % {"path": path})
    chosen = {key: name for typed in named for key, name in _chosen(plan, typed).items()}
    return planned(chosen) if chosen else plan


def _chosen(plan: OutlinePlan, typed: str) -> dict[str, str]:
    listed, _equals, name = typed.partition("=")
    if keys := [one.key for one in plan.matches if name and listed in (one.key, one.name, one.path)]:
        return dict.fromkeys(keys, name)
    drawn = [match for file in plan.files for match in file.matches] or plan.matches
    # Each of ImageJ's shapes is a file.
    is_several = len(drawn) > 1 and any(match.format != "imagej" for match in drawn)
    if is_several or not all(match.is_alone for match in drawn):
        raise Refusal(_("These outlines are of several pictures. Write --image as LISTED=NAME."))
    return {match.key: typed for match in drawn}


def _sides(line: ChangeLine) -> dict[str, str]:
    return {"image": line.image, "old": line.old or "–", "new": line.new or "–", "reason": line.reason}


def _require_something_to_import(plan: OutlinePlan) -> None:
    if any(file.placed for file in plan.files):
        return
    for file in plan.files:
        if problem := file.problem or next((match.problem for match in file.unplaced), ""):
            text = _("Nothing was imported. %(file)s: %(problem)s")
            raise Refusal(" ".join([text % {"file": file.name, "problem": problem}, *_advice(plan)]))


def _advice(plan: OutlinePlan) -> list[str]:
    has_namesakes = any(match.has_namesakes for file in plan.files for match in file.unplaced)
    return [
        _("To name an image, use --image NAME, or --image LISTED=NAME for one of several.")
    ] * has_namesakes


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
