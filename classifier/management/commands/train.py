from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.services.records.duplicates import open_pairs
from classifier.management.plan_options import add_plan_options, plan_from
from classifier.models import Experiment, Unit
from classifier.services.evaluation.figures import MAIN_FIGURES, PER_UNIT, figure
from classifier.services.predictors.origins import predictor_named, require_training
from classifier.services.training.experiments import start_experiment
from oralsite.jobs.runner import wait_for
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.services.projects import project_named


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
        split = None
        if options["folds_of"]:
            split = require_training(predictor_named(project, options["folds_of"])).split
        if pairs := open_pairs(project, None).count():
            self.stderr.write(
                _(
                    "Warning: look-alike pictures under different patients or diagnoses can distort the "
                    "results. Pairs to resolve on the project's Duplicates page: %(pairs)d."
                )
                % {"pairs": pairs}
            )
        experiment = start_experiment(
            project=project, plan=plan, name=options["name"] or "", split=split, actor=None
        )
        with progress_bar() as progress:
            wait_for(experiment.job, progress)
        experiment = Experiment.objects.get(pk=experiment.pk)
        return Output(_as_text(experiment), _as_json(experiment))


def _as_json(experiment: Experiment) -> dict[str, Any]:
    dataset, units = experiment.dataset, experiment.results.units
    document = {
        "experiment": experiment.pk,
        "name": experiment.name,
        "plan": experiment.stored_plan,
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
    data = {
        "samples": dataset.samples.count(),
        "size": dataset.size,
        "protocol": experiment.split.protocol,
        "positive": ", ".join(dataset.positive),
    }
    lines = [
        _("Experiment %(number)d: %(name)s") % {"number": experiment.pk, "name": experiment.name},
        _("%(samples)d samples of %(size)d px, split by patient (%(protocol)s). Positive: %(positive)s.")
        % data,
        *(
            _("Left out: %(what)s: %(count)d") % {"what": what, "count": count}
            for what, count in dataset.omissions
        ),
        "",
        _row(f"{PER_UNIT[Unit(dataset.unit)]}, {_('95% CI')}", _("Model"), _("Colour only")),
    ]
    for name, title in MAIN_FIGURES.items():
        lines.append(
            _row(str(title), figure(getattr(headline.model, name)), figure(getattr(headline.colour, name)))
        )
    if why := headline.model.balanced_accuracy.why:
        lines += ["", _("Undefined: %(why)s") % {"why": _(why)}]
    elif not headline.beats_colour:
        lines += ["", _("Warning: the model does not beat colour alone.")]
    return "\n".join(lines)


def _row(title: str, model: str, colour: str) -> str:
    return f"{title:<22}{model:<34}{colour}"
