"""What the rows say: a score, a grade, or a probability for each grade."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotations.sheets.numbers import THOUSANDS, number_in, spelling
from annotations.sheets.table import Row
from annotations.sheets.values import ERROR, NOT_CALCULATED, is_missing
from classifier.plans.outputs import Output
from classifier.sheets import headers
from classifier.sheets.grade_names import Answer, GradeNames
from classifier.sheets.layout import Layout
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

ROUNDING = 0.0051  # of one probability that is written with two decimals
MOST_WORDS = 24


class Predicted(NamedTuple):
    """`probabilities` are of each of the model's grades. A grade that was named has 1."""

    score: float
    probabilities: tuple[float, ...] | None = None


@dataclass
class Predictions:
    """`rows` go by their number, and lack those that are blank. `columns` are those that were read."""

    output: Output
    columns: list[str]
    rows: dict[int, Predicted]
    grades: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class UnknownWords(Refusal):
    """The user can answer by saying which grade each stands for."""

    def __init__(self, message: str, words: Sequence[str]) -> None:
        super().__init__(message)
        self.words = words


def read_predictions(layout: Layout, rows: Sequence[Row], meanings: Mapping[str, str]) -> Predictions:
    """`meanings` go from a word of the column of grades to a grade or side, or to a blank for none."""
    # oralsite's own sheets keep the score of an image whose call was withheld.
    called = [row for row in rows if row.cells.get("familiar") != "0"]
    found = _predictions(layout, called, meanings)
    if withheld := len(rows) - len(called):
        said = _("Rows with 0 under “familiar” have no call, so their scores were not read: %(count)d.")
        found.notes.append(said % {"count": withheld})
    return found


def _predictions(layout: Layout, rows: Sequence[Row], meanings: Mapping[str, str]) -> Predictions:
    score = layout.column("score")
    if layout.probabilities:
        found = _probabilities(layout, rows)
        return _with_scores(found, _scores(score, rows)) if score else found
    return _scores(score, rows) if score else _grades(layout, rows, meanings)


def answers_in(
    column: str, rows: Sequence[Row], names: GradeNames, meanings: Mapping[str, str]
) -> dict[str, Answer | None]:
    """By each different cell that is not blank. None for a word that only the user can explain."""
    said = {spelling(word): spelling(meaning) for word, meaning in meanings.items()}
    choices = {spelling(name): answer for name, answer in names.choices.items()}
    if wrong := [one for one in meanings.values() if one and spelling(one) not in choices]:
        raise Refusal(
            _("“%(grade)s” is not on the scale (%(scale)s).")
            % {"grade": wrong[0], "scale": ", ".join(names.choices)}
        )
    cells = dict.fromkeys(row.cells[column] for row in rows if column in row.cells)
    # Classes may be numbered in any order, often the alphabet's. Only 0 and 1 speak for themselves.
    are_codes = any(number_in(cell) not in (None, 0, 1) for cell in cells)
    found: dict[str, Answer | None] = {}
    for cell in cells:
        if spelling(cell) in said:
            if meaning := said[spelling(cell)]:
                found[cell] = choices[meaning]
        elif names.grade(cell) or not _is_blank(cell) or (cell == "-" and "+" in cells):
            found[cell] = (
                names.grade(cell) if are_codes and number_in(cell) is not None else names.answer(cell)
            )
    return found


def numbers_in(column: str, rows: Sequence[Row]) -> dict[int, float]:
    """By the row's number."""
    found = {}
    for row in rows:
        if (number := number_in(cell := row.cells.get(column, ""))) is not None:
            found[row.number] = number
        elif not _is_blank(cell):
            raise Refusal(
                _("Row %(row)d: “%(cell)s” in “%(column)s” is not a number. Correct it, or empty the cell.")
                % {"row": row.number, "cell": cell[:40], "column": column}
            )
    return found


def _is_blank(cell: str) -> bool:
    return is_missing(cell) or cell == "None" or (cell != NOT_CALCULATED and bool(ERROR.fullmatch(cell)))


def _scores(column: str, rows: Sequence[Row]) -> Predictions:
    numbers, notes = numbers_in(column, rows), []
    cells = {row.number: row.cells[column] for row in rows if row.number in numbers}
    bare = {row: number for row, number in numbers.items() if not cells[row].endswith("%")}
    above = [row for row, number in bare.items() if number > 1]
    is_percent = headers.says_percent(column) or len(bare) < len(numbers)
    if above and (is_percent or (headers.says_probability(column) and 2 * len(above) > len(bare))):
        if len(bare) < len(numbers) and not headers.says_percent(column):
            raise _unclear(column, above[0], cells)
        if all(0 <= number <= 100 for number in bare.values()):
            numbers |= {row: number_in(f"{cells[row]}%") or 0 for row in bare}
            notes.append(_("“%(column)s” was read as percentages.") % {"column": column})
    elif headers.says_percent(column) and any(bare.values()):
        raise _unclear(column, max(bare, key=bare.__getitem__), cells)
    _refuse_thousands(column, cells)
    values = set(numbers.values())
    if values <= {0, 1}:
        output = Output.CALL
        notes.append(
            _("“%(column)s” holds only 0 and 1. They were read as calls: 1 is positive.") % {"column": column}
        )
    elif min(values) < 0 or max(values) > 1 or headers.NO_PROBABILITY.search(headers.header_words(column)):
        output = Output.SCORE
    else:
        output = Output.PROBABILITY
    return Predictions(output, [column], {row: Predicted(one) for row, one in numbers.items()}, notes=notes)


def _unclear(column: str, row: int, cells: Mapping[int, str]) -> Refusal:
    return Refusal(
        _("Row %(row)d: is “%(cell)s” in “%(column)s” a percentage? Give every value a percent sign.")
        % {"row": row, "cell": cells[row], "column": column}
    )


def _refuse_thousands(column: str, cells: Mapping[int, str]) -> None:
    """Among whole numbers such as 987, “1.024” is not a little more than one."""
    grouped = [row for row, cell in cells.items() if THOUSANDS.fullmatch(cell)]
    whole = [int(cell) for cell in cells.values() if cell.isdecimal()]
    if grouped and max(whole, default=0) >= 100 and len(grouped) + len(whole) == len(cells):
        raise Refusal(
            _("Row %(row)d: “%(cell)s” in “%(column)s” may hold a thousands separator. Write it without one.")
            % {"row": grouped[0], "cell": cells[grouped[0]], "column": column}
        )


def _with_scores(found: Predictions, scores: Predictions) -> Predictions:
    """The score makes the call, and the probabilities choose the grade on its side."""
    if scores.output is Output.SCORE:
        raise Refusal(
            _("“%(column)s” holds no probabilities. Use either it or the probabilities of the grades.")
            % {"column": scores.columns[0]}
        )
    rows = {
        row: one._replace(score=scores.rows[row].score)
        for row, one in found.rows.items()
        if row in scores.rows
    }
    return Predictions(found.output, scores.columns + found.columns, rows, found.grades, found.notes)


def _probabilities(layout: Layout, rows: Sequence[Row]) -> Predictions:
    names, columns = layout.names, layout.probabilities
    if len(columns) == 1:
        return _one_probability(names, *next(iter(columns.items())), rows)
    read = {column: numbers_in(column, rows) for column in columns}
    given = {row: [read[one].get(row) for one in columns] for row in sorted(set().union(*read.values()))}
    totals = sorted(sum(filter(None, values)) for values in given.values())
    whole = 100 if totals and totals[len(totals) // 2] > 50 else 1
    answers = set(columns.values())
    grades = [one for one in names.scale if one in answers] if answers <= set(names.scale) else []
    grades = grades if len(grades) > 2 else []
    found = {}
    for row, values in given.items():
        # A blank beside probabilities that add up can only be 0.
        shares = {column: (value or 0) / whole for column, value in zip(columns, values, strict=True)}
        total = sum(shares.values())
        if min(shares.values()) < 0 or abs(total - 1) > ROUNDING * len(columns):
            raise Refusal(
                _(
                    "Row %(row)d: the probabilities (%(columns)s) add up to %(total).3g. Each must be 0 or "
                    "more, and together they must make 1. Is a grade's column missing, or are these logits?"
                )
                % {"row": row, "columns": ", ".join(columns), "total": total * whole}
            )
        positive = sum(share for column, share in shares.items() if names.is_positive(columns[column]))
        each = [sum(shares[one] for one in columns if columns[one] == grade) / total for grade in grades]
        found[row] = Predicted(round(positive / total, 12), tuple(each) or None)
    if len({names.is_positive(answer) for answer in answers}) < 2:
        raise Refusal(_("The sheet needs the probability of a positive grade, and that of a negative one."))
    # One 1 among 0s only names a grade.
    is_call = all(value in (None, 0, whole) for values in given.values() for value in values)
    return Predictions(Output.CALL if is_call else Output.PROBABILITY, list(columns), found, grades)


def _one_probability(names: GradeNames, column: str, answer: Answer, rows: Sequence[Row]) -> Predictions:
    side = names.is_positive(answer)
    if not isinstance(answer, bool) and sum(names.is_positive(one) == side for one in names.scale) > 1:
        raise Refusal(
            _(
                "“%(column)s” is the probability of one grade, but positive here means: %(grades)s. Add the "
                "other grades' columns, or say that this one is the score."
            )
            % {"column": column, "grades": ", ".join(names.positive)}
        )
    found = _scores(column, rows)
    if not side:
        if found.output is Output.SCORE:
            raise Refusal(
                _("“%(column)s” speaks for the negative side. Give a score that rises with the positive.")
                % {"column": column}
            )
        found.rows = {row: Predicted(round(1 - one.score, 12)) for row, one in found.rows.items()}
        found.notes = [
            _("The score is 1 minus “%(column)s”, which is of the negative side.") % {"column": column}
        ]
    return found


def _grades(layout: Layout, rows: Sequence[Row], meanings: Mapping[str, str]) -> Predictions:
    names, column = layout.names, layout.column("grade")
    answers = answers_in(column, rows, names, meanings)
    if unknown := sorted((cell for cell, answer in answers.items() if answer is None), key=spelling):
        values = {"column": column, "words": ", ".join(one[:40] for one in unknown[:MOST_WORDS])}
        if len(unknown) > MOST_WORDS:
            raise Refusal(_("“%(column)s” has too many different values to hold grades.") % values)
        text = _("Say which grade each of these values of “%(column)s” stands for: %(words)s.")
        raise UnknownWords(text % values, unknown)
    known = {cell: answer for cell, answer in answers.items() if answer is not None}
    has_grades = len(names.scale) > 2 and all(isinstance(answer, str) for answer in known.values())
    grades = list(names.scale) if has_grades else []
    meant = {
        cell: Predicted(
            float(names.is_positive(answer)), tuple(float(one == answer) for one in grades) or None
        )
        for cell, answer in known.items()
    }
    notes = [
        _("“%(word)s” was read as %(grade)s.") % {"word": cell, "grade": names.name(answer)}
        for cell, answer in known.items()
        if spelling(cell) != spelling(names.name(answer))
    ]
    if len(names.scale) > 2 and not has_grades:
        notes.append(_("Not every row names a grade, so the model only tells positive from negative."))
    found = {row.number: meant[cell] for row in rows if (cell := row.cells.get(column, "")) in meant}
    return Predictions(Output.CALL, [column], found, grades, notes)
