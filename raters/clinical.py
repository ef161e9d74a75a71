"""The facts that a study knows of its cases: the built-in ones, and the project's own as they were frozen."""

from typing import Any

from annotations.models import Case
from annotations.services.records.facts import Fact, built_in_facts
from raters.models import Study, StudyCase


def facts_in(study: Study) -> list[Fact]:
    return [*built_in_facts(), *map(Fact.from_json, study.own_fields)]


def facts_shown(study: Study) -> list[Fact]:
    return [fact for fact in facts_in(study) if fact.name in study.clinical]


def labels_shown(study: Study) -> list[str]:
    return [fact.heading for fact in facts_shown(study)]


def traits_in(study: Study) -> list[Fact]:
    """Those by which results are split into subgroups."""
    return [fact for fact in facts_in(study) if fact.groups]


def frozen_values(case: Case, facts: list[Fact]) -> dict[str, Any]:
    return {fact.name: value for fact in facts if (value := fact.value_of(case)) is not None}


def frozen_traits(case: Case, traits: list[Fact]) -> dict[str, Any]:
    """Of the project's own fields, the key of the group."""
    values = frozen_values(case, traits)
    own = (fact for fact in traits if fact.name in values and not fact.built_in)
    return values | {fact.name: fact.group_of(values[fact.name]) for fact in own}


def described(entry: StudyCase) -> list[tuple[str, str]]:
    facts = (fact for fact in facts_in(entry.study) if fact.name in entry.clinical)
    return [(fact.heading, fact.shown(entry.clinical[fact.name])) for fact in facts]
