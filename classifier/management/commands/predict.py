from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.services.importing.images import files_under
from classifier.models import Predictor
from classifier.services.predictors.origins import predictor_named
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Score a folder of new images with an experiment's final model."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("experiment", help="its number, as `train` prints it, or its name")
        parser.add_argument("folder", type=Path)

    def run(self, **options: Any) -> Output:
        predictor = predictor_named(project_named(options["project"]), options["experiment"])
        files = files_under(options["folder"])
        if not files:
            raise Refusal(_("%(folder)s holds no files.") % {"folder": options["folder"]})
        # Here, so that listing the commands does not load torch.
        from classifier.services.inference.image_files import FileScorer

        scorer = FileScorer(predictor)
        with progress_bar() as progress:
            report = scorer.score_files(files, progress)

        lines = [
            *(
                "  ".join(
                    [f"{one.score:.3f}", _call(predictor, one.call, one.positive), one.file, *one.warnings]
                )
                for one in report.predictions
            ),
            *(_("Refused %(file)s: %(reason)s") % vars(one) for one in report.refused),
            scorer.sampling,
            _("A score of %(threshold).3g or more is positive. For research, not diagnosis.")
            % {"threshold": predictor.threshold},
        ]
        facts = {"experiment": predictor.pk, "sampling": scorer.sampling, "threshold": predictor.threshold}
        return Output("\n".join(lines), facts | asdict(report))


def _call(predictor: Predictor, call: str, positive: bool) -> str:
    return call if predictor.grades else " / ".join(predictor.positive if positive else predictor.negative)
