"""The columns of a sheet that hold the project's own fields. A cell that does not fit is kept as typed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from annotations.models import FieldKind
from annotations.services.records.facts import Fact, defined_facts, fact_named
from annotations.services.records.validation import EXTRA
from annotations.sheets.columns import column_named, which_twin
from annotations.sheets.dates import Order, order_of
from annotations.sheets.fields.quantities import has_decimal_commas
from annotations.sheets.questions import ColumnQuestion
from annotations.sheets.table import Sheet
from annotations.sheets.text import folded
from annotations.sheets.values import is_missing
from oralsite.projects.models import Project
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class UnfitCell:
    column: str
    text: str
    rows: int


class OwnColumns:
    """To a mapping, a field is “extra.NAME”. As a size has two units, a date is also “day-first.NAME”."""

    def __init__(self, project: Project, sheet: Sheet, chosen: Mapping[str, str]) -> None:
        self.sheet, self.facts = sheet, defined_facts(project)
        self.names = {fact.name for fact in self.facts}
        self.offered = {key: fact for fact in self.facts for key in _keys(fact)}
        self.columns: dict[str, str] = {}
        self.questions: list[ColumnQuestion] = []
        # Each field as its column writes it, by its key in `columns`.
        self.notations: dict[str, Fact] = {}
        own = {key: column for typed, column in chosen.items() if (key := self.key_for(typed))}
        self.others = {typed: column for typed, column in chosen.items() if not self.key_for(typed)}
        named = {key: column_named(sheet, column) for key, column in own.items() if column}
        taken = {*named.values(), *(column_named(sheet, one) for one in self.others.values() if one)}
        headed = defaultdict(list)
        for column in (one for one in sheet.columns if one not in taken):
            fact = fact_named(self.facts, column)
            # A column of the very name has nowhere else to be kept.
            if fact and (folded(column) == folded(fact.name) or own.keys().isdisjoint(_keys(fact))):
                headed[fact.name].append(column)
        for fact in self.facts:
            self._settle(fact, {key: named[key] for key in _keys(fact) if key in named}, headed[fact.name])

    def key_for(self, typed: str) -> str | None:
        prefix, _point, name = typed.partition(".")
        fact = fact_named(self.facts, name)
        return key if fact and (key := f"{prefix}.{fact.name}") in self.offered else None

    @property
    def taken(self) -> set[str]:
        return {*self.columns.values(), *(column for one in self.questions for _key, column in one.answers)}

    def is_asked(self, fact: Fact) -> bool:
        """Whether a column holds the field, or may."""
        return not {*self.columns, *(one.field for one in self.questions)}.isdisjoint(_keys(fact))

    def label(self, key: str) -> str:
        fact = self.offered[key]
        orders = {Order.DAY_FIRST: _("%(field)s, day first"), Order.MONTH_FIRST: _("%(field)s, month first")}
        worded = next((text for order, text in orders.items() if key.startswith(order)), "%(field)s")
        return worded % {"field": fact.heading}

    def choices(self) -> dict[str, dict[str, str]]:
        worded = (fact for fact in self.facts if fact.kind in (FieldKind.CHOICE, FieldKind.YES_NO))
        return {EXTRA + fact.name: dict(fact.groups) for fact in worded}

    def kept_as(self, column: str) -> str:
        """An extra column must not land in a field that another column holds."""
        return f"{column} (extra)" if folded(column) in map(folded, self.names) else column

    def proposed(self, key: str, cell: str) -> str | None:
        """The text to store: blank for a cell that says it is unknown, and None for one that does not fit."""
        value = self.notations[key].read(cell)
        return self.offered[key].text(value) if value is not None else "" if is_missing(cell) else None

    def as_typed(self, key: str, cell: str) -> str:
        """Stored, it must not come to mean what its own column rules out."""
        if self.offered[key].read(cell) is not None:
            problem = {"column": self.columns[key], "problem": self.notations[key].why_unfit(cell)}
            raise Refusal(_("Column “%(column)s”: %(problem)s") % problem)
        return cell

    def unfit(self, key: str, mapped: Collection[str]) -> Iterator[UnfitCell]:
        """`mapped` are the folded words to which the user has given a meaning."""
        for cell, rows in Counter(self.sheet.cells(self.columns[key])).most_common():
            if folded(cell) not in mapped and not (
                self.notations[key].fits(cell) or self.offered[key].fits(cell)
            ):
                yield UnfitCell(self.columns[key], cell, rows)

    def _settle(self, fact: Fact, named: Mapping[str, str], headed: list[str]) -> None:
        if len(named) > 1:
            raise Refusal(_("Choose one column for “%(field)s”.") % {"field": fact.label})
        if not named and not headed:
            return
        key, column = next(iter(named.items())) if named else (EXTRA + fact.name, headed[0])
        if question := None if named else which_twin(self.sheet, key, headed):
            self.questions.append(question)
            return
        cells = set(self.sheet.cells(column))
        found = order_of(self.sheet.cells(column) if fact.kind == FieldKind.DATE else ())
        order = next((one for one in Order if key.startswith(one)), found.order)
        if found.either and not order:
            text = _("“%(cell)s” in “%(column)s” can be read in two ways. Is the day first, or the month?")
            answers = tuple((f"{one}.{fact.name}", column) for one in Order)
            asked = text % {"cell": found.either, "column": column}
            self.questions.append(ColumnQuestion(key, column, asked, answers))
            return
        self.columns[key] = column
        self.notations[key] = replace(
            fact,
            day_first=order is Order.DAY_FIRST if order else None,
            decimal_comma=fact.kind == FieldKind.NUMBER and has_decimal_commas(cells),
        )


def _keys(fact: Fact) -> list[str]:
    orders = Order if fact.kind == FieldKind.DATE else ()
    return [EXTRA + fact.name, *(f"{order}.{fact.name}" for order in orders)]
