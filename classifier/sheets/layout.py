"""Give each column of a sheet of predictions its role, or ask where that is in doubt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotations.sheets.columns import column_named, headed, names_places, names_types, which_twin
from annotations.sheets.numbers import number_in
from annotations.sheets.questions import ColumnQuestion, OpenQuestion
from annotations.sheets.reader import read_grid, sheet_from
from annotations.sheets.table import Sheet
from annotations.sheets.text import folded
from annotations.sheets.values import is_missing
from classifier.sheets import headers
from classifier.sheets.grade_names import Answer, GradeNames
from classifier.sheets.records import NAMING, Records
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MOST_ROWS = 20_000
MOST_SUGGESTED = 4
UNUSED = "unused"
ONE_COLUMN = (*NAMING, "site", "score", "grade", "threshold")


def open_sheet(path: Path, encoding: str = "") -> Sheet:
    sheet = sheet_from(read_grid(path, MOST_ROWS, encoding, headers.field_named), headers.field_named)
    if overflowing := next((row for row in sheet.rows if row.overflows), None):
        raise Refusal(
            _("Row %(row)d has more cells than the header. Look for a stray separator or a decimal comma.")
            % {"row": overflowing.number}
        )
    return sheet


@dataclass
class Layout:
    """`roles` goes from a column to its role. `settled` are the roles that the user has spoken of."""

    sheet: Sheet
    names: GradeNames
    roles: dict[str, str] = field(default_factory=dict)
    settled: set[str] = field(default_factory=set)

    @property
    def probability_roles(self) -> dict[str, Answer]:
        return {f"p_{name}": answer for name, answer in self.names.choices.items()}

    @property
    def probabilities(self) -> dict[str, Answer]:
        """The columns that hold the probability of a grade or a side. Several may add up to one grade."""
        of = self.probability_roles
        return {column: of[role] for column, role in self.roles.items() if role in of}

    @property
    def free(self) -> list[str]:
        return [column for column in self.sheet.columns if column not in self.roles]

    @property
    def named_by(self) -> str:
        return next(role for role in NAMING if self.column(role))

    def column(self, role: str) -> str:
        return next((column for column, its in self.roles.items() if its == role), "")

    def is_open(self, role: str) -> bool:
        return role not in self.settled and not self.column(role)

    def holds_numbers(self, column: str) -> bool:
        cells = [cell for cell in set(self.sheet.cells(column)) if not is_missing(cell)]
        return 2 * sum(number_in(cell) is not None for cell in cells) > len(cells)

    def question(self, text: str, column: str, answers: Iterable[tuple[str, str]]) -> OpenQuestion:
        """`text` may name the `column`, its `examples`, and all the `columns`."""
        examples = ", ".join(cell[:40] for cell in self.sheet.examples(column))
        values = {"column": column, "examples": examples, "columns": ", ".join(self.sheet.columns)}
        answers = tuple(answers)
        return OpenQuestion(ColumnQuestion(answers[0][0], column, text % values, answers))


def lay_out(layout: Layout, chosen: Sequence[tuple[str, str]], records: Records) -> None:
    """`chosen` pairs a role with its column, or with a blank for none. Raises the first open question."""
    _take_choices(layout, chosen)
    _find_own_ids(layout)
    _find_names(layout, records)
    _find_probabilities(layout)
    _find_score_and_grade(layout)
    if not any(map(layout.column, NAMING)):
        raise _which_names(layout, records)
    _require_known(layout, records)
    if not (layout.probabilities or layout.column("score") or layout.column("grade")):
        raise _which_prediction(layout)
    layout.roles |= dict.fromkeys(layout.free, UNUSED)


def _take_choices(layout: Layout, chosen: Sequence[tuple[str, str]]) -> None:
    roles = {folded(role): role for role in (*ONE_COLUMN, *layout.probability_roles, UNUSED)}
    for typed, name in chosen:
        if not (role := roles.get(folded(typed))):
            raise Refusal(
                _("“%(field)s” is not a field. Fields: %(fields)s.")
                % {"field": typed, "fields": ", ".join(roles.values())}
            )
        if name and role in ONE_COLUMN and layout.column(role):
            raise Refusal(
                _("“%(first)s” and “%(second)s” are two columns for the same thing. Say which column to use.")
                % {"first": layout.column(role), "second": name}
            )
        if name:
            layout.roles[column_named(layout.sheet, name)] = role
        layout.settled.add(role)


def _find_own_ids(layout: Layout) -> None:
    """oralsite's own sheet of scores says under “unit” what its “id” counts."""
    units = set(layout.sheet.cells("unit"))
    if not {"unit", "id"} <= set(layout.free) or len(units) != 1:
        return
    if units == {"sample"}:
        raise Refusal(_("These are scores of samples. Download them by case, image or region instead."))
    role = {"image": "image_number", "region": "region"}.get(units.pop(), UNUSED)
    if role != UNUSED or "case" in layout.sheet.columns:
        layout.roles["id"] = role if role == UNUSED or layout.is_open(role) else UNUSED


def _find_names(layout: Layout, records: Records) -> None:
    sheet = layout.sheet
    for role, spellings in headers.SPELLINGS.items():
        ranks = ([one for one in rank if _may_hold(layout, role, one)] for rank in headed(sheet, spellings))
        if twins := next(filter(None, ranks), None):
            if role in ("file", "case", "region"):
                role = _by_values(layout, records, twins[0], role)
            if role != UNUSED and layout.is_open(role):
                _give(layout, role, twins)
    for rank in headed(sheet, headers.ANY_NAME):
        column = rank[0]
        # Beside a column of cases, an “id” of small numbers only counts the rows.
        if column not in layout.free or (layout.holds_numbers(column) and any(map(layout.column, NAMING))):
            continue
        if (role := _by_values(layout, records, column, "")) and layout.is_open(role):
            layout.roles[column] = role


def _may_hold(layout: Layout, role: str, column: str) -> bool:
    sheet = layout.sheet
    if column not in layout.free or not sheet.cells(column):
        return False
    if role in ("site", "region"):
        return not names_places(sheet, column)
    return role != "case" or not names_types(sheet, column)


def _by_values(layout: Layout, records: Records, column: str, said: str) -> str:
    """The role that its header `said`, unless only another fits: a “slide” may be a case or a file."""
    cells = layout.sheet.cells(column)
    if said and records.known(said, cells):
        return said
    fitting = {
        role: records.known(role, cells) for role in ("case", "file", "region") if layout.is_open(role)
    }
    return max(fitting, key=fitting.__getitem__) if any(fitting.values()) else said


def _give(layout: Layout, role: str, twins: Sequence[str]) -> None:
    if question := which_twin(layout.sheet, role, twins):
        raise OpenQuestion(question)
    layout.roles[twins[0]] = role


def _find_probabilities(layout: Layout) -> None:
    names, roles = layout.names, {answer: role for role, answer in layout.probability_roles.items()}
    if len(names.scale) == 2:
        roles |= {names.is_positive(grade): roles[grade] for grade in names.scale}
    numbers = [one for one in layout.free if layout.holds_numbers(one)]
    said = {column: of for column in numbers if (of := headers.score_of(column))}
    if len(bare := [column for column in numbers if names.grade(column.rstrip("(%) "))]) > 1:
        said |= {column: column.rstrip("(%) ") for column in bare}
    # Of three numbered classes, “1” is not the positive side.
    are_codes = any(of.isdigit() and names.answer(of) is None for of in said.values())
    found = {
        column: names.grade(of) if are_codes and of.isdigit() else names.answer(of)
        for column, of in said.items()
    }
    if not layout.settled & {"score", "grade"}:
        layout.roles |= {column: roles[answer] for column, answer in found.items() if answer in roles}
    strangers = [one for one in said if one in layout.free and headers.says_probability(one)]
    if strangers and (layout.probabilities or len(strangers) > 1) and not layout.settled & {"score", "grade"}:
        text = _(
            "“%(column)s” names no grade of this project's scale. Say which grade it is the probability of."
        )
        answers = [*((role, strangers[0]) for role in layout.probability_roles), (UNUSED, strangers[0])]
        raise layout.question(text, strangers[0], answers)


def _find_score_and_grade(layout: Layout) -> None:
    said = {column: headers.header_words(column) for column in layout.free if layout.sheet.cells(column)}
    scores = [column for column, text in said.items() if headers.SCORE.fullmatch(text)]
    calls = [column for column, text in said.items() if headers.CALL.fullmatch(text)]
    # A “prediction” of 0.83 is a score, and a “risk” of “high” is a grade.
    fractions = [one for one in calls if _holds_fractions(layout, one)]
    worded = [one for one in scores if said[one] in ("risk", "risco") and not layout.holds_numbers(one)]
    scores, calls = [*_without(scores, worded), *fractions], _without(calls, fractions)
    # Beside the probability of each grade, a “score” is often only the greatest of them.
    wants_score = not layout.probabilities or (layout.column("threshold") and "unit" in layout.sheet.columns)
    if scores and layout.is_open("score") and wants_score and not layout.column("grade"):
        _give(layout, "score", scores)
    if not (calls or layout.probabilities or layout.column("score")):
        calls = [column for column, text in said.items() if headers.BARE_GRADE.fullmatch(text)] or worded
    if calls and layout.is_open("grade"):
        # Beside scores it is only a check, and any will do.
        _give(layout, "grade", calls[:1] if layout.probabilities or layout.column("score") else calls)


def _without(columns: Sequence[str], others: Sequence[str]) -> list[str]:
    return [one for one in columns if one not in others]


def _holds_fractions(layout: Layout, column: str) -> bool:
    cells = set(layout.sheet.cells(column))
    return layout.holds_numbers(column) and any((number_in(cell) or 0) % 1 for cell in cells)


def _require_known(layout: Layout, records: Records) -> None:
    """A column that fits nothing would leave every row out."""
    naming = {role: column for role in (*NAMING, "site") if (column := layout.column(role))}
    strange = [role for role, one in naming.items() if not records.known(role, layout.sheet.cells(one))]
    if set(naming) <= {*strange, "site"}:
        raise _which_names(layout, records)
    for role in strange:
        text = _("“%(column)s” (%(examples)s) names nothing in this project. Correct it, or do not use it.")
        raise layout.question(text, naming[role], [(UNUSED, naming[role])])


def _which_names(layout: Layout, records: Records) -> Refusal:
    likely = [
        (role, column)
        for column in layout.sheet.columns
        if layout.roles.get(column, UNUSED) in (UNUSED, *NAMING)
        for role in ("case", "file", "region")
        if records.known(role, layout.sheet.cells(column))
    ]
    if likely:
        text = _("Say which column names the case, image or region. The sheet's columns: %(columns)s.")
        return layout.question(text, likely[0][1], likely[:MOST_SUGGESTED])
    column = next(filter(None, map(layout.column, NAMING)), layout.sheet.columns[0])
    if not layout.sheet.cells(column):
        return Refusal(_("“%(column)s” is empty. It must name a case, image or region.") % {"column": column})
    return Refusal(
        _("No column names a case, image or region of this project. “%(column)s” begins with: %(examples)s.")
        % {"column": column, "examples": ", ".join(cell[:40] for cell in layout.sheet.examples(column))}
    )


def _which_prediction(layout: Layout) -> Refusal:
    likely = [
        ("score" if _holds_fractions(layout, column) else "grade", column)
        for column in layout.free
        if _holds_fractions(layout, column)
        or any(layout.names.answer(cell) is not None for cell in layout.sheet.examples(column))
    ]
    if not likely:
        return Refusal(_("No column holds a prediction. Add one, headed “score” or “grade”."))
    text = _(
        "No column is headed “score” or “grade”. Say which one holds the model's prediction, and not the "
        "reference diagnosis. The sheet's columns: %(columns)s."
    )
    return layout.question(text, likely[-1][1], likely[-MOST_SUGGESTED:])
