"""A sheet with a row for each rater and a column for each case, as a form or a survey exports it."""

import re
from collections import defaultdict
from dataclasses import replace

from annotations.sheets.text import letters, words
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from raters.sheets import headers
from raters.sheets.choices import ONE_CASE, ONE_RATER, UNUSED, Layout
from raters.sheets.grades import spelling
from raters.sheets.wide import is_stray

FEWEST_IN_DOUBT = 6
# The fields that can describe a rater's whole row.
OF_A_ROW = ("rater", "round", "condition", "kind")


def is_form(layout: Layout) -> bool:
    return any(headers.FORM_STAMP.fullmatch(letters(column)) for column in layout.sheet.columns[:8])


def has_raters_in_rows(layout: Layout) -> bool:
    if layout.columns(ONE_CASE) or layout.columns(ONE_RATER):
        return bool(layout.columns(ONE_CASE))
    case, free, first = layout.column("case"), layout.free, layout.sheet.columns[0]
    names_cases = case and (letters(case) != "id" or "case" in layout.settled)
    if names_cases or layout.column("unit") or layout.column("rating") or len(free) < 2:
        return False
    people = [one for one in free if headers.PERSON.search(words(one)) or layout.is_known_rater(one)]
    cases = [one for one in free if headers.CASE.search(words(one)) and one not in people]
    if len(people) > max(len(cases), 1):
        return False
    if is_form(layout) or 2 * len(cases) > len(free):
        return True
    rater = layout.column("rater") or (first if _holds_people(layout, first) else "")
    if rater and not layout.answers(rater) & layout.answers(*(one for one in free if one != rater)):
        return not case or rater == first or layout.is_distinct(rater)
    is_flat = len(free) >= FEWEST_IN_DOUBT and len(free) > len(layout.sheet.rows) + 1
    is_lettered = [one.lower() for one in free[:3]] == ["a", "b", "c"]
    is_coded = case and not all(one.isdigit() for one in layout.answers(case))
    if (
        is_flat
        and not (is_lettered or is_coded)
        and not layout.column("patient")
        and "case" not in layout.settled
    ):
        text = _("Does the sheet have a row for each rater, or for each case? Say what “%(column)s” holds.")
        raise layout.question(text, free[-1], [(ONE_CASE, free[-1]), (ONE_RATER, free[-1])])
    return False


def drop_answer_types(layout: Layout) -> None:
    """SurveyMonkey's second row says “Response” under each question."""
    first, *rest = layout.sheet.rows
    if is_form(layout) and rest and first.cells.keys().isdisjoint(layout.sheet.columns[:3]):
        layout.use(replace(layout.sheet, rows=rest))


def find_respondent(layout: Layout) -> None:
    """Their name, or else their address, unless the form was anonymous."""
    if layout.column("rater") or "rater" in layout.settled:
        return
    named = [
        column
        for pattern in (headers.FORM_NAME, headers.FORM_ADDRESS)
        for column in layout.free
        if pattern.fullmatch(letters(column).rstrip("0123456789"))
        and len(layout.sheet.cells(column)) == len(layout.sheet.rows)
        and not any(re.match("anon", words(cell)) for cell in layout.answers(column))
    ]
    # Several people may have answered under one login.
    if found := [one for one in named if layout.is_distinct(one)] or [
        one for one in named if len(layout.answers(one)) > 1
    ]:
        layout.roles[found[0]] = "rater"


def find_cases(layout: Layout) -> None:
    chosen = {role for role, _column in layout.choices.columns}
    for column, role in list(layout.roles.items()):
        if role not in (*OF_A_ROW, ONE_CASE, *chosen):
            layout.roles[column] = UNUSED
    find_respondent(layout)
    first = layout.sheet.columns[0]
    if not layout.column("rater") and "rater" not in chosen and first in layout.free and not is_form(layout):
        is_apart = not layout.answers(first) & layout.answers(*layout.free[1:])
        if (
            layout.is_distinct(first)
            and (is_apart or headers.ROW_NUMBER.fullmatch(letters(layout.sheet.heading(first)[1])))
            and len(layout.sheet.rows) > 1
        ):
            layout.roles[first] = "rater"
    layout.roles |= {column: UNUSED for column in layout.free if _is_no_question(layout, column)}

    series = defaultdict(list)
    for column in layout.sheet.columns:
        if layout.roles.get(column, ONE_CASE) == ONE_CASE:
            series[headers.series_of(re.sub(r"\[.*\]$", "", column))].append(column)
    if not series:
        raise Refusal(_("The sheet holds no rating."))
    main = _main_series(layout, list(series.values()))
    for columns in series.values():
        for column in columns:
            if column in layout.free:
                layout.roles[column] = (
                    ONE_CASE if column in main else _role_beside(layout, column, columns, main)
                )
    if layout.choices.needs_names and not layout.column("rater"):
        text = _(
            "The sheet has a row for each rater, but names none. Say which column names them, or add one."
        )
        raise layout.question(text, first, [("rater", first)])
    layout.notes.append(_("The sheet was read with a row for each rater, and a column for each case."))


def case_of(column: str) -> str:
    """Google Forms heads a grid's row “The question [the row]”."""
    return row[1] if (row := re.search(r"\[(.+)\]$", column)) else column


def _holds_people(layout: Layout, column: str) -> bool:
    return all(
        headers.PERSON.search(words(one)) or layout.is_known_rater(one) for one in layout.answers(column)
    )


def _is_no_question(layout: Layout, column: str) -> bool:
    key = letters(column)
    patterns = (headers.FORM_STAMP, headers.FORM_NAME, headers.FORM_ADDRESS)
    is_numbered = bool(re.search(r"\d", key))
    is_own = headers.FORM_OWN.fullmatch(key) and (not is_numbered or column.endswith("]") or key[0] in "pt")
    return bool(
        any(pattern.fullmatch(key.rstrip("0123456789")) for pattern in patterns)
        or is_own
        or headers.ASIDE.search(words(column))
        or (headers.is_consensus(column) and not is_numbered and not headers.CASE.search(words(column)))
        or layout.holds_dates(column)
    )


def _main_series(layout: Layout, series: list[list[str]]) -> list[str]:
    """The numbered questions that ask for the ratings. Where none are numbered alike, all may."""
    everything, longest = [column for columns in series for column in columns], max(map(len, series))
    if longest < 2 or 2 * sum(len(one) for one in series if len(one) > 1) < len(everything):
        for column in everything:
            if column in layout.free and is_stray(
                layout, column, [one for one in everything if one != column]
            ):
                raise _whether_case(layout, column)
        return everything
    if chosen := [one for one in series if len(one) > 1 and set(one) & set(layout.columns(ONE_CASE))]:
        return [column for columns in chosen for column in columns]
    scale = {spelling(grade) for grade in layout.choices.scale}
    numbered = [one for one in series if len(one) > 1]
    numbered = [one for one in numbered if layout.answers(*one) & scale] or numbered
    first = max(numbered, key=len)
    rivals = [one for one in numbered if len(one) == len(first) and _numbers(one) == _numbers(first)]
    if len(rivals) > 1:
        text = _("The sheet has a row for each rater, and several questions per case. Which is the rating?")
        raise layout.question(text, first[0], [(ONE_CASE, one[0]) for one in rivals])
    return first


def _role_beside(layout: Layout, column: str, own: list[str], main: list[str]) -> str:
    """A question that is worded otherwise than those of the main series."""
    answers, ratings = layout.answers(*own), layout.answers(*main)
    if not answers & ratings or (len(own) > 1 and _numbers(own) == _numbers(main)):
        return UNUSED
    if headers.CASE.search(words(column)) and re.search(r"\d", column) and answers <= ratings:
        if _numbers([column])[0] not in _numbers(main):
            return ONE_CASE
    elif not answers <= ratings and len(own) == 1 and not re.search(r"\d", column):
        return UNUSED
    raise _whether_case(layout, column)


def _numbers(columns: list[str]) -> list[list[str]]:
    return [re.findall(r"\d+", column)[:1] for column in columns]


def _whether_case(layout: Layout, column: str) -> Refusal:
    text = _(
        "The sheet has a row for each rater. Does “%(column)s” (%(examples)s) hold their ratings of a case?"
    )
    return layout.question(text, column, [(ONE_CASE, column), (UNUSED, column)])
