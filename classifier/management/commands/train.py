from typing import Any

from django.core.management import CommandParser

from annotations.services.records.duplicates import open_pairs
from classifier.management.figures import figure
from classifier.management.plan_options import add_plan_options, plan_from
from classifier.models import Experiment, Unit
from classifier.services.training.experiments import experiment_named, start_experiment
from oralsite.jobs.runner import wait_for
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.services.projects import project_named

FIGURES = {
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
}


class Command(OralsiteCommand):
    help = "Train a model, and test it on held-out patients beside a colour-only baseline."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        add_plan_options(parser)
        parser.add_argument("--name")
        parser.add_argument("--folds-of", metavar="EXPERIMENT", help="reuse its folds, so that the two pair")

    def run(self, **options: Any) -> Output:
        project = project_named(options["project"])
        plan = plan_from(project, options)
        split = experiment_named(project, options["folds_of"]).split if options["folds_of"] else None
        if pairs := open_pairs(project, None).count():
            self.stderr.write(
                "Warning: look-alike pictures under different patients or diagnoses can distort the results. "
                f"Pairs to resolve on the project's Duplicates page: {pairs}."
            )
        experiment = start_experiment(
            project=project, plan=plan, name=options["name"] or "", split=split, actor=None
        )
        with progress_bar() as progress:
            wait_for(experiment.job, progress)
        experiment = Experiment.objects.get(pk=experiment.pk)
        return Output(_as_text(experiment), _as_json(experiment))


def _as_json(experiment: Experiment) -> dict[str, Any]:
    dataset, units = experiment.dataset, experiment.findings.units
    document = {
        "experiment": experiment.pk,
        "name": experiment.name,
        "plan": experiment.plan,
        "unit": dataset.unit,
        "dataset": {
            "sha256": dataset.sha256,
            "samples": dataset.samples.count(),
            "left_out": dataset.left_out,
        },
        "environment": experiment.environment,
    }
    for unit, comparison in units.items():
        prefix = "" if unit == Unit.CASE else f"{unit}_"
        document[unit] = comparison.model.as_json()
        document[f"{prefix}colour_baseline"] = comparison.colour.as_json()
        if comparison.site:
            document[f"{prefix}site_baseline"] = comparison.site.as_json()
    return document


def _as_text(experiment: Experiment) -> str:
    dataset, headline = experiment.dataset, experiment.headline
    lines = [
        f"Experiment {experiment.pk}: {experiment.name}",
        f"{dataset.samples.count()} samples of {dataset.size} px, "
        f"split by patient ({experiment.split.protocol}). Positive: {', '.join(dataset.positive)}.",
        *(f"Left out: {what.lower()}: {count}" for what, count in dataset.omissions),
        "",
        f"{f'Per {dataset.unit}, 95% CI':<22}{'Model':<34}Colour only",
    ]
    for name, title in FIGURES.items():
        ours, theirs = getattr(headline.model, name), getattr(headline.colour, name)
        lines.append(f"{title:<22}{figure(ours):<34}{figure(theirs)}")
    if why := headline.model.balanced_accuracy.why:
        lines += ["", f"Undefined: {why}"]
    elif not headline.beats_colour:
        lines += ["", "Warning: the model does not beat colour alone."]
    return "\n".join(lines)
