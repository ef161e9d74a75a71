"""Freeze the project's own fields with a study: which ones raters see, and which split its results."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from statistics import median_high

from django.utils.translation import gettext as _

from annotations.models import Case, FieldKind
from annotations.services.fields.catalogue import facts_of, may_be_shown_to_raters
from annotations.services.records.facts import Fact, defined_facts
from annotations.sheets.dates import mentions_date
from annotations.sheets.fields.answers import states_an_answer
from oralsite.refusal import Refusal
from raters import clinical
from raters.models import Study


def freeze_fields(study: Study, cases: Collection[Case]) -> None:
    facts = {fact.name: fact for fact in facts_of(study.project)}
    for name in study.clinical:
        if name not in facts:
            message = _("The project has no field “%(name)s” in use. Choose again what raters see.")
            raise Refusal(message % {"name": name})
        if not may_be_shown_to_raters(facts[name]):
            message = _("“%(name)s” is a date, a diagnosis or an outcome, so raters cannot be shown it.")
            raise Refusal(message % {"name": facts[name].label})
    own = [_banded(fact, cases) for fact in facts.values() if not fact.built_in]
    study.own_fields = [fact.as_json() for fact in own if _splits(fact) or fact.name in study.clinical]


def follow_fields(study: Study) -> None:
    """Cases that an amendment adds are read as values are stored today, and may hold a newer choice."""
    today, followed = {fact.name: fact for fact in defined_facts(study.project)}, []
    for fact in map(Fact.from_json, study.own_fields):
        now = today.get(fact.name, fact)
        newer = [choice for choice in now.choices if choice[0] not in dict(fact.choices)]
        followed.append(replace(fact, of_patient=now.of_patient, choices=(*fact.choices, *newer)).as_json())
    study.own_fields = followed
    study.save(update_fields=["own_fields"])


def require_blind(study: Study, cases: Collection[Case]) -> None:
    """A field of a harmless name may still hold the diagnosis, and one of another type may hold dates."""
    for fact in (one for one in clinical.facts_shown(study) if not one.built_in):
        for text in dict.fromkeys(fact.shown(fact.value_of(case)) for case in cases):
            if states_an_answer(fact.label, text) or mentions_date(text):
                message = _("“%(name)s” says “%(value)s” of a case, so raters cannot be shown it.")
                raise Refusal(message % {"name": fact.label, "value": text})


def _splits(fact: Fact) -> bool:
    """Groups are named in the report, where no date belongs."""
    return bool(fact.groups) and not any(mentions_date(label) for _key, label in fact.choices)


def _banded(fact: Fact, cases: Iterable[Case]) -> Fact:
    """A number without bands of its own is split at the median of the study's cases."""
    if fact.kind != FieldKind.NUMBER or fact.bands:
        return fact
    numbers = [value for case in cases if isinstance(value := fact.value_of(case), float)]
    if len(set(numbers)) < 2:
        return fact
    # Where most share the lowest value, as with zero pack-years, nobody lies under the median.
    return replace(fact, bands=(max(median_high(numbers), sorted(set(numbers))[1]),))
