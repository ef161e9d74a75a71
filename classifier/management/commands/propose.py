from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.models import Label
from annotations.services.importing.images import files_under
from classifier.models import Outliner, Proposal
from classifier.services.outlining.descriptions import proposal_as_json, scale_in_words
from classifier.services.outlining.proposing import refused_in, require_mucosa_fits, start_proposing
from classifier.services.outlining.teaching import labels_named, outliner_named
from oralsite.jobs.runner import wait_for
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.progress import Progress
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal

Outcomes = Iterator[tuple[str, Proposal | Refusal]]


class Command(OralsiteCommand):
    help = "Propose outlines for the project's undrawn images or, storing nothing, for a folder of files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("outliner", help="its number, as `learn-outlines` prints it, or its name")
        parser.add_argument("folder", type=Path, nargs="?")
        parser.add_argument("--mucosa", metavar="LABEL", help="on photographs, also place nearby mucosa")

    def run(self, **options: Any) -> Output:
        project, folder = project_named(options["project"]), options["folder"]
        outliner = outliner_named(project, options["outliner"])
        mucosa = labels_named(project, [options["mucosa"]])[0] if options["mucosa"] else None
        images, refused = [], []
        with progress_bar() as progress:
            outcomes = (
                _of_files(outliner, folder, mucosa, progress)
                if folder
                else _stored(outliner, mucosa, progress)
            )
            for name, outcome in outcomes:
                if isinstance(outcome, Refusal):
                    refused.append({"file": name, "reason": str(outcome)})
                else:
                    images.append({"file": name, **proposal_as_json(outcome)})
        lines = [
            *map(_line, images),
            *(_("Refused %(file)s: %(reason)s") % one for one in refused),
            scale_in_words(outliner),
            _("Nothing was stored. Add --json for the outlines.")
            if folder
            else _("The proposals wait to be checked, under Images, Outliners."),
        ]
        return Output("\n".join(lines), {"outliner": outliner.pk, "images": images, "refused": refused})


def _of_files(outliner: Outliner, folder: Path, mucosa: Label | None, progress: Progress) -> Outcomes:
    require_mucosa_fits(outliner, mucosa)
    if not (files := files_under(folder)):
        raise Refusal(_("%(folder)s holds no files.") % {"folder": folder})
    # Here, so that listing the commands does not load torch.
    from classifier.services.outlining.image_files import propose_for_files

    return propose_for_files(outliner, files, mucosa, progress)


def _stored(outliner: Outliner, mucosa: Label | None, progress: Progress) -> Outcomes:
    job = start_proposing(outliner=outliner, images=outliner.project.images.all(), mucosa=mucosa, actor=None)
    wait_for(job, progress)
    for one in outliner.proposals.filter(created_at__gte=job.created_at).select_related("image"):
        yield one.image.name, one
    for image, reason in refused_in(job):
        yield image.name, Refusal(reason)


def _line(found: dict[str, Any]) -> str:
    counts = {"regions": len(found["regions"]), "cutouts": len(found["cutouts"])}
    return _("%(file)s: certainty %(certainty).2f, polygons %(regions)d, cutouts %(cutouts)d") % (
        found | counts
    )
