from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotations.services.importing.images import files_under
from classifier.models import Dataset
from classifier.services.training.experiments import experiment_named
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
        experiment = experiment_named(project_named(options["project"]), options["experiment"])
        files = files_under(options["folder"])
        if not files:
            raise Refusal(f"{options['folder']} holds no files.")
        # Here, so that listing the commands does not load torch.
        from classifier.services.inference.image_files import Predictor

        predictor = Predictor(experiment)
        with progress_bar() as progress:
            report = predictor.score_files(files, progress)

        dataset = experiment.dataset
        lines = [
            *(
                "  ".join(
                    [f"{one.score:.3f}", _call(dataset, one.call, one.positive), one.file, *one.warnings]
                )
                for one in report.predictions
            ),
            *(f"Refused {one.file}: {one.reason}" for one in report.refused),
            predictor.sampling,
            f"A score of {predictor.threshold:.3g} or more is positive. For research, not diagnosis.",
        ]
        facts = {
            "experiment": experiment.pk,
            "sampling": predictor.sampling,
            "threshold": predictor.threshold,
        }
        return Output("\n".join(lines), facts | asdict(report))


def _call(dataset: Dataset, call: str, positive: bool) -> str:
    return call if dataset.grades else " or ".join(dataset.positive if positive else dataset.negative)
