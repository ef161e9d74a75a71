"""What can be known of a case or its patient, built in or the project's own, and how its text is read."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from annotations.models import Case, FieldKind, Patient, ProjectField
from annotations.models.records import AGE_BANDS
from annotations.sheets.dates import Order, from_number, read_date
from annotations.sheets.fields.quantities import number_text, quantity_in
from annotations.sheets.text import folded, letters, words
from annotations.sheets.values import is_missing
from oralsite.projects.models import Project
from oralsite.refusal import Refusal

Value = float | str | bool | date
YES = re.compile("yes|y|true|1|1 0|sim|s|si|verdadeiro|verdadero|checked|present|presente")
NO = re.compile("no|n|false|0|0 0|nao|falso|unchecked|absent|ausente")


@dataclass(frozen=True)
class Fact:
    """`name` is the model's attribute if `built_in`, and else the key in `extra`."""

    name: str
    label: str
    kind: FieldKind
    unit: str = ""
    choices: tuple[tuple[str, str], ...] = ()
    of_patient: bool = False
    bands: tuple[float, ...] = ()
    decimal_comma: bool = False
    day_first: bool | None = None
    built_in: bool = False
    retired: bool = False

    @classmethod
    def of(cls, field: ProjectField) -> Self:
        return cls.from_json({name: getattr(field, name) for name in DEFINITION})

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        typed = {
            "kind": FieldKind(stored["kind"]),
            "choices": tuple((str(key), str(label)) for key, label in stored["choices"]),
            "bands": tuple(map(float, stored["bands"])),
        }
        return cls(**{**stored, **typed})

    def as_json(self) -> dict[str, Any]:
        lists = {"kind": self.kind.value, "choices": list(map(list, self.choices)), "bands": list(self.bands)}
        return {name: value for name, value in (asdict(self) | lists).items() if name in DEFINITION}

    @property
    def heading(self) -> str:
        is_said = self.built_in or not self.unit or self.label.endswith((f"({self.unit})", f" {self.unit}"))
        return self.label if is_said else f"{self.label} ({self.unit})"

    def value_of(self, case: Case) -> Value | None:
        return self.value_in(case.patient if self.of_patient else case)

    def value_in(self, record: Patient | Case) -> Value | None:
        """None where it is blank, or where the stored text does not fit."""
        if not self.built_in:
            return self.read(str(record.extra.get(self.name, "")))
        value = getattr(record, self.name)
        return None if value in (None, "") else float(value) if self.kind == FieldKind.NUMBER else value

    def written_in(self, record: Patient | Case) -> str:
        """For a table or a form: in one spelling where it fits, and else as it was typed."""
        value = self.value_in(record)
        return str(record.extra.get(self.name, "")) if value is None else self.text(value)

    def read(self, text: str) -> Value | None:
        if self.kind == FieldKind.CHOICE:
            # Before “unknown” counts as blank, since it may be one of the choices.
            return self._keys.get(folded(text))
        if not text or is_missing(text):
            return None
        match self.kind:
            case FieldKind.NUMBER:
                return quantity_in(text, self.unit, decimal_comma=self.decimal_comma)
            case FieldKind.YES_NO:
                said = "" if re.search(r"[?<>+-]", text) else words(text)
                return True if YES.fullmatch(said) else False if NO.fullmatch(said) else None
            case FieldKind.DATE:
                with suppress(Refusal):
                    return read_date(from_number(text), ORDERS[self.day_first])
                return None
        return text

    @cached_property
    def _keys(self) -> dict[str, str]:
        labels = {folded(label): key for key, label in self.choices}
        return labels | {folded(key): key for key, _label in self.choices}

    def fits(self, text: str) -> bool:
        return is_missing(text) or self.read(text) is not None

    def is_same(self, first: str, second: str) -> bool:
        """As “12,5” and “12.5%” are."""
        return first == second or ((value := self.read(first)) is not None and value == self.read(second))

    def why_unfit(self, text: str) -> str:
        values = {"value": text, "unit": self.unit, "choices": ", ".join(dict(self.groups).values())}
        if self.kind in WORDED:
            return _("“%(value)s” is not one of these: %(choices)s.") % values
        if self.kind == FieldKind.DATE:
            return _("“%(value)s” is not one sure date. Write the year first, as in 2021-03-25.") % values
        if (small := quantity_in(text, self.unit, decimal_comma=not self.decimal_comma)) is not None:
            both = {"small": number_text(small, decimal_comma=True), "large": f"{small * 1000:.0f}"}
            return _("“%(value)s” could be %(small)s or %(large)s. Write one of these.") % (values | both)
        if self.unit:
            return _("“%(value)s” is not a single number in %(unit)s.") % values
        return _("“%(value)s” is not a single number without a unit.") % values

    def text(self, value: Value | None) -> str:
        """As it is stored."""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float | int):
            return number_text(value, decimal_comma=self.decimal_comma)
        return "" if value is None else str(value)

    def shown(self, value: Value | None) -> str:
        if self.kind == FieldKind.NUMBER and isinstance(value, float | int):
            return number_text(value)
        return dict(self.groups).get(text := self.text(value), text)

    @cached_property
    def groups(self) -> list[tuple[str, str]]:
        """Each key with its label. Dates, texts and numbers without bands have none."""
        if self.kind == FieldKind.YES_NO:
            return [("yes", _("Yes")), ("no", _("No"))]
        if self.kind == FieldKind.CHOICE:
            return list(self.choices)
        if self.kind != FieldKind.NUMBER or not self.bands:
            return []
        if self.built_in:
            oldest = AGE_BANDS[-1][1]
            return [(f"{a}-{b}", f"{a}–{b}" if b < oldest else f"{a}+") for a, b in AGE_BANDS]
        cuts = [number_text(cut) for cut in self.bands]
        between = _("%(least)s to under %(most)s")
        return [
            (f"under-{cuts[0]}", _("Under %(most)s") % {"most": cuts[0]}),
            *((f"from-{a}", between % {"least": a, "most": b}) for a, b in pairwise(cuts)),
            (f"from-{cuts[-1]}", _("%(least)s or more") % {"least": cuts[-1]}),
        ]

    def group_of(self, value: Value | None) -> str:
        """Blank where nothing is recorded."""
        if self.kind == FieldKind.NUMBER and self.bands and isinstance(value, float | int):
            return self.groups[bisect_right(self.bands, value)][0]
        return self.text(value)


ORDERS = {True: Order.DAY_FIRST, False: Order.MONTH_FIRST, None: None}
WORDED = (FieldKind.CHOICE, FieldKind.YES_NO)
DEFINITION = (
    *("name", "label", "kind", "unit", "choices", "of_patient"),
    *("bands", "decimal_comma", "day_first", "retired"),
)


def built_in_facts() -> list[Fact]:
    """None of them names a patient or a diagnosis."""
    return [
        _built_in(Patient, "age", unit=_("years"), bands=tuple(float(low) for low, _high in AGE_BANDS[1:])),
        *(_built_in(Patient, name) for name in ("sex", "tobacco", "alcohol")),
        _built_in(Case, "oral_site"),
        _built_in(Case, "size_mm", unit="mm"),
        *(_built_in(Case, name) for name in ("colour", "appearance")),
    ]


def _built_in(model: type[Patient | Case], name: str, unit: str = "", bands: tuple[float, ...] = ()) -> Fact:
    field: Any = model._meta.get_field(name)
    choices = tuple((key, str(label)) for key, label in field.flatchoices)
    kind = FieldKind.CHOICE if choices else FieldKind.NUMBER if unit else FieldKind.TEXT
    label = str(capfirst(field.verbose_name))
    return Fact(name, label, kind, unit, choices, model is Patient, bands, built_in=True)


def defined_facts(project: Project) -> list[Fact]:
    """The retired ones too."""
    return [Fact.of(field) for field in ProjectField.objects.filter(project=project)]


def fact_named(facts: Iterable[Fact], typed: str) -> Fact | None:
    """By its key, its label or its heading, as a person or a sheet's header would spell one of them."""
    facts = list(facts)
    for spelled in (str, folded, _lettered):
        wanted = spelled(typed)
        found = [one for one in facts if wanted in map(spelled, (one.name, one.label, one.heading))]
        if wanted and len(found) == 1:
            return found[0]
    return None


def _lettered(name: str) -> str:
    """“Ki-67” is “ki67”, but “p53+” is not “p53-”."""
    return letters(name) + "".join(re.findall(r"[+<>]|-$", name))
