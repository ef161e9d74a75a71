"""What became of each unit, from the `time` and `event` of its rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from unicodedata import normalize

from annotations.sheets.numbers import THOUSANDS
from annotations.sheets.text import folded, words
from annotations.sheets.values import is_missing
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from raters.sheets.grades import number_in, spelling
from raters.sheets.lines import Line
from raters.sheets.outcome_columns import SPELLINGS, Said, said_by
from raters.stats.outcome.cohort import Course

MOST_TREATMENTS = 20
MOST_LISTED = 12


class End(Enum):
    EVENT = auto()
    DEATH = auto()
    CENSORED = auto()


@dataclass(frozen=True)
class EventCodes:
    """The cells under `event` that the user says stand for the event, and for a competing one."""

    event: Sequence[str] = ()
    competing: Sequence[str] = ()


def courses_in(lines: Sequence[Line], codes: EventCodes) -> tuple[dict[str, Course], list[str]]:
    """By `unit_key`, with notes on how they were read. One of a unit's rows may speak for all."""
    given = {role: _first_rows(lines, role) for role in SPELLINGS}
    _require_plain_times(given["time"])
    ends = _ends(given["event"], codes)
    names: dict[str, str] = {}

    @cache
    def meaning(role: str, cell: str) -> object:
        row = given[role][cell]
        if role == "treatment":
            return names.setdefault(folded(cell), cell)
        return ends[cell] if role == "event" else _time(cell, row) if role == "time" else _died(cell, row)

    facts: dict[str, dict[str, tuple[object, Line]]] = {}
    for line in lines:
        known = facts.setdefault(unit_key(line.unit), {})
        for role in (one for one in SPELLINGS if line.cells.get(one) in given[one]):
            earlier, source = known.setdefault(role, (value := meaning(role, line.cells[role]), line))
            if earlier != value:
                raise _contradiction(role, line, source)
    if len(names) > MOST_TREATMENTS:
        text = _("The sheet has more than %(limit)d treatments. Group them, or add --column treatment=.")
        raise Refusal(text % {"limit": MOST_TREATMENTS})
    courses = {}
    for unit, known in facts.items():
        time, end, died, treatment = (known.get(role, (None,))[0] for role in SPELLINGS)
        if isinstance(time, float) and end:
            died = end is End.DEATH or (end is End.CENSORED and bool(died))
            courses[unit] = Course(time, end is End.EVENT, died, str(treatment or ""))
    return courses, _as_read(ends)


def unit_key(name: str) -> str:
    return folded(normalize("NFKC", name))


def _first_rows(lines: Sequence[Line], role: str) -> dict[str, int]:
    """Each cell that says something, and where it first stands."""
    found: dict[str, int] = {}
    for line in lines:
        found.setdefault(line.cells.get(role, ""), line.row)
    return {cell: row for cell, row in found.items() if not is_missing(cell)}


def _time(cell: str, row: int) -> float:
    if (number := number_in(cell)) is None or number < 0 or "%" in cell:
        text = _(
            "Row %(row)d: the time “%(cell)s” is not a number of zero or more. Give each time as a plain "
            "number, all in one unit."
        )
        raise Refusal(text % {"row": row, "cell": cell})
    return round(number, 9)


def _require_plain_times(cells: dict[str, int]) -> None:
    """Beside 968, “3,087” may be three thousand. Beside 0.512 or 12.5, it is three and a bit."""
    broken = [cell for cell in cells if not cell.isdecimal()]
    if broken and len(broken) < len(cells) and all(map(THOUSANDS.fullmatch, broken)):
        text = _(
            "Row %(row)d: the time “%(cell)s” could be %(small)g or %(large)g. Write no thousands separator."
        )
        small = number_in(broken[0]) or 0
        raise Refusal(
            text % {"row": cells[broken[0]], "cell": broken[0], "small": small, "large": 1000 * small}
        )


def _died(cell: str, row: int) -> bool:
    if (said := said_by(cell)) not in (Said.NOTHING, Said.EVENT, Said.DEATH):
        text = _("Row %(row)d: “%(cell)s” does not say whether the patient died. Write yes or no.")
        raise Refusal(text % {"row": row, "cell": cell})
    return said is not Said.NOTHING


def _ends(cells: dict[str, int], codes: EventCodes) -> dict[str, End]:
    keys = {spelling(cell): said_by(cell) for cell in cells}
    stated = {spelling(one): End.DEATH for one in codes.competing}
    stated |= {spelling(one): End.EVENT for one in codes.event}
    if absent := [one for one in (*codes.event, *codes.competing) if spelling(one) not in keys]:
        text = _("No row has the event “%(cell)s”. The column holds: %(cells)s.")
        raise Refusal(text % {"cell": absent[0], "cells": _listed(cells)})
    rest = {key: said for key, said in keys.items() if key not in stated}
    if not codes.event:
        stated |= _usual(rest, cells)
    unknown = [key for key, said in rest.items() if said is None and key not in stated]
    # Once the event is named, one word that is left over can only mean that it has not happened.
    if unknown and not (codes.event and (len(rest) == 1 or all(map(str.isdecimal, unknown)))):
        cell = next(one for one in cells if spelling(one) == unknown[0])
        text = _(
            "Row %(row)d: it is not clear what the event “%(cell)s” means. Write 1 for the event and 0 for "
            "none, or name its values in --event and --competing. If this is no follow-up, add "
            "--column event=."
        )
        raise Refusal(text % {"row": cells[cell], "cell": cell})
    others = {key: End.DEATH if said is Said.DEATH else End.CENSORED for key, said in rest.items()}
    return {cell: (others | stated)[spelling(cell)] for cell in cells}


def _usual(keys: dict[str, Said | None], cells: Collection[str]) -> dict[str, End]:
    """The event, where only one reading is usual. Beside 0 and 1, a 2 competes, as in R."""
    if keys.keys() == {"0", "1", "2"}:
        return {"1": End.EVENT, "2": End.DEATH}
    kinds = set(keys.values()) - {Said.NOTHING, None}
    is_survival = kinds == {Said.DEATH} and any(words(key) in ("alive", "vivo", "viva") for key in keys)
    events = kinds if is_survival else kinds - {Said.DEATH}
    if (
        "2" in keys
        or {Said.TRANSFORMATION, Said.RECURRENCE} <= events
        or (Said.DEATH in kinds and not events and None not in keys.values())
    ):
        text = _(
            "The event column holds %(cells)s, which can be read in more than one way. Say which stands for "
            "the event with --event, and for a competing death with --competing."
        )
        raise Refusal(text % {"cells": _listed(cells)})
    return {key: End.EVENT for key, said in keys.items() if said in events}


def _contradiction(role: str, line: Line, source: Line) -> Refusal:
    text = _(
        "Row %(row)d gives case “%(case)s” the %(column)s “%(value)s”, but row %(earlier_row)d gave it "
        "“%(earlier)s”. A case has one follow-up. If this column is not about that, add --column %(column)s=."
    )
    values = {"row": line.row, "case": line.unit, "column": role, "value": line.cells[role]}
    return Refusal(text % (values | {"earlier_row": source.row, "earlier": source.cells[role]}))


def _as_read(ends: dict[str, End]) -> list[str]:
    sentences = {
        End.EVENT: _("Read as the event: %(cells)s."),
        End.DEATH: _("Read as a death without the event, which competes with it: %(cells)s."),
        End.CENSORED: _("Read as censored: %(cells)s."),
    }
    cells = {end: [cell for cell, own in ends.items() if own is end] for end in End}
    return [sentences[end] % {"cells": _listed(cells[end])} for end in End if cells[end]]


def _listed(cells: Collection[str]) -> str:
    return ", ".join(f"“{one}”" for one in sorted(cells)[:MOST_LISTED]) + "…" * (len(cells) > MOST_LISTED)
