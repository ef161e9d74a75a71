"""A combination's results as JSON and as plain text, the same for the commands and the routes."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from classifier.metrics import Estimate
from classifier.models import CombinedCohort
from classifier.services.combining.cautions import cautions, events_and_terms
from classifier.services.combining.coefficients import final_stack, terms_in
from classifier.services.combining.figures import Figures
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.figures import MAIN_FIGURES, figure, remarks
from classifier.services.predictors.combined_cohort import CombinedCalls


def figures_of(cohort: CombinedCohort) -> Figures:
    """Once it has finished."""
    fresh = CombinedCohort.objects.get(pk=cohort.pk)
    return Figures(CombinedCalls(fresh.combination, fresh))


def as_json(figures: Figures) -> dict[str, Any]:
    combination = figures.combination
    stack, (events, terms) = final_stack(combination), events_and_terms(combination)
    return {
        "experiment": combination.pk,
        "name": combination.name,
        "horizon_years": combination.horizon_years,
        "risk_rule": combination.risk_rule,
        "events": events,
        "terms": terms,
        **figures.as_json(),
        "coefficients": [one.as_json() for one in terms_in(combination)],
        "baseline": {
            "intercept": stack.intercept,
            "hazard": stack.hazard,
            "death_hazard": stack.death_hazard,
        },
        "cautions": list(cautions(figures)),
    }


def as_text(figures: Figures) -> str:
    return "\n".join(_lines(figures))


def _lines(figures: Figures) -> Iterator[str]:
    combination, cohort = figures.combination, figures.cohort
    measure = _("Harrell's C") if figures.risk else _("AUC")
    yield _("Experiment %(number)d: %(name)s") % {"number": combination.pk, "name": combination.name}
    yield _("%(cohort)s. Cases scored: %(cases)d. Positive: %(positive)s.") % {
        "cohort": cohort.title,
        "cases": len(cohort.rows),
        "positive": combination.side(True),
    }
    yield ""
    for name, title in MAIN_FIGURES.items():
        yield _row(str(title), getattr(cohort.headline.model, name))
    if figures.risk:
        yield _row(measure, figures.rank())
    yield from ("", _row(measure, _("Alone"), _("What it adds")))
    for one in figures.parts:
        yield _row(one.part.label, one.rank, one.adds or "")
    yield from ("", _row(_("Hazard ratio") if figures.risk else _("Odds ratio")))
    for term in terms_in(combination):
        yield _row(term.part.label, term.ratio, term.step)
    for remark in (*cautions(figures), *remarks(best_of(cohort))):
        yield from ("", remark)


def _row(title: str, *cells: Estimate | str) -> str:
    texts = (figure(one) if isinstance(one, Estimate) else one for one in cells)
    return (f"{title:<29} " + "".join(f"{one:<34}" for one in texts)).rstrip()
