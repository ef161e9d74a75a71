from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.services.tissue.finding import find_missing
from classifier.management.plan_options import add_settings
from classifier.models import Search, Unit
from classifier.plans.search.design import DEFAULT_DESIGN, DESIGNS, OPTIONS
from classifier.plans.search.scores import Spread
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.evaluation.figures import PER_UNIT, figure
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
            with progress_bar() as progress:
                find_missing(project.images.all(), progress)
            draft = draft_search(project, design)
            if options["estimate"]:
                return _estimate(draft)
            search = start_search(project=project, draft=draft, name=options["name"], actor=None)
            self.stderr.write(_estimate(draft).text)
            self.stderr.write(_("If it stops, go on with --resume %(number)d.") % {"number": search.pk})
        with progress_bar() as progress:
            wait_for(search.job, progress)
        report = Report(Search.objects.get(pk=search.pk))
        document = {
            "search": search.pk,
            "name": search.name,
            "design": search.stored_design,
            "dataset": RegionOrigins.of(search.dataset).as_json(),
            **report.as_json(),
        }
        return Output(_as_text(report), document)


def _estimate(draft: Draft) -> Output:
    workload = draft.workload
    counts = {
        "trainings": f"{workload.trainings:,}",
        "patients": draft.patients,
        "minutes": f"{workload.seconds / 60:,.0f}",
        "locked": draft.locked_patients,
    }
    sentences = [
        _("%(trainings)s trainings on %(patients)d patients: roughly %(minutes)s min on two CPU cores."),
        _("%(locked)d locked patients test the finalists; starting locks them in the project.")
        if draft.to_lock
        else _("%(locked)d locked patients test the finalists."),
    ]
    text = " ".join(one % counts for one in sentences)
    document = {
        "trainings": workload.trainings,
        "estimated_seconds": workload.seconds,
        "patients": draft.patients,
        "locked_patients": draft.locked_patients,
    }
    return Output(text, document)


def _as_text(report: Report) -> str:
    caveat = f" ({report.caveat})" if report.caveat else ""
    lines = [f"{report.search}{caveat}", _("These tables chose the design, so they flatter it. * is chosen.")]
    if (origins := RegionOrigins.of(report.search.dataset)).any_proposed:
        lines += origins.sentences
    for table in report.tables:
        lines += ["", *_table(table)]
    lines += ["", _("On the locked patients, with 95% CI (Tables 5 and 7)") + caveat]
    titles = "".join(f"{one:<33}" for one in (_("Accuracy"), _("Sensitivity"), _("Specificity"), _("D")))
    lines.append(f"  {PER_UNIT[Unit(report.unit)]!s:<22}{titles}".rstrip())
    for row in report.tested:
        found = row.performance
        cells = (found.accuracy, found.sensitivity, found.specificity, found.d)
        lines.append(f"  {row.model:<22}" + "".join(f"{figure(one):<33}" for one in cells).rstrip())
    lines += ["", _("Cost of one sample (Table 9)")]
    lines += [
        f"  {row.model:<22}{row.cost.flops / 1e6:>9.2f} MFLOPs{row.cost.seconds * 1000:>8.1f} ms"
        for row in report.tested
        if row.cost
    ]
    if winner := report.winner:
        lines += [
            "",
            _("The winner is experiment %(number)d: %(name)s") % {"number": winner.pk, "name": winner},
        ]
        if not winner.headline.beats_colour:
            lines.append(_("Warning: it does not beat colour alone."))
    return "\n".join(lines)


def _table(table: Table) -> list[str]:
    numbered = _("%(title)s (Table %(number)s)") % {"title": table.title, "number": table.in_paper}
    titles = "".join(f"{one:<7}" for one in (_("Best"), _("Se"), _("Sp"), _("D")))
    lines = [
        numbered if table.in_paper else table.title,
        f"  {PER_UNIT[Unit(table.unit)]!s:<22}{_('px'):>5}  {_('Accuracy ± SD'):<16}{titles}{_('Runs × n')}",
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
    return f"{_('undefined')} " if value is None else f"{value:.3f}"
