"""How close each rater's and model's grades come to the standard's."""

from dataclasses import dataclass, replace

from classifier.metrics import Estimate, confusion_matrix
from classifier.metrics.arrays import Indices
from raters.analysis.study import Analysis, once_per_analysis
from raters.stats import Panel
from raters.stats.grading import grade_confusion, with_reference
from raters.stats.jackknife import KAPPA
from raters.stats.multi_reader import Contrast, model_against_panel, raters_mean


@dataclass(frozen=True)
class Grading:
    """Weighted kappa by row. It takes three grades for the rest, and two raters for their mean."""

    kappas: dict[int, Estimate]
    raters_mean: Estimate | None
    against_panel: dict[int, Contrast]


@dataclass(frozen=True)
class Confusion:
    """`counts[standard, answer]`: by grade, or else negative and then positive."""

    counts: Indices
    by_grade: bool


@once_per_analysis
def weighted_kappas(analysis: Analysis) -> dict[int, Estimate]:
    return {row: _kappa(analysis, analysis.panel, row) for row in analysis.rows}


def grading(analysis: Analysis) -> Grading:
    panel, kappas = analysis.panel, weighted_kappas(analysis)
    if not panel.compares_grades or not panel.humans:
        return Grading(kappas, None, {})
    return Grading(
        kappas,
        raters_mean(panel, KAPPA) if len(panel.humans) > 1 else None,
        {row: model_against_panel(panel, row, KAPPA) for row in analysis.models if panel.gives_grades(row)},
    )


def kappas_with_declined_as_wrong(analysis: Analysis) -> dict[int, Estimate]:
    """Of each whose “cannot assess” was left out. It takes three grades."""
    if not analysis.panel.compares_grades:
        return {}
    strict = replace(analysis.panel, declined_is_wrong=True)
    return {
        row: _kappa(analysis, strict, row)
        for row, one in analysis.scores.items()
        if one.left_out.cannot_assess
    }


def _kappa(analysis: Analysis, panel: Panel, row: int) -> Estimate:
    model = analysis.ratings.in_study.get(panel.names[row])
    if model and model.why_ungraded and not panel.gives_grades(row):
        return Estimate.undefined(model.why_ungraded)
    return with_reference(panel, row)


def confusions(analysis: Analysis) -> dict[int, Confusion]:
    panel, found = analysis.panel, {}
    for row in analysis.rows:
        if panel.compares_grades and (counts := grade_confusion(panel, row)) is not None:
            found[row] = Confusion(counts, by_grade=True)
        else:
            truth = panel.truth(row)
            found[row] = Confusion(confusion_matrix(truth, panel.answers(row, truth), 2), by_grade=False)
    return found
