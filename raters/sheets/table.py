"""A sheet's reads as a ratings table."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from unicodedata import normalize

from annotations.sheets.text import folded
from annotations.sheets.values import is_missing
from oralsite.refusal import Refusal
from raters.sheets.grades import SIDES, Grades, inferred, number_in, spelling, stated
from raters.sheets.layout import Line, read_lines
from raters.stats import AIDED, NOT_READ, UNAIDED, Call, Kind, Rating, RatingsTable, Unit

MOST_RATERS = 200
MOST_SITTINGS = 20


def read_ratings(
    path: Path, scale: Sequence[str] = (), positive: Sequence[str] = (), models: Collection[str] = ()
) -> tuple[RatingsTable, list[str]]:
    """The table, and notes on whatever was assumed or passed over."""
    reads = read_lines(path)
    lines, notes = _one_spelling_each(reads.lines), reads.notes
    raters = _raters(lines, models)
    truths = dict.fromkeys(line.cells.get("truth", "") for line in lines)
    if scale:
        grades = stated(scale)
    else:
        said = dict.fromkeys((line.rating, raters[line.rater]) for line in lines)
        cells = [cell for cell, kind in said if kind == Kind.HUMAN or spelling(cell) not in SIDES]
        cells += [*(cell for cell in truths if spelling(cell) not in SIDES), *positive]
        grades = _inferred_scale(cells or [cell for cell, _ in said], notes)
    answers = {spelling(cell) for cell in truths if not is_missing(cell)}
    sides_only = answers == {"0", "1"} and len(grades.scale) > 2
    if sides_only:
        notes.append("The truth column was read as 0 for negative and 1 for positive.")

    units, rows = _units(lines, grades, sides_only), _ratings(lines, raters, grades)
    if not (read := {row.unit for row in rows}):
        raise Refusal("The sheet holds no rating.")
    if len(read) < len(units):
        notes.append(f"Cases that nobody read are left out: {len(units) - len(read)}.")
    scored = {row.rater for row in rows if row.score is not None}
    if partly := scored & {row.rater for row in rows if row.score is None and row.rating}:
        notes.append(
            f"Some scores are missing, so the AUC comes from the ratings of: {', '.join(sorted(partly))}."
        )
    table = RatingsTable(
        [unit for key, unit in units.items() if key in read],
        raters,
        rows,
        grades.scale,
        grades.positive(positive),
        ordered=grades.ordered,
    )
    if len(table.sittings) > MOST_SITTINGS:
        raise Refusal(f"The sheet has more than {MOST_SITTINGS} rounds and conditions.")
    return table, notes


def sitting_of(line: Line) -> tuple[int, str, int]:
    """Round, condition and repeat."""
    numbers = []
    for field, default in (("round", "1"), ("repeat", "0")):
        cell = line.cells.get(field, default)
        if not (match := re.fullmatch(r"[^\W\d]* ?(\d{1,3})([.,]0+)?", cell)):
            raise Refusal(f"Row {line.row}: the {field} “{cell}” is not a whole number.")
        numbers.append(int(match[1]))
    condition = line.cells.get("condition", UNAIDED)
    return numbers[0], condition.lower() if condition.lower() in (UNAIDED, AIDED) else condition, numbers[1]


def _one_spelling_each(lines: list[Line]) -> list[Line]:
    """Names that differ only in case stand for the same thing, and take their first spelling."""
    first: dict[tuple[str, str], str] = {}

    @cache
    def usual(field: str, cell: str) -> str:
        return first.setdefault((field, folded(normalize("NFKC", cell))), cell)

    named = ("unit", "case", "patient", "site", "condition")
    return [
        Line(
            row,
            usual("rater", rater),
            rating,
            {k: usual(k, v) if k in named else v for k, v in cells.items()},
        )
        for row, rater, rating, cells in lines
    ]


def _raters(lines: list[Line], models: Collection[str]) -> dict[str, Kind]:
    names = dict.fromkeys(line.rater for line in lines)
    if len(names) > MOST_RATERS:
        raise Refusal(f"The sheet has more than {MOST_RATERS} raters.")
    chosen = {folded(name) for name in models}
    if unknown := chosen - {folded(name) for name in names}:
        raise Refusal(f"The sheet has no rater “{unknown.pop()}”. Its raters: {', '.join(names)}.")
    marked = {line.rater for line in lines if line.cells.get("kind", "").lower() == Kind.MODEL}
    return {name: Kind.MODEL if name in marked or folded(name) in chosen else Kind.HUMAN for name in names}


def _inferred_scale(cells: list[str], notes: list[str]) -> Grades:
    grades = inferred(cells)
    listed = ", ".join(grades.scale) if len(grades.scale) <= 12 else f"{len(grades.scale)} different values"
    notes.append(f"The scale was taken from the sheet: {listed}.")
    if not grades.ordered and len(grades.scale) > 2:
        notes.append("Its order is not known. Give the scale, mildest first, for the weighted coefficients.")
    return grades


def _key(line: Line) -> str:
    return line.cells.get("unit") or line.cells["case"]


def _units(lines: list[Line], grades: Grades, sides_only: bool) -> dict[str, Unit]:
    references: dict[str, str | Call | None] = {}
    facts: dict[str, dict[str, tuple[object, Line]]] = {}
    for line in lines:
        known = facts.setdefault(_key(line), {})
        if (cell := line.cells.get("truth", "")) not in references:
            side = SIDES.get(spelling(cell)) if sides_only else None
            references[cell] = side or grades.read_or_side(cell, line.row) or None
        for field in ("case", "patient", "site", "truth"):
            if value := references[cell] if field == "truth" else line.cells.get(field):
                earlier, source = known.setdefault(field, (value, line))
                if earlier != value:
                    raise Refusal(
                        f"Row {line.row} gives case “{_key(line)}” the {field} “{line.cells[field]}”, "
                        f"but row {source.row} gave it “{source.cells[field]}”."
                    )
    units = {}
    for key, known in facts.items():
        cells = {field: line.cells[field] for field, (_, line) in known.items()}
        case, site = cells["case"], cells.get("site", "")
        # Two sites may use the same code for different patients.
        patient = f"{site}/patient/{cells['patient']}" if "patient" in cells else f"{site}/case/{case}"
        units[key] = Unit(key, case, patient, site, references.get(cells.get("truth", "")))
    return units


def _ratings(lines: list[Line], raters: dict[str, Kind], grades: Grades) -> list[Rating]:
    meanings: dict[tuple[str, Kind], str | Call | None] = {}
    seen: dict[tuple[object, ...], int] = {}
    ratings = []
    for line in lines:
        if (said := (line.rating, raters[line.rater])) not in meanings:
            read = grades.read if said[1] == Kind.HUMAN else grades.read_or_side
            meanings[said] = read(line.rating, line.row)
        if meanings[said] == NOT_READ:
            continue
        sitting = sitting_of(line)
        if (earlier := seen.setdefault((_key(line), line.rater, *sitting), line.row)) != line.row:
            raise Refusal(
                f"Row {line.row} repeats row {earlier}: “{line.rater}” read case “{_key(line)}” twice. "
                "Delete one, or tell them apart in a “round” column."
            )
        ratings.append(Rating(_key(line), line.rater, meanings[said], _score(line), *sitting))
    return ratings


def _score(line: Line) -> float | None:
    cell = line.cells.get("score", "")
    if not cell or (number := number_in(cell)) is None:
        if cell and not is_missing(cell):
            raise Refusal(f"Row {line.row}: the score “{cell}” is not a number.")
        return None
    return number
