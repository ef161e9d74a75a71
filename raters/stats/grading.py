"""A rater's or a model's grades against the standard's."""

from classifier.metrics import Estimate, confusion_matrix, weighted_kappa
from classifier.metrics.agreement.reference import NO_GRADES
from classifier.metrics.arrays import Indices
from oralsite.translation import gettext_noop
from raters.stats.agreement import UNORDERED
from raters.stats.panel import Panel

NO_REFERENCE_GRADE = gettext_noop("The standard is not a grade of this scale.")


def why_no_kappa(panel: Panel, *rows: int) -> str:
    if not panel.has_grade_standard:
        return NO_REFERENCE_GRADE
    if not all(map(panel.gives_grades, rows)):
        return NO_GRADES
    return "" if panel.ordered else UNORDERED


def with_reference(panel: Panel, row: int) -> Estimate:
    """Cohen's kappa with quadratic weights."""
    if why := why_no_kappa(panel, row):
        return Estimate.undefined(why)
    truth = panel.truth(row, as_grades=True)
    grades = panel.graded(row, truth)
    found = weighted_kappa(truth, grades, len(panel.positive), panel.patients)
    return panel.with_luck(row, found, (grades >= 0) & (truth >= 0), (-1, 1))


def grade_confusion(panel: Panel, row: int) -> Indices | None:
    """`counts[standard, given]`, or None where either has no grades."""
    if not (panel.has_grade_standard and panel.gives_grades(row)):
        return None
    truth = panel.truth(row, as_grades=True)
    return confusion_matrix(truth, panel.graded(row, truth), len(panel.positive))
