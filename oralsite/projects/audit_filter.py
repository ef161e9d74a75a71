"""Searching the audit trail: the same for its page and for the API."""

import django_filters
from django import forms
from django.db.models import CharField, Q, QuerySet
from django.db.models.functions import Cast
from django.utils.translation import gettext_lazy as _

from oralsite.projects import audit
from oralsite.projects.models import AuditEntry, User

DAY = forms.DateInput({"type": "date"})


class AuditFilter(django_filters.FilterSet):
    who = django_filters.CharFilter(label=_("Who"), method="by_person")
    what = django_filters.CharFilter(label=_("What"), method="by_words")
    record = django_filters.CharFilter(label=_("Record, as in “image 2”"), method="by_record")
    since = django_filters.DateFilter("at", "date__gte", label=_("From"), widget=DAY)
    until = django_filters.DateFilter("at", "date__lte", label=_("To"), widget=DAY)

    def by_person(self, entries: QuerySet[AuditEntry], name: str, text: str) -> QuerySet[AuditEntry]:
        """What they did, and what was done to their account or their roles."""
        people = User.objects.filter(Q(name__icontains=text) | Q(username__icontains=text))
        named = people.values(number=Cast("pk", CharField()))
        return entries.filter(Q(actor__in=people) | Q(target_type=audit.USER, target_id__in=named))

    def by_record(self, entries: QuerySet[AuditEntry], name: str, text: str) -> QuerySet[AuditEntry]:
        words = text.split()[:2]
        return entries.filter(
            *(Q(target_id=one) if one.isdecimal() else Q(target_type__iendswith=f".{one}") for one in words)
        )

    def by_words(self, entries: QuerySet[AuditEntry], name: str, text: str) -> QuerySet[AuditEntry]:
        return entries.filter(*(Q(action__icontains=word) for word in text.replace(":", " ").split()[:10]))
