"""The project's own fields and the extra ones, on a record's page and in its form."""

from collections.abc import Iterator
from dataclasses import dataclass

from django import forms
from django.utils.translation import gettext as _

from annotations.models import Case, FieldKind, Patient
from annotations.services.records.facts import WORDED, Fact


@dataclass(frozen=True)
class FactRow:
    label: str
    text: str
    is_unfit: bool = False


def fact_rows(record: Patient | Case, defined: list[Fact]) -> Iterator[FactRow]:
    """A retired field is shown only where it has a value."""
    own = {fact.name: fact for fact in defined if fact.of_patient == isinstance(record, Patient)}
    for name, fact in own.items():
        if name in record.extra or not fact.retired:
            text = record.extra.get(name, "")
            yield FactRow(fact.heading, fact.shown(fact.read(text)) or text, not fact.fits(text))
    yield from (FactRow(name, record.extra[name]) for name in sorted(record.extra.keys() - own.keys()))


def form_field(fact: Fact, stored: str = "") -> forms.Field:
    """It gives text, which the service checks. It can hold what is `stored`, so saving keeps that."""
    is_odd = bool(stored) and fact.read(stored) is None
    note = "" if fact.fits(stored) else _("“%(value)s” does not fit, and counts as not recorded.")
    options = {"label": fact.heading, "required": False, "help_text": note and note % {"value": stored}}
    if fact.kind in WORDED:
        choices = [("", "---------"), *fact.groups, *[(stored, stored)] * is_odd]
        return forms.ChoiceField(choices=choices, **options)  # type: ignore[arg-type]
    widgets = {
        FieldKind.NUMBER: forms.TextInput({"inputmode": "decimal"}),
        FieldKind.DATE: forms.TextInput({"type": "text" if is_odd else "date"}),
    }
    return forms.CharField(widget=widgets.get(fact.kind), **options)  # type: ignore[arg-type]
