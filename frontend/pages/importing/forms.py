import hashlib
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotations.models import Batch
from annotations.services.importing.mapping import SheetMapping, Term

# More words than this in one column mean that it is the wrong column.
MAX_TERMS = 60
UNDECIDED = "\N{EM DASH}undecided"
LABELS = {
    "file": _("Image file"),
    "patient": _("Patient"),
    "case": _("Case"),
    "diagnosis": _("Reference diagnosis"),
    "site": _("Site (centre)"),
    "age": _("Age"),
    "sex": _("Sex"),
    "tobacco": _("Tobacco"),
    "alcohol": _("Alcohol"),
    "oral_site": _("Oral site"),
    "size_mm": _("Size, in mm"),
    "size_cm": _("Size, in cm"),
    "colour": _("Colour"),
    "appearance": _("Appearance"),
    "reference_source": _("Source of the reference"),
    "exclusion_reason": _("Reason for exclusion"),
    "kind": _("Kind of image"),
    "magnification": _("Magnification"),
    "microns_per_pixel": _("Microns per pixel"),
    "device": _("Camera or scanner"),
}


@dataclass(frozen=True)
class ColumnRow:
    field: forms.BoundField
    examples: list[str]
    question: str


@dataclass(frozen=True)
class TermRow:
    field: forms.BoundField
    term: Term


class MappingForm(forms.Form):
    """A choice for each of the sheet's columns, and for each word in the columns that take few values."""

    use_required_attribute = False

    def __init__(self, mapping: SheetMapping, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.mapping = mapping
        own = mapping.own
        in_use = (key for key, fact in own.offered.items() if not fact.retired or own.is_asked(fact))
        self.labels: dict[str, Any] = LABELS | {key: own.label(key) for key in in_use}
        held = {column: name for name, column in mapping.columns.items()}
        self.questions = {question.column: question for question in mapping.questions}
        for column in mapping.sheet.columns:
            asked = [(UNDECIDED, _("Choose…"))] if column in self.questions else []
            likely = {key for key, _column in self.questions[column].answers} if asked else set()
            offered = sorted(self.labels.items(), key=lambda one: one[0] not in likely)
            self.fields[_field_name("column", column)] = forms.ChoiceField(
                label=column,
                choices=[*asked, ("", _("Keep as an extra field")), *offered],
                initial=UNDECIDED if asked else held.get(column, ""),
                required=False,
            )
        for name, key, term in self._terms():
            unmapped = _("Keep as typed") if name in own.columns else _("Choose…")
            choices = [*mapping.choices[name].items(), ("", _("Unknown: leave blank"))]
            self.fields[_field_name(name, key)] = forms.ChoiceField(
                label=term.source,
                choices=[(UNDECIDED, unmapped), *choices] if term.target is None else choices,
                initial=UNDECIDED if term.target is None else term.target,
                required=False,
            )

    def clean(self) -> None:
        taken: dict[str, str] = {}
        for column in self.mapping.sheet.columns:
            field = _field_name("column", column)
            name = self.cleaned_data.get(field, "")
            if name in self.labels and taken.setdefault(name, column) != column:
                self.add_error(field, _("“%(column)s” holds this already.") % {"column": taken[name]})

    def chosen_columns(self, batch: Batch) -> dict[str, str]:
        """A field that the user took away is kept as blank, so that it is not proposed again."""
        asked = {question.field for question in self.questions.values()}
        columns = dict.fromkeys([*batch.columns, *(self.mapping.columns.keys() - asked)], "")
        for column in self.mapping.sheet.columns:
            if (name := self._answer(_field_name("column", column))) in self.labels:
                columns[name] = column
            if column in self.questions and name != UNDECIDED:
                columns.setdefault(self.questions[column].field, "")
        return columns

    def chosen_values(self, batch: Batch) -> dict[str, dict[str, str]]:
        values = {name: dict(targets) for name, targets in batch.values.items()}
        for name, key, term in self._terms():
            if (target := self._answer(_field_name(name, key))) not in (UNDECIDED, term.target):
                values.setdefault(name, {})[key] = target
        return values

    def column_rows(self) -> list[ColumnRow]:
        sheet = self.mapping.sheet
        return [
            ColumnRow(
                self[_field_name("column", column)],
                sheet.examples(column),
                self.questions[column].text if column in self.questions else "",
            )
            for column in sheet.columns
        ]

    def term_rows(self) -> dict[str, list[TermRow]]:
        rows: dict[str, list[TermRow]] = {}
        for name, key, term in self._terms():
            rows.setdefault(str(self.labels[name]), []).append(TermRow(self[_field_name(name, key)], term))
        return rows

    def _terms(self) -> list[tuple[str, str, Term]]:
        return [
            (name, key, term)
            for name, terms in self.mapping.terms.items()
            for key, term in list(terms.items())[:MAX_TERMS]
        ]

    def _answer(self, field: str) -> str:
        """A choice that the page did not show yet stays as proposed."""
        return self.cleaned_data[field] if field in self.data else self.fields[field].initial


def _field_name(kind: str, text: str) -> str:
    return f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
