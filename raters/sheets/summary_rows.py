"""Rows that sum up other rows, and are no case."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from annotations.sheets.table import Row, Sheet
from annotations.sheets.text import words
from annotations.sheets.values import NOT_CALCULATED, is_summary
from raters.sheets.grades import number_in

AT_THE_FOOT = 8
FEWEST_SUMMED = 4
MOST_GRADES = 12
FEWEST_USES = 3  # of each grade, on average, before the grades are taken to be all of the scale
COUNTED = re.compile(
    r"(n|no|nr|num|number|numero|qtd|quantidade|cantidad|percentage|porcenta[gj]em?) (of|de) .+"
)


def summary_rows(sheet: Sheet, label: str, *, names_people: bool = False) -> list[Row]:
    """They say so under `label`, or they stand at the foot with numbers that no case could have."""
    found = [row for row in sheet.rows if _says_so(row, label, names_people)]
    numbers = {row.number for row in found}
    rows = [row for row in sheet.rows if row.number not in numbers]
    start = max(len(rows) - AT_THE_FOOT, 2)
    above = rows[:start]
    for row in rows[start:]:
        follows = (
            any(one.number == row.number - 1 for one in found[-AT_THE_FOOT:])
            and row.number > above[-1].number
        )
        (found if _sums_up(row, above, label, follows) else above).append(row)
    return sorted(found, key=lambda row: row.number)


def is_sum_or_mean(cell: str, cells: Sequence[str]) -> bool:
    numbers = [number for one in cells if (number := number_in(one)) is not None]
    if (value := number_in(cell)) is None or not numbers:
        return False
    decimals = len(re.split("[.,]", cell + ".")[1].rstrip("% ")) + 2 * ("%" in cell)
    rounding = 0.51 * 10**-decimals if decimals else 0
    return math.isclose(value, sum(numbers)) or math.isclose(value, fmean(numbers), abs_tol=rounding)


def _says_so(row: Row, label: str, names_people: bool) -> bool:
    cell = row.cells.get(label) or next(iter(row.cells.values()))
    return is_summary(cell) and not (names_people and cell.casefold() in ("soma", "suma"))


def _sums_up(row: Row, above: list[Row], label: str, follows: bool) -> bool:
    name = row.cells.get(label, "")
    cells = {column: cell for column, cell in row.cells.items() if column != label}
    if not cells or any(number_in(cell) is None and cell != NOT_CALCULATED for cell in cells.values()):
        return False
    if not name and set(cells.values()) == {NOT_CALCULATED}:
        return True
    is_worded = bool(name) and not re.search(r"\d", re.sub(r"\(.*\)", "", name))
    if (is_worded and COUNTED.fullmatch(words(name))) or (not is_worded and _is_off_the_scale(row, above)):
        return True
    is_odd = is_worded and all(re.search(r"\d", one.cells.get(label, "0")) for one in above[:100])
    # A number there is a case's name, unless the sheet has none and this is one more rater's column.
    names = set(_column(above[: MOST_GRADES * 10], label))
    if (
        name
        and not is_worded
        and (len(names) > MOST_GRADES or not is_sum_or_mean(name, _column(above, label)))
    ):
        return False
    seen = {number_in(cell) for column in cells for cell in set(_column(above, column))}
    unseen = sum(cell == NOT_CALCULATED or number_in(cell) not in seen for cell in cells.values())
    adds_up = all(is_sum_or_mean(cell, _column(above, column)) for column, cell in cells.items())
    if adds_up and (is_odd or not name):
        return True
    if (adds_up or (is_odd and _counts_a_grade(cells, above))) and len(above) >= FEWEST_SUMMED:
        return unseen > 0
    return (
        (is_odd or (follows and (is_worded or not name)))
        and len(seen) <= MOST_GRADES
        and 2 * unseen >= len(cells)
    )


def _is_off_the_scale(row: Row, above: list[Row]) -> bool:
    """Every cell is far above the few grades of the other rows, as in a total that is out of date."""
    cells = Counter(cell for column in row.cells for cell in _column(above, column))
    grades = {number for cell in cells if (number := number_in(cell)) is not None}
    if len(row.cells) < 2 or not 1 < len(grades) <= min(MOST_GRADES, cells.total() / FEWEST_USES):
        return False
    beyond = 2 * max(grades) - min(grades)
    return len(above) >= FEWEST_SUMMED and all((number_in(cell) or 0) > beyond for cell in row.cells.values())


def _counts_a_grade(cells: Mapping[str, str], above: list[Row]) -> bool:
    """Each cell says how often its column gives one and the same grade."""
    counts = {column: Counter(_column(above, column)) for column in cells}
    return len(cells) > 1 and any(
        all(number_in(cell) == counts[column][grade] for column, cell in cells.items())
        for grade in set().union(*counts.values())
    )


def _column(rows: list[Row], column: str) -> list[str]:
    return [row.cells[column] for row in rows if column in row.cells]
