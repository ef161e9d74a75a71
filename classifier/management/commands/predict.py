from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.services.importing.images import files_under
from classifier.services.datasets.declarations import sites_named
from classifier.services.familiarity.verdicts import unchecked_in_words
from classifier.services.inference.thresholds import threshold_in_words
from classifier.services.predictors.origins import predictor_named
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal

if TYPE_CHECKING:
    from classifier.services.inference.image_files import ScoredFile

INDENT = " " * 7


class Command(OralsiteCommand):
    help = "Score a folder of new images with an experiment's final model."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("experiment", help="its number, as `train` prints it, or its name")
        parser.add_argument("folder", type=Path)
        parser.add_argument("--site", help="where the images come from, if a lead has accepted that site")

    def run(self, **options: Any) -> Output:
        predictor = predictor_named(project_named(options["project"]), options["experiment"])
        site = sites_named(predictor.project, [options["site"]])[0] if options["site"] else None
        files = files_under(options["folder"])
        if not files:
            raise Refusal(_("%(folder)s holds no files.") % {"folder": options["folder"]})
        # Here, so that listing the commands does not load torch.
        from classifier.services.inference.image_files import FileScorer

        with progress_bar() as progress:
            scorer = FileScorer(predictor, progress, site)
            report = scorer.score_files(files, progress)

        withheld = sum(one.familiar is False for one in report.predictions)
        unchecked = unchecked_in_words(scorer.unchecked) if scorer.unchecked else None
        lines = [
            *(line for one in report.predictions for line in _lines(one)),
            *(_("Refused %(file)s: %(reason)s") % vars(one) for one in report.refused),
            scorer.sampling,
            unchecked
            or _("Unfamiliar images, which have no call: %(count)d of %(total)d.")
            % {"count": withheld, "total": len(report.predictions)},
            f"{threshold_in_words(scorer.point)} {_('For research, not diagnosis.')}",
        ]
        facts = {
            "experiment": predictor.pk,
            "outliner": predictor.outliner_id,
            "sampling": scorer.sampling,
            "threshold": scorer.point.threshold,
            "operating_point": scorer.point.name or None,
            "unfamiliar": withheld,
            "unchecked": unchecked,
        }
        return Output("\n".join(lines), facts | asdict(report))


def _lines(found: "ScoredFile") -> Iterator[str]:
    yield "  ".join([f"{found.score:.3f}", found.call or _("unfamiliar"), found.file, *found.warnings])
    if found.probabilities:
        yield INDENT + ", ".join(f"{grade} {share:.2f}" for grade, share in found.probabilities.items())
    if found.nearest:
        yield INDENT + _("Nearest training images: %(names)s") % {"names": ", ".join(found.nearest)}
