"""Find a ratings sheet's form: a read to a row (long), a column for each rater (wide), or a row for each."""

from dataclasses import replace
from pathlib import Path

from annotations.sheets.columns import headed, names_places, names_types, which_twin
from annotations.sheets.questions import OpenQuestion
from annotations.sheets.reader import read_grid, sheet_from
from annotations.sheets.text import folded, letters, words
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from raters.sheets import headers, responses, wide
from raters.sheets.choices import ONE_CASE, ONE_RATER, UNUSED, Choices, Layout
from raters.sheets.headless import complete_header
from raters.sheets.outcome_columns import find_follow_up
from raters.sheets.summary_rows import summary_rows

MOST_ROWS = 500_000
MOST_SUGGESTED = 4
MOST_MEDIA = 10
FEWEST_RESULTS = 2
MOST_LISTED_ROWS = 10


def open_sheet(path: Path, choices: Choices) -> Layout:
    """No column has a role yet."""
    grid = read_grid(path, MOST_ROWS, choices.encoding, headers.field_named)
    complete_header(grid)
    return Layout(sheet_from(grid, headers.field_named), choices)


def lay_out(layout: Layout) -> None:
    """Give each column its role, or raise the first question that the user must answer."""
    if overflowing := next((row for row in layout.sheet.rows if row.overflows), None):
        raise Refusal(
            _("Row %(row)d has more cells than the header. Look for a stray separator.")
            % {"row": overflowing.number}
        )
    layout.take_choices()
    _find_fields(layout)
    if layout.choices.with_follow_up:
        find_follow_up(layout)
    if layout.has_follow_up and not layout.column("rater") and not _repeats_cases(layout):
        # A cohort with a row for each case: its “grade” and its “score” each foretell the outcome.
        layout.roles |= dict.fromkeys(layout.columns("rating") + layout.columns("score"), ONE_RATER)
    if not layout.has_follow_up and responses.has_raters_in_rows(layout):
        _refuse_results(layout)
        responses.drop_answer_types(layout)
        _drop_summaries(layout, layout.column("rater") or layout.sheet.columns[0], names_people=True)
        responses.find_cases(layout)
        return
    _drop_summaries(layout, case_column(layout) or layout.sheet.columns[0])
    _find_medium(layout)
    if _is_long(layout):
        ratings = layout.answers(layout.column("rating") or layout.column("score"))
        if not case_column(layout):
            raise _which_case(layout)
    else:
        wide.find_raters(layout)
        ratings = layout.answers(*layout.columns(ONE_RATER))
        # One score cannot be that of several raters.
        if len(layout.columns(ONE_RATER)) > 1 and "score" not in layout.settled:
            layout.roles |= dict.fromkeys(layout.columns("score"), UNUSED)
        if layout.choices.needs_names and not case_column(layout):
            raise _which_case(layout)
    wide.find_reference(layout, ratings)
    layout.roles |= dict.fromkeys(layout.free, UNUSED)


def case_column(layout: Layout) -> str:
    return layout.column("case") or layout.column("unit") or layout.column("patient")


def _refuse_results(layout: Layout) -> None:
    """A table of each rater's figures has a row for each rater too."""
    results = [one for one in layout.free if headers.RESULT.fullmatch(letters(one))]
    if len(results) >= FEWEST_RESULTS and ONE_CASE not in layout.settled:
        raise Refusal(
            _("The sheet holds results (%(columns)s). Give the ratings that they were worked out from.")
            % {"columns": ", ".join(results[:MOST_SUGGESTED])}
        )


def _find_fields(layout: Layout) -> None:
    sheet = layout.sheet
    for name, spellings in headers.SPELLINGS.items():
        if name not in layout.settled:
            _find_field(layout, name, spellings)
    names_raters = layout.column("rater") and not _rates_too(layout)
    role = "rating" if names_raters and not layout.column("rating") else "truth"
    if role not in layout.settled and not layout.column(role):
        _find_field(layout, role, headers.DIAGNOSIS)
    # A place in the mouth would split a patient in two.
    if (site := layout.column("site")) and "site" not in layout.settled and names_places(sheet, site):
        layout.roles[site] = UNUSED


def _find_field(layout: Layout, name: str, spellings: str) -> None:
    sheet = layout.sheet
    may_be_many = name in ("case", "rater", "rating", "score") or spellings == headers.DIAGNOSIS
    for columns in headed(sheet, spellings):
        twins = [one for one in columns if one in layout.free and not layout.is_known_rater(one)]
        if not twins or (may_be_many and wide.is_one_of_many(layout, twins[0])):
            continue
        if name == "case" and names_types(sheet, twins[0]):
            layout.roles |= dict.fromkeys(twins, UNUSED)
            continue
        if name not in ("comment", "confidence") and (question := which_twin(sheet, name, twins)):
            raise OpenQuestion(question)
        layout.roles |= dict.fromkeys(twins, UNUSED)
        if name not in ("comment", "confidence") or len(twins) == 1:
            layout.roles[twins[0]] = name
        return


def _find_medium(layout: Layout) -> None:
    """A column of “scanner” and “microscope” is the condition, where cases were read under several."""
    for column in layout.free:
        own = layout.answers(column)
        if (
            len(own) < MOST_MEDIA
            and 2 * sum(bool(headers.MEDIUM.search(words(one))) for one in own) > len(own) > 0
            and not layout.is_distinct(column)
        ):
            is_open = (
                case_column(layout) and not layout.column("condition") and "condition" not in layout.settled
            )
            layout.roles[column] = (
                "condition" if is_open and _distinct_reads(layout) < len(layout.sheet.rows) else UNUSED
            )


def _distinct_reads(layout: Layout) -> int:
    """How many rows the columns that have a role tell apart."""
    keys = [column for column, role in layout.roles.items() if role not in (UNUSED, "rating", "score")]
    return len({tuple(folded(row.cells.get(one, "")) for one in keys) for row in layout.sheet.rows})


def _rates_too(layout: Layout) -> bool:
    """“Pathologist” beside “Resident” holds ratings, and not the raters' names."""
    if "rater" in layout.settled or layout.column("rating") or layout.column("score"):
        return False
    own, case = layout.answers(layout.column("rater")), case_column(layout)
    has_a_row_each = not case or 2 * len(set(layout.sheet.cells(case))) > len(layout.sheet.rows)
    return has_a_row_each and 2 * len(own & layout.answers(*layout.free)) > len(own)


def _is_long(layout: Layout) -> bool:
    if layout.column("rater") and (_rates_too(layout) or layout.columns(ONE_RATER)):
        del layout.roles[layout.column("rater")]
    if layout.column("rating") and responses.is_form(layout):
        responses.find_respondent(layout)
    rater, rating, free = layout.column("rater"), layout.column("rating"), layout.free[:MOST_SUGGESTED]
    if rater and (rating or layout.column("score")):
        return True
    if not (rater or rating or _repeats_cases(layout)):
        return False
    text = _(
        "The sheet needs columns named “rater” and “rating”, or else one for each rater. Say which column "
        "holds what. Its columns: %(columns)s."
    )
    answers = [("rating" if rater else "rater", one) for one in free]
    if column := rater or rating:
        answers += [(ONE_RATER, column), (UNUSED, column)]
    raise layout.question(text, column or free[0], answers)


def _repeats_cases(layout: Layout) -> bool:
    """Each case has several rows, and two columns say different things: it is long, under other headers."""
    case, free = case_column(layout), layout.free
    if not case or len(free) < 2 or layout.columns(ONE_RATER):
        return False
    is_repeated = 3 * _distinct_reads(layout) <= 2 * len(layout.sheet.rows)
    return is_repeated and not layout.answers(free[0]) & layout.answers(free[1])


def _which_case(layout: Layout) -> Refusal:
    text = _("The sheet needs a column named “case”. Say which column names it. Its columns: %(columns)s.")
    likely = [one for one in layout.sheet.columns if layout.roles.get(one, UNUSED) == UNUSED][:MOST_SUGGESTED]
    if not likely:
        return Refusal(_("No column names the case. Add one, headed “case”."))
    return layout.question(text, likely[0], [("case", one) for one in likely])


def _drop_summaries(layout: Layout, label: str, names_people: bool = False) -> None:
    sheet = layout.sheet
    if numbers := {row.number for row in summary_rows(sheet, label, names_people=names_people)}:
        layout.use(replace(sheet, rows=[row for row in sheet.rows if row.number not in numbers]))
        listed = ", ".join(map(str, sorted(numbers)[:MOST_LISTED_ROWS])) + "…" * (
            len(numbers) > MOST_LISTED_ROWS
        )
        layout.notes.append(_("Rows that sum up others are left out: %(rows)s.") % {"rows": listed})
    if not layout.sheet.rows:
        raise Refusal(_("The sheet holds no rating."))
