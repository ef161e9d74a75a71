"""Filters for a project's own fields. The stored texts are read as everywhere else, and then looked up."""

from collections.abc import Callable
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Func, QuerySet, TextField, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import In
from django.utils.translation import gettext as _

from annotations.models import FieldKind
from annotations.services.records.facts import Fact
from annotations.services.records.validation import EXTRA
from annotations.sheets.text import folded

BLANK, FILLED, UNFIT = "(blank)", "(recorded)", "(unfit)"


class _Key(Func):
    """Django's own lookup takes a key such as “2019” for a place in a list."""

    function = "jsonb_extract_path_text"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "(SELECT value FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE key = ", **context)


def stored_text(column: str, name: str) -> Func:
    return Coalesce(_Key(column, Value(name)), Value(""), output_field=TextField())


class ValueField(forms.CharField):
    """A number or a date, typed as it would be in the field itself."""

    def __init__(self, *, fact: Fact, **options: Any) -> None:
        is_date = fact.kind == FieldKind.DATE
        widget = forms.DateInput({"type": "date"}) if is_date else forms.TextInput({"inputmode": "decimal"})
        super().__init__(widget=widget, **options)
        self.fact = fact

    def clean(self, value: Any) -> Any:
        if not (text := super().clean(value)):
            return None
        if (found := self.fact.read(text)) is None:
            raise forms.ValidationError(self.fact.why_unfit(text))
        return found


class Limit(filters.Filter):
    field_class = ValueField


def filter_name(fact: Fact) -> str:
    return EXTRA + fact.name


def group_in(fact: Fact, text: str) -> str:
    """The choice of the field's filter under which a stored text falls."""
    if (value := fact.read(text)) is None:
        return BLANK if fact.fits(text) else UNFIT
    return fact.group_of(value) if fact.groups else FILLED


def filters_of(fact: Fact, holders: QuerySet[Any], column: str) -> dict[str, filters.Filter]:
    """`holders` are the project's patients or cases, and `column` is the way to their `extra`."""

    def by(holds: Callable[[str, Any], bool]) -> Callable[[QuerySet[Any], str, Any], QuerySet[Any]]:
        def narrowed(rows: QuerySet[Any], _name: str, wanted: Any) -> QuerySet[Any]:
            texts = holders.order_by().values_list(stored_text("extra", fact.name), flat=True).distinct()
            return rows.filter(
                In(stored_text(column, fact.name), [one for one in texts if holds(one, wanted)])
            )

        return narrowed

    def is_in(text: str, wanted: str) -> bool:
        return fact.read(text) is not None if wanted == FILLED else group_in(fact, text) == wanted

    def is_ordered(least: Any, most: Any) -> bool:
        return least is not None and most is not None and least <= most

    name, said = filter_name(fact), {"field": fact.heading}
    if fact.kind == FieldKind.TEXT:
        holding = by(lambda text, wanted: folded(wanted) in folded(text))
        return {name: filters.CharFilter(method=holding, label=fact.heading, max_length=100)}
    states = [(FILLED, _("Recorded")), (BLANK, _("Not recorded")), (UNFIT, _("Does not fit"))]
    found: dict[str, filters.Filter] = {
        name: filters.ChoiceFilter(
            method=by(is_in), label=fact.heading, choices=[*fact.groups, *states], empty_label=_("Any")
        )
    }
    if fact.kind in (FieldKind.NUMBER, FieldKind.DATE):
        above = by(lambda text, least: is_ordered(least, fact.read(text)))
        below = by(lambda text, most: is_ordered(fact.read(text), most))
        found[f"{name}.min"] = Limit(method=above, label=_("%(field)s from") % said, fact=fact)
        found[f"{name}.max"] = Limit(method=below, label=_("%(field)s to") % said, fact=fact)
    return found
