"""Find a sheet's header, of one row or several, and give each column a name of its own."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from openpyxl.utils import get_column_letter

from annotations.sheets.table import Grid, Line, Merge

HEADER_WITHIN = 30
MAX_NAME_CHARACTERS = 255
NUMBER = re.compile(r"[-+]?[\d.,]*\d ?%?")
UNIT = re.compile(r"[(\[].*[)\]]|mm|cm|years|yrs|anos|años|%|[-–]", re.IGNORECASE)

# Gives the field that a header names, if any.
Vocabulary = Callable[[str], str | None]


@dataclass(frozen=True)
class Header:
    """It takes up `lines` of the grid. `headings` are as in a Sheet."""

    lines: range
    columns: list[str]
    headings: dict[str, list[str]]


def header_index(lines: Sequence[list[str]], named: Vocabulary) -> int:
    """The line that names most fields; failing that, the first that is wider than a title."""
    widths = [sum(map(bool, cells)) for cells in lines]
    wide = [2 * width > max(widths) for width in widths]
    scores = []
    for index, cells in enumerate(lines):
        # “Scanner” and “photo” are answers too.
        may_name = widths[index] > 1 and not (any(wide[:index]) and _is_data(cells, lines, named))
        scores.append((len(set(map(named, cells)) - {None}) if may_name else 0, wide[index]))
    return scores.index(max(scores)) if scores else 0


def is_table(grid: Grid, named: Vocabulary) -> bool:
    """And not a page of notes, which has one column, or one of labels and one of values."""
    lines = [cells for _number, cells in grid.lines[:HEADER_WITHIN]]
    header = [cell for cell in lines[header_index(lines, named)] if cell]
    is_labelled = any(cell.endswith(":") for cell in header)
    return len(header) > 2 or (any(map(named, header)) and not is_labelled)


def find_header(grid: Grid, named: Vocabulary) -> Header:
    lines = grid.lines[:HEADER_WITHIN]
    first = last = header_index([cells for _number, cells in lines], named)
    merges = [merge for merge in grid.merges if merge.top <= lines[-1][0]]
    while first and last - first < 2 and _stands_over(lines[first - 1], lines[first], merges):
        first -= 1
    while last + 2 < len(lines) and last - first < 2 and _continues(lines, first, last + 1, merges, named):
        last += 1

    # In a workbook, a cell beyond the header cannot come from a stray separator.
    width = max(len(cells) for _number, cells in grid.lines[first : None if grid.is_workbook else last + 1])
    levels = [cells + [""] * (width - len(cells)) for _number, cells in lines[first : last + 1]]
    if len(levels) > 1 and _are_units(levels[-1]):
        units = levels.pop()
        levels[-1] = [
            f"{name} {unit}" if unit.strip("-–") and named(f"{name} {unit}") else name
            for name, unit in zip(levels[-1], units, strict=True)
        ]
    is_complete = all(levels[-1][index] for level in levels for index in range(width) if level[index])
    for depth, level in enumerate(levels):
        own = [merge for merge in merges if merge.top == lines[first + depth][0]]
        _spread(level, levels[depth + 1] if depth + 1 < len(levels) else [], own)
    stacks = [list(dict.fromkeys(filter(None, stack))) or [""] for stack in zip(*levels, strict=True)]
    headings = [[" ".join(stack[:-1]), stack[-1]] for stack in stacks]
    columns = _names(headings, named, is_complete)
    return Header(
        range(first, last + 1 + _rows_of_labels(lines[last:])),
        columns,
        {name: one for name, one in zip(columns, headings, strict=True) if one != ["", name]},
    )


def _is_data(cells: list[str], lines: Sequence[list[str]], named: Vocabulary) -> bool:
    """Many of its cells are numbers or come again in their column, or one that names a field does."""
    own = [cell.casefold() for cell in cells]
    others = [other for line in lines if (other := [cell.casefold() for cell in line]) != own]
    again = {
        index
        for other in others
        for index, cell in enumerate(other[: len(own)])
        if cell and cell == own[index]
    }
    numbers = {index for index, cell in enumerate(cells) if NUMBER.fullmatch(cell)}
    naming = {index for index, cell in enumerate(cells) if named(cell)}
    return bool(naming and naming <= again) or 3 * len(again | numbers) >= sum(map(bool, cells))


def _are_units(cells: list[str]) -> bool:
    return all(UNIT.fullmatch(cell) for cell in cells if cell) and not cells[0].strip("-–")


def _groups(upper: list[str], lower: list[str]) -> bool:
    """An upper cell stands over two lower ones."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    return any(
        above and below and next_below and next_above in ("", above)
        for (above, below), (next_above, next_below) in pairwise(pairs)
    )


def _stands_over(upper: Line, lower: Line, merges: list[Merge]) -> bool:
    """The line above the header is part of it, and no title."""
    if any(merge.top == upper[0] and merge.bottom >= lower[0] for merge in merges):
        return True
    is_title = not any(upper[1][1:])
    return upper[0] + 1 == lower[0] and not is_title and _groups(upper[1], lower[1])


def _continues(lines: list[Line], first: int, index: int, merges: list[Merge], named: Vocabulary) -> bool:
    """The line below the header is part of it, and no data."""
    (above, upper), (number, lower) = lines[index - 1], lines[index]
    if any(lines[first][0] <= merge.top <= above and merge.bottom >= number for merge in merges):
        return True
    if _are_units(lower):
        return True
    below = [cells for _number, cells in lines[index + 1 :]]
    if not _groups(upper, lower):
        return False
    if lower[0] and lower[0] != upper[0]:
        return any(map(named, lower)) and not _is_data(lower, below, named)
    # Raters may be numbered 1, 2, 3 under one heading.
    filled = [cell for cell in lower[1:] if cell]
    counts_up = filled == [str(count + 1) for count in range(len(filled))]
    return all(cells[0] for cells in below[:3]) and (counts_up or not _is_data(lower, below, named))


def _rows_of_labels(lines: list[Line]) -> int:
    """Qualtrics puts each question's wording below its code, and then a row of its own ids."""
    header, *below = [cells for _number, cells in lines[:3]]
    if len(below) == 2 and below[1][0].startswith('{"ImportId"'):
        return 2
    return int(header[0] == "StartDate" and any(cells[0] == "Start Date" for cells in below[:1]))


def _spread(level: list[str], below: list[str], merges: list[Merge]) -> None:
    """A heading counts for each column that it stands over. A CSV keeps only the gaps that it leaves."""
    for merge in merges:
        for index in range(merge.left + 1, min(merge.right + 1, len(level))):
            level[index] = level[index] or level[merge.left]
    if below and not any(merge.right > merge.left for merge in merges):
        for index in range(1, len(level)):
            if not level[index] and below[index] and below[index - 1]:
                level[index] = level[index - 1]


def _names(headings: list[list[str]], named: Vocabulary, is_complete: bool) -> list[str]:
    """The lower header where that says enough, and else both. Twins are numbered."""
    counts = Counter(lower.casefold() for _upper, lower in headings)
    wanted = []
    for index, (upper, lower) in enumerate(headings, start=1):
        suffices = counts[lower.casefold()] == 1 and (is_complete or named(lower))
        name = lower if suffices else f"{upper} {lower}".strip()
        wanted.append(name[:MAX_NAME_CHARACTERS] or f"Column {get_column_letter(index)}")
    stated, names = {name.casefold() for name in wanted}, {}
    for name in wanted:
        own, count = name, 1
        while own.casefold() in names or (count > 1 and own.casefold() in stated):
            count += 1
            own = f"{name} ({count})"
        names[own.casefold()] = own
    return list(names.values())
