"""How a sheet's cells are read: the order of its dates, the unit of its durations, and its words."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from annotations.sheets import dates
from annotations.sheets.dates import Order
from annotations.sheets.follow_up import durations, meanings
from annotations.sheets.follow_up.course import EVENTS
from annotations.sheets.follow_up.layout import DATED, TIMED, Layout, is_void
from annotations.sheets.numbers import spelling
from annotations.sheets.table import Row
from annotations.sheets.text import folded, words
from annotations.sheets.values import ERROR, is_missing
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

NOT_APPLICABLE = re.compile("|n ?a|nan|null|not applicable")
MOST_WORDS = 100
FEWEST_CONVERTED = 4


@dataclass(frozen=True)
class Choices:
    """What the user has said. `values` go by a role and a word."""

    columns: Sequence[tuple[str, str]] = ()
    values: Mapping[tuple[str, str], str] = field(default_factory=dict)
    order: Order | None = None
    unit: str = ""
    encoding: str = ""
    every_case: bool = False


@dataclass(frozen=True)
class Word:
    """`spelled` is blank for an empty cell. `meaning` is None until the user has said."""

    role: str
    column: str
    spelled: str
    shown: str
    rows: int
    meaning: str | None


class Reading:
    """`questions` go by what answers them: “dates”, “unit”, or the role whose words are unclear."""

    def __init__(self, layout: Layout, choices: Choices) -> None:
        self.sheet, self.columns, self.choices = layout.sheet, layout.columns, choices
        self.questions: dict[str, str] = {}
        self.words = {(one.role, one.spelled): one for one in self._words()}
        if unclear := [one for one in self.words.values() if one.meaning is None]:
            listed = [one.shown for one in unclear if one.role == unclear[0].role and one.shown][:10]
            text = _("Say what these stand for in “%(column)s”: %(words)s.")
            self.questions[unclear[0].role] = text % {"column": unclear[0].column, "words": ", ".join(listed)}
        told = (one.meaning or "" for one in self.words.values() if one.role == "outcome")
        self.outcome_events = {event for meaning in told for event in meaning.split("+")}
        self.dates = dates.order_of(cell for role in DATED for cell in self._cells(role))
        self.order = choices.order or self.dates.order
        self._check_dates()
        self._marks = {role: durations.decimal_marks(set(self._cells(role))) for role in TIMED}
        self.units = {
            role: durations.unit_in(" ".join(self.sheet.heading(self.columns[role])))
            for role in TIMED
            if role in self.columns
        }
        self.unitless: dict[str, None] = {}  # the columns that needed the user's unit

    def has_time(self, row: Row, role: str) -> bool:
        cell = self._cell(row, role)
        return (
            bool(cell) and (not is_void(cell) or bool(ERROR.fullmatch(cell))) and not self.denies(row, role)
        )

    def denies(self, row: Row, role: str) -> bool:
        """“No” or “alive” where the time of an event would stand."""
        event = role.rpartition("_")[0]
        return event in EVENTS and meanings.denies(event, self._cell(row, role))

    def is_unknown(self, row: Row, role: str) -> bool:
        """In a column of times, “unknown” or “?”, as against a blank or “n/a”."""
        cell = self._cell(row, role)
        return is_missing(cell) and ("?" in cell or not NOT_APPLICABLE.fullmatch(words(cell)))

    def meaning(self, row: Row, role: str) -> str:
        if role not in self.columns:
            return meanings.UNKNOWN
        return self.words[role, spelling(self._cell(row, role))].meaning or meanings.UNKNOWN

    def date(self, row: Row, role: str) -> date:
        return dates.read_date(dates.from_number(self._cell(row, role)), self.order)

    def days(self, row: Row, role: str) -> float:
        cell = self._cell(row, role)
        try:
            return durations.read_days(cell, self.units[role], self._marks[role])
        except durations.NeedsUnit:
            self.unitless[column := self.columns[role]] = None
            if self.choices.unit:
                return durations.read_days(cell, self.choices.unit, self._marks[role])
            text = _("Is “%(column)s” in days, months or years? It holds numbers such as %(example)s.")
            self.questions.setdefault("unit", text % {"column": column, "example": cell})
            raise

    def _cell(self, row: Row, role: str) -> str:
        return row.cells.get(self.columns.get(role, ""), "")

    def _cells(self, role: str) -> list[str]:
        return self.sheet.cells(self.columns[role]) if role in self.columns else []

    def _words(self) -> list[Word]:
        chosen = {(role, spelling(word)): meaning for (role, word), meaning in self.choices.values.items()}
        for (role, _word), meaning in chosen.items():
            if meaning not in meanings.ANSWERS.get(role, ()):
                listed = "; ".join(f"{one}: {', '.join(each)}" for one, each in meanings.ANSWERS.items())
                text = _("“%(meaning)s” is no value of “%(field)s”. Values: %(values)s.")
                raise Refusal(text % {"meaning": meaning, "field": role, "values": listed})
        found = []
        for role in (one for one in meanings.ANSWERS if one in self.columns):
            column, counts, shown = self.columns[role], Counter[str](), dict[str, str]()
            for cell, count in Counter(self._cell(row, role) for row in self.sheet.rows).items():
                counts[spelled := spelling(cell)] += count
                shown.setdefault(spelled, cell[:80])
            if len(counts) > MOST_WORDS:
                text = _(
                    "“%(column)s” has more than %(limit)d different values. "
                    "Use a few words, or do not use it."
                )
                raise Refusal(text % {"column": column, "limit": MOST_WORDS})
            for word, count in sorted(counts.items()):
                meant = chosen.get((role, word)) or meanings.propose(role, column, word, counts.keys())
                found.append(Word(role, column, word, shown[word], count, meant))
        return found

    def _check_dates(self) -> None:
        """A sheet has one order, so any of its dates can show which."""
        found = self.dates
        if self.order is None and found.is_contradictory:
            text = _("“%(first)s” has its day first, and “%(second)s” its month. Which order is right?")
            self.questions["dates"] = text % {"first": found.day_first, "second": found.month_first}
        elif self.order is None and found.is_ambiguous:
            text = _("Are the dates day-first or month-first? “%(cell)s” could be either.")
            self.questions["dates"] = text % {"cell": found.either}
        for role in (one for one in DATED if one in self.columns):
            cells, column = self._cells(role), self.columns[role]
            own = dates.order_of(cells)
            if self.order and own.order not in (None, self.order) and own.either:
                text = _(
                    "“%(cell)s” shows that “%(column)s” has its dates in the other order. "
                    "Use one order throughout."
                )
                raise Refusal(text % {"cell": own.day_first or own.month_first, "column": column})
            if own.order and not own.either and _all_could_be_swapped(cells):
                text = _(
                    "A spreadsheet turned only some cells of “%(column)s” into dates, and may have "
                    "swapped their "
                    "days and months. “%(cell)s” stayed text. Check the dates, and write them all in one way."
                )
                raise Refusal(text % {"column": column, "cell": own.day_first or own.month_first})


def _all_could_be_swapped(cells: Sequence[str]) -> bool:
    """Set to the other order, a spreadsheet converts 3/4/2019 wrongly and leaves 25/4/2019 as it is."""
    converted = {found for cell in cells if cell[:4].isdecimal() and (found := dates.readings(cell)[0])}
    return len(converted) >= FEWEST_CONVERTED and all(one.day <= 12 for one in converted)


def chosen_values(rules: Iterable[str]) -> dict[tuple[str, str], str]:
    """From rules such as “outcome:2=death”."""
    values = {}
    for rule in rules:
        role, _colon, pair = rule.partition(":")
        word, equals, meaning = pair.rpartition("=")
        if not equals:
            raise Refusal(_("Write a value as FIELD:WORD=MEANING, not “%(typed)s”.") % {"typed": rule})
        values[folded(role), word] = folded(meaning) or meanings.UNKNOWN
    return values
