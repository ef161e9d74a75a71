"""Add a field, or make one of an extra column; change it, and retire it. No stored value is rewritten."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Case, FieldKind, Patient, ProjectField
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS
from annotations.services.fields.catalogue import stored_cells
from annotations.services.fields.moving import move_values
from annotations.services.fields.proposing import as_kind, asks_order, propose
from annotations.services.records.facts import Fact, built_in_facts, defined_facts
from annotations.services.records.merging import MERGED_FROM
from annotations.services.records.validation import InvalidValues, problem_with
from annotations.sheets.dates import order_of
from annotations.sheets.text import folded, letters, tidy
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

MOST_FIELDS, MOST_CHOICES, MOST_BANDS, LONGEST_CHOICE = 200, 100, 9, 120
# The headers of an exported sheet.
OUR_COLUMNS = ("file", "patient", "case", "diagnosis", "site", *PATIENT_FIELDS, *CASE_FIELDS, *IMAGE_FIELDS)


@transaction.atomic
def add_field(*, project: Project, values: Mapping[str, Any], actor: User | None) -> ProjectField:
    """`values["name"]` is the extra column, or else the label is. What is not given is as proposed."""
    _lock(project)
    if project.own_fields.count() >= MOST_FIELDS:
        raise Refusal(_("A project can have at most %(most)d fields.") % {"most": MOST_FIELDS})
    name = _column_meant(project, values.get("name") or tidy(values.get("label", "")))
    cells = stored_cells(Case.objects.filter(project=project), name)
    proposed = as_kind(FieldKind(values["kind"]), name, cells) if "kind" in values else propose(name, cells)
    field = ProjectField(project=project, **proposed.as_json())
    _save(field, values, cells)
    audit.record("field.added", project=project, actor=actor, target=field)
    return field


@transaction.atomic
def change_field(*, field: ProjectField, values: Mapping[str, Any], actor: User | None) -> None:
    """A choice keeps its key under a new label. One that is left out leaves its values unfit, not lost."""
    _lock(field.project)
    field.refresh_from_db()
    cells = stored_cells(holders_of(field), field.name)
    if values.get("kind", field.kind) != field.kind:
        found = as_kind(FieldKind(values["kind"]), field.name, cells).as_json()
        values = {name: found[name] for name in ("unit", "choices", "decimal_comma", "day_first")} | dict(
            values
        )
    _save(field, values, cells)
    audit.record("field.changed", project=field.project, actor=actor, target=field, fields=sorted(values))


def holders_of(field: ProjectField) -> Any:
    return (Patient if field.of_patient else Case).objects.filter(project=field.project_id)


def _lock(project: Project) -> None:
    Project.objects.select_for_update().get(pk=project.pk)


def _column_meant(project: Project, typed: str) -> str:
    """Whoever adds “KI67” beside the extra column “ki67” means that column."""
    extras = Case.objects.filter(project=project).order_by().values_list("extra", flat=True)
    columns = {name for extra in extras.iterator() for name in extra}
    alike = sorted(name for name in columns if folded(name) == folded(typed))
    return typed if typed in columns or not alike else alike[0]


def _save(field: ProjectField, values: Mapping[str, Any], cells: Counter[str]) -> None:
    was_of_patient = field.of_patient
    for name in values.keys() - {"name"}:
        setattr(field, name, values[name])
    is_number = field.kind == FieldKind.NUMBER
    field.label, field.unit = tidy(field.label), tidy(field.unit) if is_number else ""
    field.choices = list(_choices(field.choices)) if field.kind == FieldKind.CHOICE else []
    field.bands = sorted(set(field.bands)) if is_number else []
    if problems := dict(_problems(field, cells)):
        raise InvalidValues(ProjectField, problems)
    field.save()
    if field.of_patient != was_of_patient:
        move_values(field)


def _choices(pairs: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    """A new choice has no key yet, and takes its label."""
    return ([key or tidy(label), tidy(label)] for key, label in pairs if tidy(label))


def _problems(field: ProjectField, cells: Counter[str]) -> Iterator[tuple[str, str]]:
    for name in ("label", "unit"):
        if problem := problem_with(ProjectField, name, getattr(field, name)):
            yield name, problem
    if problem := field.label and (problem_with(ProjectField, "name", field.name) or _name_taken(field)):
        yield "label", problem
    if field.kind == FieldKind.CHOICE and (problem := _problem_with_choices(field.choices)):
        yield "choices", problem
    if len(field.bands) > MOST_BANDS or not all(map(math.isfinite, field.bands)):
        yield "bands", _("Give at most %(most)d numbers.") % {"most": MOST_BANDS}
    if asks_order(Fact.of(field), cells):
        message = _("“%(cell)s” can be read in two ways. Say whether the day or the month comes first.")
        yield "day_first", message % {"cell": order_of(cells).either}


def _name_taken(field: ProjectField) -> str:
    ours = {*map(letters, (*OUR_COLUMNS, MERGED_FROM)), *(letters(fact.label) for fact in built_in_facts())}
    if ours & {letters(field.name), letters(field.label)}:
        return _("A built-in field has this name. Choose another, or import the column as that field.")
    others: list[Fact] = [
        one for one in defined_facts(field.project) if not field.pk or one.name != field.name
    ]
    taken = {folded(name) for one in others for name in (one.name, one.label)}
    if taken & {folded(field.name), folded(field.label)}:
        return _("Another field has this name, or had it at first. Retired fields count too.")
    return ""


def _problem_with_choices(choices: Sequence[Sequence[str]]) -> str:
    if not 1 <= len(choices) <= MOST_CHOICES:
        return _("Give from 1 to %(most)d choices. For more, use the type Text.") % {"most": MOST_CHOICES}
    if any(len(name) > LONGEST_CHOICE for choice in choices for name in choice):
        return _("A choice can have at most %(most)d characters.") % {"most": LONGEST_CHOICE}
    names = Counter(name for choice in choices for name in set(map(folded, choice)))
    for name, count in names.items():
        if count > 1:
            return _("Two choices have the name “%(name)s”, or had it at first.") % {"name": name}
    return ""
