"""Who set a record's values, and the names that a patient has had."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import product

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from annotations.models import Change, Patient
from annotations.models.history import MERGED

Name = tuple[int | None, str]  # a site's id, and a pseudonym there


@dataclass(frozen=True)
class Setter:
    """`source` is an import's id. With neither that nor a time, nothing was recorded."""

    source: int | None = None
    author: str = ""
    at: datetime | None = None

    @property
    def is_sheet(self) -> bool:
        return self.source is not None

    def __str__(self) -> str:
        return self._in_words

    @cached_property
    def _in_words(self) -> str:
        if self.at is None:
            return _("An earlier import") if self.is_sheet else _("Not recorded")
        facts = {"who": self.author, "date": date_format(timezone.localtime(self.at), "j M Y")}
        if not self.is_sheet:
            return (_("%(who)s, by hand, %(date)s") if self.author else _("By hand, %(date)s")) % facts
        return (_("Import by %(who)s, %(date)s") if self.author else _("Import, %(date)s")) % facts


def former_pseudonyms(patient: Patient) -> set[Name]:
    return {name for _patient, name in former_names(Patient.objects.filter(pk=patient.pk))}


def former_names(patients: QuerySet[Patient]) -> Iterator[tuple[int, Name]]:
    """Each patient's id with a name that was theirs: before a correction, a move or a merge."""
    changes = Change.objects.filter(undone=False)
    own = changes.filter(patient__in=patients, field__in=["pseudonym", "site_id", MERGED])
    sites, names = defaultdict[int, set[int | None]](set), defaultdict[int, set[str]](set)
    present = {}
    for pk, site, pseudonym, field, old, former in own.values_list(
        "patient", "patient__site", "patient__pseudonym", "field", "old", "former_site"
    ):
        present[pk] = site, pseudonym
        if field == MERGED and former:
            yield pk, (former, str(old))
        elif former:
            sites[pk].add(former)
        elif old and field == "pseudonym":
            names[pk].add(old)
    for pk, (site, pseudonym) in present.items():
        for name in set(product({site, *sites[pk]}, {pseudonym, *names[pk]})) - {present[pk]}:
            yield pk, name
    # A patient who was removed once a sheet had moved all that they had.
    emptied = changes.filter(Q(case__patient__in=patients) | Q(image__case__patient__in=patients))
    for of_case, of_image, site, removed in emptied.exclude(former_site=None).values_list(
        "case__patient", "image__case__patient", "former_site", "old"
    ):
        if removed:
            yield of_case or of_image, (site, removed[0]["pseudonym"])
