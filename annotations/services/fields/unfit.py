"""The stored values that do not fit their field. They stay as they were typed, and count as not recorded."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from annotations.services.records.facts import Fact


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
