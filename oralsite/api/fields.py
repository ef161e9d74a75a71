"""Lists in a request's body, with their limits."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from rest_framework import serializers

MOST_IDS = 10_000


def names(most: int = 100, longest: int = 120, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=longest), max_length=most, **options)


def ids(**options: Any) -> serializers.ListField:
    one = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    return serializers.ListField(child=one, max_length=MOST_IDS, **options)


def each_or_404(rows: QuerySet[Any], wanted: list[int]) -> QuerySet[Any]:
    """So that a mistyped id is never passed over in silence."""
    found = rows.filter(pk__in=wanted)
    if found.count() < len(set(wanted)):
        raise Http404
    return found
