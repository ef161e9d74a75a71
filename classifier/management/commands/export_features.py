from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from annotations.management.export_options import chosen_site, new_file
from annotations.models import Part
from annotations.models.exports import FEATURE_PARTS
from classifier.models import SlideFeatures
from classifier.services.features.exporting import FeatureZip
from classifier.services.features.listing import StoredSet, stored_sets
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects import audit
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Write the stored features of a project's slides to a zip of HDF5 files, or list them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", type=Path, nargs="?", help="the zip to create; without it, a list")
        parser.add_argument("--features", type=int, metavar="NUMBER", help="which, if several are stored")
        parser.add_argument(
            "--layout", choices=[one.value for one in FEATURE_PARTS], default=Part.TRIDENT.value
        )
        parser.add_argument("--site", help="only this site's slides")

    def run(self, **options: Any) -> Output:
        project, path = project_named(options["project"]), options["file"]
        site = chosen_site(project, options["site"])
        sets = stored_sets(SlideFeatures.objects.filter(image__project=project))
        listed = "\n".join(map(_line, sets)) or _("No features are stored. Train a model on slides first.")
        if path is None:
            return Output(listed, {"features": [one.as_json() for one in sets]})
        chosen = [one for one in sets if options["features"] in (None, one.feature_set.pk)]
        if len(chosen) != 1:
            choose = _("Choose one of these with --features:\n%(choices)s")
            raise Refusal(choose % {"choices": listed} if sets else listed)
        zipped = FeatureZip(chosen[0].feature_set, Part(options["layout"]), site)
        with new_file(path) as target, progress_bar() as progress:
            totals = zipped.write(target, progress)
        detail = {"parts": [zipped.layout], "site": site and site.pk}
        audit.record("export.written", project=project, actor=None, target=project, **detail)
        facts = {"file": str(path), "slides": totals["images"], "left_out": totals["left_out"]}
        lines = [_("Wrote %(file)s. Slides: %(slides)d.") % facts]
        if totals["left_out"]:
            lines.append(_("Slides left out: %(left_out)d. The zip's left_out.csv says why.") % facts)
        return Output("\n".join(lines), facts)


def _line(stored: StoredSet) -> str:
    line = _(
        "%(id)d: %(backbone)s (pooling %(pooling)s, views %(views)d), %(size)d px at %(microns)g µm per "
        "pixel. Slides: %(slides)d, tiles: %(tiles)d, disk: %(disk)s."
    )
    return line % (stored.as_json() | {"disk": filesizeformat(stored.bytes)})
