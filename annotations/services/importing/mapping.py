"""How a sheet's columns and words become our fields and values."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from django.db.models import Model
from django.utils.translation import gettext as _

from annotations.models import Case, Image, ImageKind, Patient
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS, Habit, OralSite, Sex
from annotations.services.importing.entry import Entry
from annotations.services.records.validation import problem_with
from annotations.sheets.columns import propose_columns
from annotations.sheets.numbers import QUANTITIES, read_number
from annotations.sheets.questions import ColumnQuestion, OpenQuestion
from annotations.sheets.table import Row, Sheet
from annotations.sheets.text import folded, words
from annotations.sheets.values import is_missing, propose_value
from oralsite.projects.models import Project, Site
from oralsite.refusal import Refusal

NAMES = ("file", "patient", "case", "site")
# The model and field that hold each of the sheet's fields of text or numbers.
STORED_IN: dict[str, tuple[type[Model], str]] = {
    "site": (Site, "name"),
    "patient": (Patient, "pseudonym"),
    "case": (Case, "code"),
    "size_cm": (Case, "size_mm"),
    **{name: (Patient, name) for name in PATIENT_FIELDS},
    **{name: (Case, name) for name in CASE_FIELDS},
    **{name: (Image, name) for name in IMAGE_FIELDS},
}
Cell = TypeVar("Cell", str, float)
SPOILED = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!)|\d[.,]\d+E\+\d+", re.IGNORECASE)
SUMMARIES = ("total", "totals", "grand total", "subtotal", "sum", "mean", "average")
NOT_EXCLUDED = ("no", "n", "false", "0", "none", "included")


@dataclass(frozen=True)
class Term:
    """A word that the sheet uses. Its `target` is blank for unknown, and None until the user says."""

    source: str
    rows: int
    target: str | None


def choices_of(project: Project) -> dict[str, dict[str, str]]:
    """The fields that take one of a few values, with each value's label."""
    fixed = {"sex": Sex, "tobacco": Habit, "alcohol": Habit, "oral_site": OralSite, "kind": ImageKind}
    return {
        "diagnosis": {grade: grade for grade in project.scale},
        **{name: {value: str(label) for value, label in kind.choices} for name, kind in fixed.items()},
    }


class SheetMapping:
    """The user's choices, completed by our proposals."""

    def __init__(
        self,
        project: Project,
        sheet: Sheet,
        columns: Mapping[str, str],
        values: Mapping[str, Mapping[str, str]],
    ) -> None:
        self.sheet = sheet
        self.columns = propose_columns(sheet, columns)
        self.questions: list[ColumnQuestion] = []
        self.choices = choices_of(project)
        if unknown := sorted(values.keys() - self.choices.keys()):
            raise Refusal(
                _("“%(field)s” has no values to map. These do: %(fields)s.")
                % {"field": unknown[0], "fields": ", ".join(self.choices)}
            )
        self.terms = {
            name: self._terms(name, values.get(name, {})) for name in self.choices if name in self.columns
        }
        self.other_columns = [column for column in sheet.columns if column not in self.columns.values()]

    def require_answers(self) -> None:
        if self.questions:
            raise OpenQuestion(self.questions[0])

    def read(self, row: Row) -> Entry:
        """The row as it stands: names that it does not give are left blank."""
        if row.overflows:
            raise Refusal(_("The row has more cells than the header. Look for a stray separator."))
        cells = {name: row.cells[column] for name, column in self.columns.items() if column in row.cells}
        file, patient, case, site = (self._name(name, cells.pop(name, "")) for name in NAMES)
        read = {name.replace("size_cm", "size_mm"): self._value(name, cell) for name, cell in cells.items()}
        values = {name: value for name, value in read.items() if value != ""}
        extra = {column: row.cells[column] for column in self.other_columns if column in row.cells}
        diagnosis, mapped = str(values.pop("diagnosis", "")), frozenset(row.cells.keys() - extra.keys())
        return Entry(file, patient, case, diagnosis, site, row.number, values, extra, mapped)

    def _terms(self, name: str, chosen: Mapping[str, str]) -> dict[str, Term]:
        targets = {folded(source): self._target(name, target) for source, target in chosen.items()}
        cells = self.sheet.cells(self.columns[name])
        spellings = {folded(cell): cell for cell in reversed(cells)}
        return {
            key: Term(
                spellings[key], rows, targets.get(key, propose_value(name, key, list(self.choices[name])))
            )
            for key, rows in Counter(map(folded, cells)).most_common()
        }

    def _target(self, name: str, typed: str) -> str:
        for value, label in {"": "", **self.choices[name]}.items():
            if folded(typed) in (folded(value), folded(label)):
                return value
        raise Refusal(
            _("“%(value)s” is not a value of %(field)s. Values: %(values)s.")
            % {"value": typed, "field": name, "values": ", ".join(self.choices[name])}
        )

    def _value(self, name: str, cell: str) -> str | float:
        if name in self.terms:
            if (target := self.terms[name][folded(cell)].target) is None:
                raise Refusal(
                    _("“%(value)s” in “%(column)s” is not one of %(values)s. Map it to one, or correct it.")
                    % {"value": cell, "column": self.columns[name], "values": ", ".join(self.choices[name])}
                )
            return target
        if is_missing(cell) or (name == "exclusion_reason" and words(cell) in NOT_EXCLUDED):
            return ""
        if name in QUANTITIES:
            number = read_number(name, self.columns[name], cell)
            return self._checked(name, int(number) if name == "age" else number)
        return self._checked(name, cell)

    def _name(self, name: str, cell: str) -> str:
        if words(cell) in SUMMARIES:
            raise Refusal(_("“%(value)s” looks like a summary of other rows.") % {"value": cell})
        # Rows that all say “unknown” must not become one patient.
        if SPOILED.fullmatch(cell) or (name == "patient" and cell and cell != "NA" and is_missing(cell)):
            raise Refusal(
                _("“%(value)s” in “%(column)s” names nothing. Type it again, in a cell formatted as text.")
                % {"value": cell, "column": self.columns[name]}
            )
        if not cell or (name != "patient" and cell != "NA" and is_missing(cell)):
            return ""
        return self._checked(name, cell)

    def _checked(self, name: str, value: Cell) -> Cell:
        """The writer would refuse it too, but the preview must say so first."""
        if name in STORED_IN and (problem := problem_with(*STORED_IN[name], value)):
            raise Refusal(
                _("Column “%(column)s”: %(problem)s") % {"column": self.columns[name], "problem": problem}
            )
        return value
