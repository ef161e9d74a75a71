from typing import Any

from django.core.management import CommandParser

from classifier.management.figures import figure
from classifier.management.plan_options import add_settings
from classifier.models import Search
from classifier.plans.search_design import DEFAULT_DESIGN, DESIGNS, OPTIONS
from classifier.plans.search_scores import Spread
from classifier.services.search.report import Report, Table
from classifier.services.search.starting import (
    Draft,
    draft_search,
    make_design,
    resume_search,
    search_numbered,
    start_search,
)
from oralsite.jobs.runner import wait_for
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.services.projects import project_named


class Command(OralsiteCommand):
    help = "Search for the histology paper's network, and test the finalists on locked patients."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--preset", choices=DESIGNS, default=DEFAULT_DESIGN)
        parser.add_argument("--name", default="")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--estimate", action="store_true", help="say how long it would take, and stop")
        instead.add_argument("--resume", type=int, metavar="SEARCH", help="go on with a search, or print it")
        add_settings(parser, OPTIONS)

    def run(self, **options: Any) -> Output:
        project = project_named(options["project"])
        if options["resume"] is not None:
            search = search_numbered(project, options["resume"])
            if search.has_stopped:
                resume_search(search=search, actor=None)
                search.job.refresh_from_db()
        else:
            design = make_design(project, options["preset"], **{name: options[name] for name in OPTIONS})
            draft = draft_search(project, design)
            if options["estimate"]:
                return _estimate(draft)
            search = start_search(project=project, draft=draft, name=options["name"], actor=None)
            self.stderr.write(f"{_estimate(draft).text}\nIf it stops, go on with --resume {search.pk}.")
        with progress_bar() as progress:
            wait_for(search.job, progress)
        report = Report(Search.objects.get(pk=search.pk))
        document = {"search": search.pk, "name": search.name, "design": search.design, **report.as_json()}
        return Output(_as_text(report), document)


def _estimate(draft: Draft) -> Output:
    workload = draft.workload
    text = (
        f"{workload.trainings:,} trainings on {draft.patients} patients: "
        f"roughly {workload.seconds / 60:,.0f} min on two CPU cores. "
        f"{draft.locked_patients} locked patients test the finalists"
        + ("; starting locks them in the project." if draft.to_lock else ".")
    )
    document = {
        "trainings": workload.trainings,
        "estimated_seconds": workload.seconds,
        "patients": draft.patients,
        "locked_patients": draft.locked_patients,
    }
    return Output(text, document)


def _as_text(report: Report) -> str:
    caveat = f" ({report.caveat})" if report.caveat else ""
    lines = [f"{report.search}{caveat}", "These tables chose the design, so they flatter it. * is chosen."]
    for table in report.tables:
        lines += ["", *_table(table)]
    lines += ["", f"On the locked patients, per {report.unit}, with 95% CI (Tables 5 and 7){caveat}"]
    lines.append(f"  {'':<22}{'Accuracy':<33}{'Sensitivity':<33}{'Specificity':<33}D")
    for row in report.tested:
        found = row.performance
        cells = (found.accuracy, found.sensitivity, found.specificity, found.d)
        lines.append(f"  {row.model:<22}" + "".join(f"{figure(one):<33}" for one in cells).rstrip())
    lines += ["", "Cost of one sample (Table 9)"]
    lines += [
        f"  {row.model:<22}{row.cost.flops / 1e6:>9.2f} MFLOPs{row.cost.seconds * 1000:>8.1f} ms"
        for row in report.tested
        if row.cost
    ]
    if winner := report.winner:
        lines += ["", f"The winner is experiment {winner.pk}: {winner.name}"]
        if not winner.headline.beats_colour:
            lines.append("Warning: it does not beat colour alone.")
    return "\n".join(lines)


def _table(table: Table) -> list[str]:
    number = f" (Table {table.in_paper})" if table.in_paper else ""
    lines = [
        f"{table.title}{number}, per {table.unit}",
        f"  {'':<22}{'px':>5}  {'Accuracy ± SD':<16}{'Best':<7}{'Se':<7}{'Sp':<7}{'D':<7}Runs × n",
    ]
    for row in table.rows:
        found = row.summary
        cells = (found.accuracy.best, found.sensitivity.mean, found.specificity.mean, found.d.mean)
        lines.append(
            f"{'*' if row.chosen else ' '} {row.model:<22}{row.size:>5}  {_spread(found.accuracy):<16}"
            + "".join(f"{_number(one):<7}" for one in cells)
            + f"{found.realisations} × {found.n}"
        )
    return lines


def _spread(spread: Spread) -> str:
    return _number(spread.mean) + ("" if spread.sd is None else f" ± {_number(spread.sd)}")


def _number(value: float | None) -> str:
    return "undefined " if value is None else f"{value:.3f}"
