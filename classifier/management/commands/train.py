from typing import Any

from django.core.management import CommandParser
from django.db.models import Sum
from django.utils.translation import gettext as _

from annotations.services.records.duplicates import open_pairs
from annotations.services.tissue.finding import find_missing
from classifier.management.plan_options import add_plan_options, plan_from
from classifier.models import Dataset, Experiment, Learner, Unit
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.by_grade import cohort_by_grade
from classifier.services.evaluation.figures import (
    MAIN_FIGURES,
    PER_UNIT,
    figure,
    grades_in_words,
    learners_in,
    remarks,
)
from classifier.services.evaluation.performance import HeldOutCohort
from classifier.services.predictors.origins import predictor_named, require_training
from classifier.services.training.experiments import draft_experiment, start_draft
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
                    "Warning: some pictures look alike. Patients who share a picture count as one, but a "
                    "diagnosis may be wrong. Pairs to resolve on the project's Duplicates page: %(pairs)d."
                )
                % {"pairs": pairs}
            )
        with progress_bar() as progress:
            find_missing(project.images.all(), progress)
        draft = draft_experiment(project, plan, split)
        if embedding := draft.embedding(project):
            self.stderr.write(" ".join(embedding.sentences()))
        experiment = start_draft(project=project, draft=draft, name=options["name"] or "", actor=None)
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
        "kinds": dataset.domain["kinds"],
        "unit": dataset.unit,
        "threshold": experiment.threshold,
        "dataset": {
            "sha256": dataset.sha256,
            "samples": dataset.samples.count(),
            "tiles": _tiles(dataset),
            "microns_per_pixel": dataset.microns_per_pixel,
            "left_out": dataset.left_out,
            **RegionOrigins.of(dataset).as_json(),
        },
        "outliner": experiment.outliner_id,
        "environment": experiment.environment,
    }
    for unit, comparison in units.items():
        prefix = "" if unit == Unit.CASE else f"{unit}_"
        for learner, found in learners_in(comparison).items():
            document[unit if learner == Learner.MODEL else f"{prefix}{learner}_baseline"] = found.as_json()
    cohort = HeldOutCohort(experiment, locked=False)
    if graded := cohort_by_grade(cohort, experiment.threshold):
        document["by_grade"] = graded.as_json()
    return document | best_of(cohort).as_json()


def _as_text(experiment: Experiment) -> str:
    dataset, headline = experiment.dataset, experiment.headline
    learners = learners_in(headline)
    data = {
        "samples": dataset.samples.count(),
        "tiles": _tiles(dataset),
        "size": dataset.size,
        "protocol": experiment.split.protocol,
        "positive": ", ".join(dataset.positive),
    }
    said = (
        _(
            "%(samples)d slides in %(tiles)d tiles of %(size)d px, split by patient (%(protocol)s). "
            "Positive: %(positive)s."
        )
        if dataset.of_slides
        else _("%(samples)d samples of %(size)d px, split by patient (%(protocol)s). Positive: %(positive)s.")
    )
    lines = [
        _("Experiment %(number)d: %(name)s") % {"number": experiment.pk, "name": experiment.name},
        said % data,
        *(
            _("Left out: %(what)s: %(count)d") % {"what": what, "count": count}
            for what, count in dataset.omissions
        ),
        *RegionOrigins.of(dataset).sentences,
        "",
        _row(f"{PER_UNIT[Unit(dataset.unit)]}, {_('95% CI')}", *(str(one.label) for one in learners)),
    ]
    for name, title in MAIN_FIGURES.items():
        lines.append(_row(str(title), *(figure(getattr(one, name)) for one in learners.values())))
    if why := headline.model.balanced_accuracy.why or headline.model.auc.why:
        lines += ["", _("Undefined: %(why)s") % {"why": _(why)}]
    cohort = HeldOutCohort(experiment, locked=False)
    if graded := cohort_by_grade(cohort, experiment.threshold):
        lines += ["", grades_in_words(graded)]
    elif experiment.plan.grades:
        lines += ["", _("The samples have only two grades, so the model tells positive from negative.")]
    for remark in remarks(best_of(cohort)):
        lines += ["", remark]
    return "\n".join(lines)


def _tiles(dataset: Dataset) -> int | None:
    return dataset.samples.aggregate(total=Sum("tiles"))["total"]


def _row(title: str, *figures: str) -> str:
    return (f"{title:<22}" + "".join(f"{one:<34}" for one in figures)).rstrip()
