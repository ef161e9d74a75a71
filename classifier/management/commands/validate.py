from collections.abc import Iterator
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.services.tissue.finding import find_missing
from classifier.management.declaration_options import add_declaration_options, declared_from
from classifier.metrics import Performance
from classifier.models import Combination, Origin, Unit
from classifier.services.combining import documents
from classifier.services.combining.requests import version_named
from classifier.services.combining.validating import validate_combination
from classifier.services.datasets.declarations import sites_named
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.calls import performance_of
from classifier.services.evaluation.figures import MAIN_FIGURES, PER_UNIT, figure, remarks
from classifier.services.predictors.origins import predictor_named
from classifier.services.validation.choosing import (
    ChoiceNeeded,
    Wanted,
    cases_coded,
    runnable,
)
from classifier.services.validation.omissions import left_out_of, omissions_in_words
from classifier.services.validation.starting import start_validation
from classifier.services.validation.summary import Summary
from oralsite.jobs.runner import wait_for
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal


class Command(OralsiteCommand):
    help = "Test a frozen model on a site, or on chosen cases, that it never saw."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("experiment", help="its number, as `train` prints it, or its name")
        parser.add_argument(
            "--site", action="append", default=[], metavar="NAME", help="repeatable; default: all"
        )
        parser.add_argument("--case", action="append", metavar="CODE", help="repeatable; default: all")
        parser.add_argument("--name", default="", help="default: the sites' names")
        parser.add_argument(
            "--positive",
            default="",
            metavar="A,B",
            help="the project's positive grades, for a model of another scale",
        )
        parser.add_argument("--include-locked", action="store_true", help="is logged as a look at them")
        parser.add_argument("--whole-images", action="store_true", help="for a model of regions or cutouts")
        parser.add_argument(
            "--follow-up", metavar="VERSION", help="for a model of risk; default: as it is now"
        )
        add_declaration_options(parser)

    def run(self, **options: Any) -> Output:
        project = project_named(options["project"])
        predictor = predictor_named(project, options["experiment"])
        wanted = Wanted(
            sites=sites_named(project, options["site"]),
            cases=cases_coded(project, options["case"]) if options["case"] else None,
            declared=declared_from(project, options),
            positive=[one.strip() for one in options["positive"].split(",") if one.strip()],
            include_locked=options["include_locked"],
            whole_images=options["whole_images"],
        )
        with progress_bar() as progress:
            find_missing(project.images.all(), progress)
        if predictor.origin == Origin.COMBINED:
            return _of_combination(predictor.combination, wanted, options)
        try:
            validation = start_validation(
                predictor=predictor, wanted=wanted, name=options["name"], actor=None
            )
        except ChoiceNeeded as needed:
            facts = {"why": needed, "flag": "--" + needed.choice.replace("_", "-")}
            raise Refusal(_("%(why)s The option for that is %(flag)s.") % facts) from needed
        if validation.job and not validation.is_finished:
            with progress_bar() as progress:
                wait_for(validation.job, progress)
            validation.refresh_from_db()
        summary = Summary(runnable(predictor).cohort_of(validation))
        document = {
            "experiment": predictor.pk,
            "validation": validation.pk,
            "name": validation.name,
            "threshold": validation.threshold,
            "learnt_from": validation.learnt_from or None,
            "left_out": dict(left_out_of(validation)),
        }
        return Output("\n".join(_lines(summary)), document | summary.as_json())


def _of_combination(combination: Combination, wanted: Wanted, options: dict[str, Any]) -> Output:
    version = version_named(combination.project, options["follow_up"])
    cohort = validate_combination(
        combination=combination, wanted=wanted, version=version, name=options["name"], actor=None
    )
    if cohort.job and not cohort.finished_at:
        with progress_bar() as progress:
            wait_for(cohort.job, progress)
    figures = documents.figures_of(cohort)
    return Output(documents.as_text(figures), documents.as_json(figures))


def _lines(summary: Summary) -> Iterator[str]:
    cohort, validation, cases = summary.cohort, summary.validation, summary.cases
    yield _("Validation %(number)d of “%(model)s”: %(name)s") % {
        "number": validation.pk,
        "model": cohort.predictor,
        "name": validation,
    }
    yield _(
        "Cases scored: %(cases)d. Unfamiliar: %(unfamiliar)d. A score of %(threshold).3g or more is positive."
    ) % {
        "cases": len(cases.calls),
        "unfamiliar": cases.unfamiliar,
        "threshold": validation.threshold,
    }
    yield from omissions_in_words(left_out_of(validation))
    calls = cohort.by_unit(cohort.unit).values()
    columns = {_("Model"): cohort.headline.model}
    if any(one.withheld for one in calls):
        columns[_("Without the unfamiliar ones")] = performance_of([one for one in calls if not one.withheld])
    if colour := cohort.headline.colour:
        columns[_("Colour only")] = colour
    yield from _table(cohort.unit, columns)
    if len(summary.sites) > 1:
        for site, group in summary.sites:
            yield from _table(Unit.CASE, {site.name: group.overall})
    for remark in (*summary.cautions(), *remarks(best_of(cohort))):
        yield from ("", remark)


def _table(unit: str, columns: dict[str, Performance]) -> Iterator[str]:
    rows = [[f"{PER_UNIT[Unit(unit)]}, {_('95% CI')}", *columns]]
    rows += [
        [str(title), *(figure(getattr(one, name)) for one in columns.values())]
        for name, title in MAIN_FIGURES.items()
    ]
    yield ""
    for title, *cells in rows:
        yield (f"{title:<22}" + "".join(f"{one:<34}" for one in cells)).rstrip()
