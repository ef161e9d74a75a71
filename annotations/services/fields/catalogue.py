"""The one list of a project's facts: built in, defined by it, or waiting in a sheet's extra columns."""

from collections import Counter, defaultdict

from django.db.models import QuerySet

from annotations.models import Case, FieldKind, Patient
from annotations.services.fields.proposing import propose
from annotations.services.records.facts import Fact, built_in_facts, defined_facts
from annotations.services.records.field_filters import stored_text
from annotations.services.records.merging import MERGED_FROM
from annotations.sheets.fields.answers import names_an_answer, names_an_outcome
from oralsite.projects.models import Project


def facts_of(project: Project) -> list[Fact]:
    """Those in use, the built-in ones first."""
    return [*built_in_facts(), *(fact for fact in defined_facts(project) if not fact.retired)]


def proposed_facts(project: Project) -> list[Fact]:
    """The extra columns that no field defines yet, each with its likeliest type."""
    taken = {fact.name for fact in (*built_in_facts(), *defined_facts(project))}
    columns = stored_columns(Case.objects.filter(project=project))
    # What a merge notes on a case came from no sheet.
    names = (name for name in columns.keys() - {*taken, MERGED_FROM} if not name.endswith(" before merging"))
    return [propose(name, columns[name]) for name in sorted(names)]


def stored_columns(records: QuerySet[Case] | QuerySet[Patient]) -> dict[str, Counter[str]]:
    """How many of the records hold each text, by key of `extra`."""
    columns = defaultdict[str, Counter[str]](Counter)
    for extra in records.order_by().values_list("extra", flat=True).iterator():
        for name, text in extra.items():
            columns[name][str(text)] += 1
    return dict(columns)


def stored_cells(records: QuerySet[Case] | QuerySet[Patient], name: str) -> Counter[str]:
    return Counter(filter(None, records.order_by().values_list(stored_text("extra", name), flat=True)))


def gives_answer_away(fact: Fact) -> bool:
    """By its first name as well as its present one, so that renaming it hides nothing."""
    return not fact.built_in and (names_an_answer(fact.name) or names_an_answer(fact.label))


def gives_outcome_away(fact: Fact) -> bool:
    """Of those, the outcomes and the follow-up. A model of risk may well use a grade."""
    return not fact.built_in and (names_an_outcome(fact.name) or names_an_outcome(fact.label))


def may_be_shown_to_raters(fact: Fact) -> bool:
    return fact.kind != FieldKind.DATE and not gives_answer_away(fact)
