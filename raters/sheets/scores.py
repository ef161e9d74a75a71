"""A read's score, and a model's probability of each grade."""

from collections import defaultdict
from collections.abc import Collection

from annotations.sheets.values import is_missing
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from raters.sheets.grades import MOST_GRADES as MOST_RATINGS
from raters.sheets.grades import SIDES, Grades, number_in, spelling
from raters.sheets.headers import PROBABILITY
from raters.sheets.lines import Line
from raters.stats import Rating
from raters.stats.panel import MOST_GRADES


def scores_apart(lines: list[Line], scale: Collection[str], notes: list[str]) -> list[Line]:
    """Ratings that can be no grades become scores: numbers that are many, not whole, or beside words."""
    said = defaultdict(set)
    for rater, cell in {(line.rater, line.rating) for line in lines}:
        if not is_missing(cell):
            said[rater].add(spelling(cell))
    numeric = {rater: own for rater, own in said.items() if None not in map(number_in, own)}
    stated, worded = set(map(spelling, scale)), len(numeric) < len(said)

    def are_scores(own: set[str]) -> bool:
        is_fine = len(own) > MOST_GRADES or any(float(one) % 0.5 for one in own)
        return not own <= stated and (is_fine or (worded and not own <= SIDES.keys()))

    scorers = sorted(rater for rater, own in numeric.items() if are_scores(own))
    # One fine scale that all share is still a scale, on which they can agree.
    is_shared = len(scorers) == len(said) > 1 and len(set().union(*said.values())) <= MOST_RATINGS
    if not scorers or is_shared:
        return lines
    note = _("These give scores, and a higher one was taken as a higher risk: %(names)s.")
    notes.append(note % {"names": ", ".join(scorers)})
    return [
        line._replace(rating="", cells={"score": line.rating, **line.cells})
        if line.rater in scorers
        else line
        for line in lines
    ]


def only_scoring(lines: list[Line]) -> set[str]:
    """Those who give scores and never a rating."""
    said = {(line.rater, line.rating) for line in lines}
    rating = {rater for rater, cell in said if not is_missing(cell)}
    return {line.rater for line in lines if line.rater not in rating and score_in(line) is not None}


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
