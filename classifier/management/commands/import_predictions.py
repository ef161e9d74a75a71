from argparse import ArgumentTypeError
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.management.sheet_options import (
    add_reading_arguments,
    answered_by_flags,
    chosen_columns,
    encoding_notes,
)
from annotations.sheets.numbers import number_in
from classifier.management.declaration_options import add_declaration_options, declared_from
from classifier.models import ImportedModel, Unit
from classifier.plans.outputs import Output as ModelOutput
from classifier.plans.recipes import Kind
from classifier.plans.votes import Aggregation
from classifier.services.datasets.declarations import declaration_in_words
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.figures import MAIN_FIGURES, PER_UNIT, figure, remarks
from classifier.services.importing.documents import import_as_json
from classifier.services.importing.planning import ImportPlan, Options
from classifier.services.importing.saving import import_predictions
from classifier.services.predictors.imported_cohort import imported_cohorts
from classifier.sheets.predictions import UnknownWords
from classifier.sheets.reading import Choices
from classifier.sheets.thresholds import NeedsThreshold
from oralsite.management.base import OralsiteCommand, Output
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal

MOST_ROWS_NAMED = 10


class Command(OralsiteCommand):
    help = "Make a model of a sheet of its scores, grades or probabilities."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", type=Path, help="CSV, TSV or xlsx, with columns such as case and score")
        parser.add_argument("--name", required=True)
        parser.add_argument("--threshold", type=_number, help="the least positive score; default: 0.5")
        parser.add_argument("--source", default="", help="where the model comes from, such as a citation")
        parser.add_argument("--site", default="", help="of the rows that name none")
        parser.add_argument("--kind", choices=[one.value for one in Kind if one is not Kind.AUTO])
        parser.add_argument(
            "--aggregation", choices=[one.value for one in Aggregation], help="of a case's images or regions"
        )
        parser.add_argument(
            "--locked", action="store_true", help="with the locked patients; logged as a look"
        )
        add_reading_arguments(parser, "score=output")
        parser.add_argument(
            "--value", action="append", default=[], metavar="WORD=GRADE", help="for example 2=moderate"
        )
        add_declaration_options(parser)

    def run(self, **options: Any) -> Output:
        project, path = project_named(options["project"]), options["file"]
        if not path.is_file():
            raise Refusal(_("The sheet %(file)s does not exist.") % {"file": path})
        said = Options(
            Choices(
                chosen_columns(options["column"]),
                _meanings(options["value"]),
                options["threshold"],
                options["site"],
            ),
            options["encoding"],
            declared_from(project, options),
            Kind(options["kind"] or Kind.AUTO),
            options["aggregation"] and Aggregation(options["aggregation"]),
            options["locked"],
        )
        try:
            with answered_by_flags(path):
                done = import_predictions(
                    project=project,
                    path=path,
                    name=options["name"],
                    options=said,
                    source=options["source"],
                    actor=None,
                )
        except (NeedsThreshold, UnknownWords) as asked:
            flag = "--threshold T" if isinstance(asked, NeedsThreshold) else "--value WORD=GRADE"
            raise Refusal(_("%(question)s Add %(flag)s.") % {"question": asked, "flag": flag}) from asked
        notes = encoding_notes(path, done.plan.layout.sheet.encoding, options["encoding"])
        lines = [*_about_rows(done.model, done.plan), *notes, "", *_figures(done.model)]
        return Output("\n".join(lines), import_as_json(done))


def _number(typed: str) -> float:
    if (number := number_in(typed)) is None:
        raise ArgumentTypeError(_("The threshold must be a number."))
    return number


def _meanings(pairs: list[str]) -> dict[str, str]:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise Refusal(_("Write --value as WORD=GRADE, not “%(typed)s”.") % {"typed": malformed[0]})
    return {word: grade for word, _equals, grade in (pair.rpartition("=") for pair in pairs)}


def _about_rows(model: ImportedModel, plan: ImportPlan) -> Iterator[str]:
    yield _("Experiment %(number)d: %(name)s") % {"number": model.pk, "name": model.name}
    values = {"rows": len(plan.rows), "patients": plan.patients, "positive": ", ".join(model.positive)}
    yield _("Rows imported: %(rows)d. Patients: %(patients)d. Positive: %(positive)s.") % values
    if model.output != ModelOutput.CALL:
        origin = model.get_threshold_source_display()
        yield _("Threshold: %(threshold)g (%(origin)s).") % {"threshold": model.threshold, "origin": origin}
    for why, rows in plan.omissions:
        some = [f"{number} ({name})" if name else str(number) for number, name in rows[:MOST_ROWS_NAMED]]
        listed = ", ".join([*some, "…"] if len(rows) > len(some) else some)
        left_out = {"what": why.label, "count": len(rows), "rows": listed}
        yield _("Left out: %(what)s: %(count)d. Rows: %(rows)s") % left_out
    yield from plan.notes
    yield declaration_in_words(model)


def _figures(model: ImportedModel) -> Iterator[str]:
    for cohort in imported_cohorts(model):
        yield f"{cohort.title}. {PER_UNIT[Unit(model.unit)]}, {_('95% CI')}"
        for name, title in MAIN_FIGURES.items():
            yield f"{title!s:<22}{figure(getattr(cohort.headline.model, name))}"
        yield from remarks(best_of(cohort))
