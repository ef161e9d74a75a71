"""A field's definition. It asks only what the chosen type needs, and starts from what the values show."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from annotations.models import FieldKind
from annotations.services.fields.defining import MOST_CHOICES
from annotations.services.fields.proposing import as_kind
from annotations.services.records.facts import Fact
from annotations.sheets.dates import order_of, readings
from annotations.sheets.fields.quantities import number_text, quantity_in
from annotations.sheets.text import folded


def _either(label: Any, yes: Any, no: Any, **options: Any) -> forms.TypedChoiceField:
    choices = [("False", no), ("True", yes)]
    return forms.TypedChoiceField(
        label=label, choices=choices, coerce="True".__eq__, widget=forms.RadioSelect, **options
    )


class FieldForm(forms.Form):
    """`start` is the field as it is stored, or else as it is proposed."""

    label = forms.CharField(label=_("Name"), max_length=255)
    of_patient = _either(_("Belongs to"), _("The patient"), _("The case"))
    kind = forms.ChoiceField(label=_("Type"), choices=FieldKind.choices)

    def __init__(self, data: QueryDict | None, start: Fact, cells: Counter[str], *, is_stored: bool) -> None:
        super().__init__(data and data.copy())
        kind = self.data["kind"] if self.data.get("kind") in FieldKind.values else start.kind
        self.start = start if kind == start.kind else as_kind(FieldKind(kind), start.name, cells)
        self.kept = list(self.start.choices) if is_stored and kind == start.kind else []
        self.initial = {"label": start.label, "of_patient": str(start.of_patient), "kind": kind}
        match kind:
            case FieldKind.NUMBER:
                self._ask_for_unit()
            case FieldKind.CHOICE:
                self._ask_for_choices()
            case FieldKind.DATE:
                self._ask_for_order(cells)
        # A question that came with a change of type has not been answered yet.
        for name in self.initial.keys() - self.data.keys() if self.is_bound else ():
            self.data[name] = self.initial[name]  # type: ignore[index]

    def _ask_for_unit(self) -> None:
        self.fields["unit"] = forms.CharField(
            label=_("Unit"), required=False, max_length=20, help_text=_("Such as %, mm or pack-years.")
        )
        self.fields["bands"] = forms.CharField(
            label=_("Split into groups at"),
            required=False,
            help_text=_("Such as 10; 25. Left empty, a study splits its cases at their median."),
        )
        self.initial.update(unit=self.start.unit, bands="; ".join(map(number_text, self.start.bands)))

    def _ask_for_choices(self) -> None:
        for place, (key, label) in enumerate(self.kept):
            title = _("Choice “%(name)s”") % {"name": label}
            self.fields[f"choice.{key}"] = forms.CharField(label=title, required=False)
            self.initial[f"choice.{key}"] = label
            if place == len(self.kept) - 1:
                self.fields[f"choice.{key}"].help_text = _(
                    "Retype a choice to rename it, or empty it to remove it."
                )
        self.fields["choices"] = forms.CharField(
            label=_("More choices") if self.kept else _("Choices"),
            required=False,
            widget=forms.Textarea({"rows": 3 if self.kept else 6}),
            help_text=_("One to a line."),
        )
        proposed = () if self.kept else self.start.choices[:MOST_CHOICES]
        self.initial["choices"] = "\n".join(label for _key, label in proposed)

    def _ask_for_order(self, cells: Counter[str]) -> None:
        if cell := order_of(cells).either:
            days = [{"date": date_format(day, "j F Y")} for day in readings(cell) if day]
            self.fields["day_first"] = _either(
                _("Which date is “%(cell)s”?") % {"cell": cell},
                _("%(date)s: the day comes first") % days[0],
                _("%(date)s: the month comes first") % days[1],
                required=False,
                empty_value=None,
            )
            self.initial["day_first"] = "" if self.start.day_first is None else str(self.start.day_first)

    def clean_bands(self) -> list[float]:
        typed = self.cleaned_data["bands"]
        parts = re.split(r";" if ";" in typed else r",?\s+", typed)
        numbers = [quantity_in(part, self.cleaned_data.get("unit", "")) for part in parts if part.strip()]
        # “5,10” could be one number or two.
        if None in numbers or (";" not in typed and re.search(r"\d,\d", typed)):
            raise forms.ValidationError(_("Write numbers with semicolons between them, such as 2.5; 10."))
        return [number for number in numbers if number is not None]

    def values(self) -> dict[str, Any]:
        """As far as they are valid."""
        values = {name: value for name, value in self.cleaned_data.items() if "." not in name}
        if "choices" in values:
            kept = [(key, self.cleaned_data.get(f"choice.{key}", label)) for key, label in self.kept]
            lines = {folded(line): line.strip() for line in values["choices"].splitlines()}
            values["choices"] = [one for one in (*kept, *((new, new) for new in lines.values())) if one[1]]
        return values

    @property
    def fact(self) -> Fact:
        """The field as it would be saved."""
        values = self.values() if self.is_bound else {}
        tried = {name: values[name] for name in ("label", "unit", "choices", "day_first") if name in values}
        return replace(self.start, **tried)
