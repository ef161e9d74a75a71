"""A sheet with a row for each case: which of its columns are raters, and which only look like one."""

from collections import Counter

from annotations.sheets.columns import field_named as record_field
from annotations.sheets.text import folded, letters, words
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from raters.sheets import headers
from raters.sheets.choices import ONE_RATER, UNUSED, Layout
from raters.sheets.grades import MOST_GRADES, SIDES, number_in, spelling
from raters.sheets.summary_rows import is_sum_or_mean

MOST_COMPARED_ROWS = 1000
FEWEST_WORKED_OUT = 5
# The split votes that make a column suspect: among three or more raters named alike, two such, or any others.
SPLITS_AMONG_MANY, SPLITS_AMONG_TWO, SPLITS_AMONG_ANY = 3, 5, 15
FEWEST_STRANGE_ANSWERS = 4


def find_raters(layout: Layout) -> None:
    for column in layout.free:
        if layout.is_known_rater(rater_of(layout, column)[0]) and not _is_aside(layout, column):
            layout.roles[column] = ONE_RATER
    _find_case(layout)
    for column in layout.free:
        if (record_field(column) and not is_one_of_many(layout, column)) or _is_aside(layout, column):
            if _may_be_initials(layout, column):
                raise _whether_rater(layout, column)
            layout.roles[column] = UNUSED
        elif headers.is_consensus(column):
            leave_out_consensus(layout, column)
    for column in layout.free:
        if headers.is_reference(column):
            if headers.PERSON.search(words(column)) or headers.is_among_initials(column, _candidates(layout)):
                raise _whether_rater(layout, column)
            layout.roles[column] = UNUSED
    for column in reversed(layout.free):
        if _is_worked_out(layout, column):
            leave_out_consensus(layout, column)
    if not _candidates(layout):
        raise Refusal(_("The sheet needs columns named “rater” and “rating”, or else one for each rater."))
    _require_a_header(layout)
    for column in layout.free:
        if is_stray(layout, column, _others(layout, column)):
            text = _(
                "“%(column)s” (%(examples)s) holds other things than the raters' columns do. What is it?"
            )
            roles = [UNUSED, ONE_RATER, *(one for one in ("case", "truth") if not layout.column(one))]
            raise layout.question(text, column, [(role, column) for role in roles])
    for column in layout.free:
        if _is_oddly_named(layout, column) or _follows_the_majority(layout, column):
            raise _whether_rater(layout, column)
    _require_distinct_raters(layout)
    _note_a_follower(layout)
    layout.roles |= dict.fromkeys(layout.free, ONE_RATER)


def rater_of(layout: Layout, column: str) -> tuple[str, str]:
    """The rater's name, and the round if a header of two rows states one."""
    upper, lower = layout.sheet.heading(column)
    for stated, other in ((upper, lower), (lower, upper)):
        if other and (number := headers.ROUND.fullmatch(words(stated))):
            return other, number[1]
    if upper and headers.field_named(lower) == "rating":
        return upper, ""
    is_own = sum(layout.sheet.heading(one)[1] == lower for one in layout.sheet.columns) == 1
    return lower if is_own and lower and not lower.isdigit() else column, ""


def leave_out_consensus(layout: Layout, column: str) -> None:
    layout.roles[column] = UNUSED
    layout.notes.append(_("“%(name)s” sums up the raters, so it is not one of them.") % {"name": column})


def is_one_of_many(layout: Layout, column: str) -> bool:
    """“Grade” beside “Grade2” and “Grade3”, or under each rater's name, is no field."""
    sheet = layout.sheet
    lower = sheet.heading(column)[1]
    alike = [
        one for one in sheet.columns if headers.series_of(sheet.heading(one)[1]) == headers.series_of(lower)
    ]
    has_rater = layout.column("rater") and layout.column("case") and letters(layout.column("case")) != "id"
    is_grouped = len({sheet.heading(one)[0] for one in alike}) > 1 or headers.field_named(lower) == "rater"
    is_like = any(layout.answers(one) & layout.answers(column) for one in alike if one != column)
    return not has_rater and len(alike) > (1 if is_grouped else 2) and is_like


def is_stray(layout: Layout, column: str, others: list[str]) -> bool:
    """Its answers are of another kind than those of the other columns."""
    own, theirs = layout.answers(column), layout.answers(*others)
    scale = {spelling(grade) for grade in layout.choices.scale}
    if not own or own <= scale:
        return False
    if theirs & scale and not own & scale:
        return True
    if len(others) < 2:
        return False
    do_overlap = sum(len(layout.answers(one)) for one in others) > len(theirs)
    is_measured = len(theirs) > min(len(layout.sheet.rows), MOST_GRADES) and all(
        number_in(one) is not None for one in own
    )
    is_apart = do_overlap and not own & theirs and not is_measured
    return is_apart or len(own - theirs) > max(len(theirs), FEWEST_STRANGE_ANSWERS)


def find_reference(layout: Layout, answers: set[str]) -> None:
    """A column such as “Gold”, “Ref. dx” or “Gabarito” is the truth if it speaks as the raters do."""
    if "truth" in layout.settled or layout.column("truth"):
        return
    found = [
        column
        for column in layout.sheet.columns
        if layout.roles.get(column, UNUSED) == UNUSED
        and (UNUSED, column) not in layout.choices.columns
        and headers.is_reference(column)
        and not (headers.is_consensus(column) or _is_aside(layout, column))
        and (own := layout.answers(column))
        and (own <= SIDES.keys() or own <= answers or 2 * len(own & answers) > len(own))
    ]
    if len(found) > 1:
        text = _("Several columns could hold the truth, such as “%(column)s”. Say which column does.")
        raise layout.question(text, found[0], [("truth", one) for one in (*found, "")])
    if found:
        layout.roles[found[0]] = "truth"
        layout.notes.append(_("“%(column)s” was taken as the truth.") % {"column": found[0]})


def _candidates(layout: Layout) -> list[str]:
    return [column for column in layout.sheet.columns if layout.roles.get(column, ONE_RATER) == ONE_RATER]


def _others(layout: Layout, column: str) -> list[str]:
    return [other for other in _candidates(layout) if other != column]


def _is_aside(layout: Layout, column: str) -> bool:
    return bool(headers.ASIDE.search(words(column))) or layout.holds_dates(column)


def _may_be_initials(layout: Layout, column: str) -> bool:
    """“DX” beside “GS” and “SD”, with the same grades."""
    if not headers.is_among_initials(column, _candidates(layout)):
        return False
    own = layout.answers(column)
    return 2 * len(own & layout.answers(*_others(layout, column))) > len(own) and not _is_aside(
        layout, column
    )


def _find_case(layout: Layout) -> None:
    """Row names and row numbers, as R, pandas and people put them first, are no rater's answers."""
    for column in layout.sheet.columns[:2]:
        lower = layout.sheet.heading(column)[1]
        if column in layout.roles or not layout.is_distinct(column) or headers.PERSON.search(words(lower)):
            continue
        own, others = layout.answers(column), _others(layout, column)
        start = min(own, default="")
        counts = start in ("0", "1") and own == {str(int(start) + place) for place in range(len(own))}
        is_headed = (
            headers.ROW_NUMBER.fullmatch(letters(lower))
            or lower == "...1"
            or headers.CASE.search(words(lower))
        )
        is_alike = headers.series_of(lower) in map(headers.series_of, others) and lower[:1].isalnum()
        exceeds = len(own) > len(layout.answers(*others)) + 1
        is_coded = all(number_in(one) is None or (exceeds and one.isdigit()) for one in own)
        is_code = is_coded and not own & layout.answers(*others)
        if (
            (is_headed and not is_alike)
            or (counts and exceeds and len(own) > 3)
            or (is_code and len(own) > 2 and not is_alike)
        ):
            is_wanted = not layout.column("case") and "case" not in layout.settled
            layout.roles[column] = (
                "case" if is_wanted and not (counts and layout.choices.needs_names) else UNUSED
            )


def _is_worked_out(layout: Layout, column: str) -> bool:
    """It is each row's sum or mean, and so says things that no rater does."""
    others, rows = _others(layout, column), layout.sheet.rows[:MOST_COMPARED_ROWS]
    return (
        len(others) > 1
        and len(layout.sheet.cells(column)) >= FEWEST_WORKED_OUT
        and not headers.PERSON.search(words(column))
        and bool(layout.answers(column) - layout.answers(*others))
        and all(
            is_sum_or_mean(row.cells[column], [row.cells.get(other, "") for other in others])
            for row in rows
            if column in row.cells
        )
    )


def _is_oddly_named(layout: Layout, column: str) -> bool:
    """“Panel” or “Biopsy result” beside people, but not “Diagnosis A” beside “Diagnosis B”."""
    doubtful = [one for one in _candidates(layout) if headers.DOUBTFUL.search(words(one))]
    is_alone = column in doubtful and 2 * len(doubtful) < len(_candidates(layout))
    return is_alone and not headers.PERSON.search(words(column))


def _follows_the_majority(layout: Layout, column: str) -> bool:
    """It is named unlike the raters, and however they split, it never leaves their majority."""
    others = _others(layout, column)
    kinds = {"" if headers.PERSON.search(words(one)) else headers.series_of(one) for one in others}
    if len(others) < 2 or headers.PERSON.search(words(column)):
        return False
    if headers.series_of(column) in kinds:
        return False
    if len(kinds) > 1 and (len(others) < 3 or column != _candidates(layout)[-1]):
        return False
    needed = (
        SPLITS_AMONG_ANY if len(kinds) > 1 else SPLITS_AMONG_TWO if len(others) == 2 else SPLITS_AMONG_MANY
    )
    return _splits_followed(layout, column, others) >= needed


def _note_a_follower(layout: Layout) -> None:
    """Over a few cases a good rater may never leave the majority, so this is no ground for a question."""
    *others, last = _candidates(layout)
    if (
        len(others) > 2
        and last in layout.free
        and not headers.PERSON.search(words(last))
        and _splits_followed(layout, last, others) >= SPLITS_AMONG_MANY
    ):
        note = _(
            "“%(column)s” always agrees with the majority of the others, and was counted as a rater. If it "
            "is their consensus, leave it out."
        )
        layout.notes.append(note % {"column": last})


def _splits_followed(layout: Layout, column: str, others: list[str]) -> int:
    """The cases on which the others split, or 0 if it ever leaves their majority."""
    splits = 0
    for row in layout.sheet.rows[:MOST_COMPARED_ROWS]:
        votes = Counter(spelling(row.cells[one]) for one in others if one in row.cells)
        if column in row.cells and votes:
            if votes[spelling(row.cells[column])] < max(votes.values()) > 1:
                return 0
            splits += len(votes) > 1
    return splits


def _whether_rater(layout: Layout, column: str) -> Refusal:
    text = _(
        "Is “%(column)s” one more rater, the truth, or a consensus of the others that is not to be used?"
    )
    return layout.question(text, column, [(role, column) for role in (ONE_RATER, "truth", UNUSED)])


def _require_a_header(layout: Layout) -> None:
    names = [spelling(layout.sheet.heading(column)[1]) for column in layout.free]
    counts_up = names == [str(place + int(names[0] != "0")) for place in range(len(names))]
    is_lettered = names == list("abcdefghij")[: len(names)]
    if not (counts_up or is_lettered) and set(names) <= layout.answers(*layout.free):
        raise Refusal(_("The first row holds ratings. Put a row with the raters' names above it."))


def _require_distinct_raters(layout: Layout) -> None:
    seen = set()
    for column in _candidates(layout):
        upper, lower = layout.sheet.heading(column)
        is_nameless = not lower or headers.field_named(lower) in ("rater", "rating")
        if (key := (folded(upper), folded(lower))) in seen and not is_nameless and column in layout.free:
            text = _("Two columns have the same name. Is “%(column)s” another rater?")
            raise layout.question(text, column, [(ONE_RATER, column), (UNUSED, column)])
        seen.add(key)
