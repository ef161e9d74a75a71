"""The one check of a record's values. Limits, lengths and choices stand on the models' fields."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from annotations.models import Case, Image, Patient
from annotations.models.images import SCALE_FIELDS
from annotations.services.records.facts import defined_facts, fact_named
from annotations.sheets.text import folded
from oralsite.projects.models import Project
from oralsite.refusal import Refusal

# By the model's attribute. An extra field, defined or not, is EXTRA + its name, and a blank value removes it.
Values = Mapping[str, Any]
EXTRA = "extra."
# For each kind of record that is found by name: that name, and what it is unique within.
NAMED_WITHIN: dict[type[Model], tuple[str, str]] = {
    Patient: ("pseudonym", "site_id"),
    Case: ("code", "patient_id"),
}


class InvalidValues(Refusal):
    """`problems` holds a sentence for each field, for a door that can show it beside the field."""

    def __init__(self, model: type[Model], problems: Mapping[str, str]) -> None:
        lines = (
            _("%(field)s: %(problem)s") % {"field": _label(model, name), "problem": problem}
            for name, problem in problems.items()
        )
        super().__init__(" ".join(lines))
        self.problems = problems


def require_valid(model: type[Model], values: Values, project: Project) -> None:
    problems = {name: problem_with(model, name, value) for name, value in values.items()}
    if values.get("reference", "") not in ("", *project.scale):
        problems["reference"] = _("Choose one of: %(grades)s.") % {"grades": ", ".join(project.scale)}
    if any(problems.values()):
        raise InvalidValues(model, {name: problem for name, problem in problems.items() if problem})


def as_typed(model: type[Model], values: Values, project: Project) -> dict[str, Any]:
    """What a person enters for the project's own fields must fit, and is stored in one spelling.

    Only a sheet or a merge may bring a text that does not, since nobody is there to correct it.
    """
    facts = defined_facts(project) if any(name.startswith(EXTRA) for name in values) else []
    stored, problems = {}, {}
    for name, value in values.items():
        is_own = name.startswith(EXTRA)
        fact = fact_named(facts, name.removeprefix(EXTRA)) if is_own else None
        if fact and fact.name != name.removeprefix(EXTRA) and not value:
            fact = None  # an extra column of a like name is being removed
        if fact is None and (model is Case or not is_own or not value):
            stored[name] = value
        elif fact is None or (model is Patient and not fact.of_patient):
            problems[name] = _("Patients have no such field. Add it under “Fields” first.")
        elif model is Case and fact.of_patient and value:
            problems[name] = _("This is a field of the patient. Edit the patient instead.")
        elif not fact.fits(value):
            problems[name] = fact.why_unfit(value)
        else:
            stored[EXTRA + fact.name] = fact.text(fact.read(value)) or value
    if problems:
        raise InvalidValues(model, problems)
    return stored


def problem_with(model: type[Model], name: str, value: Any) -> str:
    """Why the field cannot hold the value, or else an empty text."""
    if name.startswith(EXTRA):
        return _("Give the extra field a name.") if name == EXTRA and value else ""
    field: Any = model._meta.get_field(name)
    if isinstance(value, float) and not math.isfinite(value):
        return _("Enter a number.")
    try:
        # Each door has looked a related record up under the access rule.
        if not field.is_relation:
            field.clean(value, None)
    except ValidationError as error:
        return error.messages[0]
    return ""


def usable_header(facts: Values) -> dict[str, Any]:
    """A scale that nobody could type counts as not stated. The picture is none the worse for it."""
    unusable = [name for name in SCALE_FIELDS if problem_with(Image, name, facts[name])]
    return {**facts, **dict.fromkeys(unusable)}


def require_distinct_names(records: Sequence[Any]) -> None:
    """In any letter case, since to a sheet “P1” and “p1” are one patient."""
    model = type(records[0])
    name, parent = NAMED_WITHIN[model]
    siblings = model.objects.filter(**{f"{parent}__in": {getattr(record, parent) for record in records}})
    own = {record.pk for record in records}
    taken = {
        (within, folded(text))
        for pk, within, text in siblings.values_list("pk", parent, name)
        if pk not in own
    }
    wanted = {(getattr(record, parent), folded(getattr(record, name))) for record in records}
    if wanted & taken or len(wanted) < len(records):
        raise name_taken(model)


def name_taken(model: type[Model]) -> Refusal:
    if model is Patient:
        return Refusal(_("The site already has a patient with that pseudonym."))
    return Refusal(_("The patient already has a case with that code."))


def _label(model: type[Model], name: str) -> str:
    if name.startswith(EXTRA) and name != EXTRA:
        return name.removeprefix(EXTRA)
    field: Any = model._meta.get_field(name.partition(".")[0])
    return str(capfirst(field.verbose_name))
