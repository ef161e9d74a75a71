"""What a combination adds to the page of a model."""

from typing import Any

from classifier.models import Combination
from classifier.services.combining.cautions import cautions
from classifier.services.combining.figures import Figures
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.predictors.combined import Combined
from classifier.services.predictors.combined_cohort import CombinedCalls
from frontend.reporting.blocks import Block, Chart
from frontend.reporting.combination import method, results


def blocks_in(view: str, figures: Figures, link: str = "") -> list[Block]:
    if view == "details":
        return [method.facts(figures.cohort.stored), method.equation(figures.combination)]
    return results.blocks(figures, link)


def drawn(blocks: list[Block]) -> dict[str, Any]:
    return {"blocks": blocks, "charts": {one.key: one.spec for one in blocks if isinstance(one, Chart)}}


def section(view: str, combination: Combination, cohort: ScoredCohort, link: str) -> dict[str, Any]:
    """For the tabs that are its own."""
    assert isinstance(cohort, CombinedCalls)
    if view == "cohorts":
        validations = combination.cohorts.filter(is_validation=True).select_related("job")
        tested = Combined(combination).tested if combination.predicts_risk else []
        return {
            "combined_validations": validations,
            "c_indices": [(one, Figures(one).rank()) for one in tested],
        }
    if view not in ("verdict", "details"):
        return {}
    figures = Figures(cohort)
    context = drawn(blocks_in(view, figures, link))
    if view == "details":
        return context | {"method": " ".join(method.sentences(combination))}
    cases = sorted(cohort.rows, key=lambda row: row.case.code)
    return context | {
        "finding": results.finding(figures),
        "cautions": list(cautions(figures)),
        "combined_cases": cases,
    }
