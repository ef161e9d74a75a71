"""The photograph paper's Tables 3 to 6, from a project's own experiments."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean, stdev

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from annotations.sheets.writer import Rows, write_xlsx
from classifier.access import whole_projects
from classifier.models import Experiment, Unit
from classifier.plans.splitting.protocols import BySite, KFold, LeaveOneOut
from classifier.services.evaluation.fold_accuracy import fold_accuracies
from frontend.pages.downloads import attachment
from frontend.reporting.blocks import Cell, count, figure, table
from frontend.reporting.numbers import digits
from oralsite.projects.roles import SEE_RESULTS

Row = list[Cell]


@dataclass(frozen=True)
class Table:
    number: int
    title: str
    header: list[str]
    groups: list[tuple[Experiment, list[Row]]]

    def sheet(self) -> Rows:
        rows = [[one.name, *row] for one, rows in self.groups for row in rows]
        return table("", self.title, [_("Model"), *self.header], rows).sheet()


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(whole_projects(request.user, SEE_RESULTS), pk=project_id)
    finished = Experiment.objects.visible_to(request.user).finished().filter(project=project)
    ticked = request.GET.getlist("id")
    tested = finished.filter(split__fold_count__gt=0).order_by("pk")
    tables = _tables([one for one in tested if not ticked or str(one.pk) in ticked])
    if "xlsx" in request.GET:
        return attachment(write_xlsx({f"Table {one.number}": one.sheet() for one in tables}), "tables.xlsx")
    context = {"project": project, "tab": "models", "tables": tables}
    return render(request, "experiments/paper_tables.html", context)


def _tables(experiments: list[Experiment]) -> list[Table]:
    def under(protocol: type) -> list[Experiment]:
        return [one for one in experiments if isinstance(one.plan.protocol, protocol)]

    spread = [_("Sites"), _("Accuracy on"), _("Folds"), _("Minimum"), _("Maximum"), _("Mean"), _("SD")]
    return [
        Table(
            3,
            _("Folds of patients: accuracy (%)"),
            spread,
            [(one, list(_over_folds(one))) for one in under(KFold)],
        ),
        Table(
            4,
            _("Leave one patient out: accuracy (%)"),
            spread,
            [(one, list(_over_folds(one))) for one in under(LeaveOneOut)],
        ),
        Table(
            5,
            _("F1, recall and precision (%, with 95% intervals), all folds pooled"),
            [_("Unit"), _("F1"), _("Recall (sensitivity)"), _("Precision (PPV)")],
            [(one, list(_per_unit(one))) for one in experiments],
        ),
        Table(
            6,
            _("Site against site: accuracy (%, with 95% intervals)"),
            [
                _("Trained on"),
                _("Tested on"),
                _("Training"),
                _("Tuning"),
                _("Test samples"),
                _("Test majority"),
            ],
            [(one, list(_across_sites(one))) for one in under(BySite)],
        ),
    ]


def _over_folds(experiment: Experiment) -> Iterator[Row]:
    folds = fold_accuracies(experiment)
    sites = ", ".join(sorted({site for fold in folds for site in fold.tested_on}))
    majority = {
        Unit.CASE: _("Test, majority per case"),
        Unit.IMAGE: _("Test, majority per image"),
        Unit.REGION: _("Test, majority per region"),
    }
    measures: dict[str, Iterable[float | None]] = {
        _("Training samples"): (fold.training for fold in folds),
        _("Tuning samples"): (fold.tuning for fold in folds),
        _("Test samples"): (fold.samples.value for fold in folds),
        majority[Unit(experiment.unit)]: (fold.units.value for fold in folds),
    }
    for title, values in measures.items():
        if known := [value for value in values if value is not None]:
            figures = min(known), max(known), fmean(known), stdev(known) if len(known) > 1 else None
            yield [Cell(sites), Cell(title), count(len(known)), *map(_share, figures)]


def _per_unit(experiment: Experiment) -> Iterator[Row]:
    for unit in (Unit.SAMPLE, Unit.REGION, Unit.CASE):
        if found := experiment.results.units.get(unit):
            model = found.model
            yield [Cell(str(unit.label).capitalize()), *map(figure, (model.f1, model.sensitivity, model.ppv))]


def _share(value: float | None) -> Cell:
    return Cell(digits(value), value=value)


def _across_sites(experiment: Experiment) -> Iterator[Row]:
    for fold in fold_accuracies(experiment):
        yield [
            Cell(", ".join(fold.trained_on)),
            Cell(", ".join(fold.tested_on)),
            _share(fold.training),
            Cell(_("nobody tuned")) if fold.tuning is None else _share(fold.tuning),
            figure(fold.samples),
            figure(fold.units),
        ]
