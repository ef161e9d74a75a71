"""The stored values that do not fit their field. They stay as they were typed, and count as not recorded."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from annotations.models import Case
from annotations.services.fields.catalogue import gives_answer_away
from annotations.services.records.facts import Fact
from annotations.services.records.sightings import record_sightings
from oralsite.projects.models import User


@dataclass(frozen=True)
class Unfit:
    """`record` is the id of the patient or the case, and `name` its pseudonym or code."""

    record: int
    name: str
    text: str


def unfit_values(fact: Fact, holders: QuerySet[Any]) -> Iterator[Unfit]:
    name = "pseudonym" if holders.model._meta.model_name == "patient" else "code"
    for pk, called, extra in holders.order_by(name, "pk").values_list("pk", name, "extra").iterator():
        if not fact.fits(text := str(extra.get(fact.name, ""))):
            yield Unfit(pk, called, text)


def count_unfit(fact: Fact, cells: Counter[str]) -> int:
    return sum(count for text, count in cells.items() if not fact.fits(text))


def record_seen(viewer: User, fact: Fact, shown: Iterable[Unfit]) -> None:
    """Whoever is shown a case's diagnosis under another name is no longer blind to it."""
    if gives_answer_away(fact):
        holder = "patient__in" if fact.of_patient else "pk__in"
        record_sightings(viewer, Case.objects.filter(**{holder: [one.record for one in shown]}))
