"""A read's score, and a model's probability of each grade."""

from collections.abc import Collection

from annotations.sheets.values import is_missing
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from raters.sheets.grades import Grades, number_in, spelling
from raters.sheets.headers import PROBABILITY
from raters.sheets.lines import Line
from raters.stats import Rating


def require_one_unit(lines: list[Line]) -> None:
    """Beside 35%, a plain 40 could be 40% or 4,000%."""
    in_percent = {line.rater for line in lines if line.cells.get("score", "").endswith("%")}
    for line in (one for one in lines if one.rater in in_percent):
        if not (cell := line.cells.get("score", "")).endswith("%") and (number_in(cell) or 0) >= 1:
            raise Refusal(
                _("Row %(row)d: the score “%(cell)s” has no percent sign, as this rater's others do. Add it.")
                % {"row": line.row, "cell": cell}
            )


def score_in(line: Line) -> float | None:
    cell = line.cells.get("score", "")
    if not cell or (number := number_in(cell)) is None:
        if cell and not is_missing(cell):
            raise Refusal(
                _("Row %(row)d: the score “%(cell)s” is not a number.") % {"row": line.row, "cell": cell}
            )
        return None
    return number


def probabilities_in(line: Line, grades: Grades) -> dict[str, float] | None:
    """By the grade's name on the scale, where it has one."""
    found = {}
    for column, cell in line.cells.items():
        if column.startswith(PROBABILITY) and not is_missing(cell):
            if (number := number_in(cell)) is None or not 0 <= number <= 1:
                raise Refusal(
                    _("Row %(row)d: “%(cell)s” under %(column)s is not a probability from 0 to 1.")
                    % {"row": line.row, "cell": cell, "column": column}
                )
            name = column.removeprefix(PROBABILITY)
            found[grades.by_spelling.get(spelling(name), name)] = number
    return found or None


def with_score(rating: Rating, scale: Collection[str], positive: Collection[str]) -> Rating:
    """Where it has none, but has the probabilities of the scale's grades: those of the positive ones."""
    each = rating.probabilities
    if rating.score is not None or not positive or not each or not all(one in scale for one in each):
        return rating
    return rating._replace(score=min(sum(each.get(grade, 0) for grade in positive), 1))
