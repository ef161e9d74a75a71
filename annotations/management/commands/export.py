from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.management.export_options import chosen_site, new_file
from annotations.management.totals import totals_in_words
from annotations.models import Part
from annotations.models.exports import FEATURE_PARTS
from annotations.services.exporting.exports import check_parts, write_export
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects import audit
from oralsite.projects.services.projects import project_named

ADDITIONS = (Part.IMAGES, Part.DATES, Part.ORIGINALS)
FORMATS = [part.value for part in Part if part not in (*ADDITIONS, *FEATURE_PARTS)]


class Command(OralsiteCommand):
    help = "Write a project's tables and outlines, or its whole archive, to a zip."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", type=Path, help="the zip to create")
        parser.add_argument(
            "--format", action="append", choices=FORMATS, help="may be repeated; by default, csv and qupath"
        )
        parser.add_argument("--site", help="only this site's patients")
        parser.add_argument("--images", action="store_true", help="add the pictures, without any metadata")
        parser.add_argument("--dates", action="store_true", help="add dates, which can identify a patient")
        parser.add_argument(
            "--originals", action="store_true", help="add the uploaded files, headers and all, to an archive"
        )

    def run(self, **options: Any) -> Output:
        project, path = project_named(options["project"]), options["file"]
        site = chosen_site(project, options["site"])
        parts = {*(options["format"] or [Part.CSV, Part.QUPATH])}
        parts |= {part for part in ADDITIONS if options[part]}
        check_parts(parts, site)
        with new_file(path) as target, progress_bar() as progress:
            totals = write_export(project=project, parts=parts, site=site, target=target, progress=progress)
        detail = {"parts": sorted(parts), "site": site and site.pk}
        audit.record("export.written", project=project, actor=None, target=project, **detail)
        lines = [_("Wrote %(file)s.") % {"file": path}, totals_in_words(totals)]
        return Output("\n".join(lines), {"file": str(path), **totals})
