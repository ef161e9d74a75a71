"""The facts about a case that a study may show its raters. None of them names a patient or a diagnosis."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from django.db.models import Field
from django.utils.text import capfirst

from annotations.models import Case, Patient

FIELDS: dict[str, Field] = {
    name: cast(Field, model._meta.get_field(name))
    for model, names in (
        (Patient, ("age", "sex", "tobacco", "alcohol")),
        (Case, ("oral_site", "size_mm", "colour", "appearance")),
    )
    for name in names
}
# Those by which results are split into subgroups.
TRAITS = ("age", "sex", "tobacco", "alcohol", "oral_site")


def label(name: str) -> str:
    return str(capfirst(FIELDS[name].verbose_name))


def value_of(case: Case, name: str) -> Any:
    return getattr(case if FIELDS[name].model is Case else case.patient, name)


def values_of(case: Case, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := value_of(case, name)) not in (None, "")}


def shown(name: str, value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(dict(FIELDS[name].flatchoices).get(value, value))


def described(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(label(name), shown(name, values[name])) for name in FIELDS if name in values]
