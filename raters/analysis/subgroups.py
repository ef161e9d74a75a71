"""The groups that a study's cases fall into: for filters, and for the cohort's table."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from annotations.models.records import AGE_BANDS
from annotations.services.records.facts import Fact
from raters import clinical
from raters.models import Study, StudyCase


class Subgroup(NamedTuple):
    """The name of one of a study's traits, and the key of one of its groups."""

    trait: str
    group: str

    def named_in(self, study: Study) -> tuple[str, str]:
        trait = next(one for one in clinical.traits_in(study) if one.name == self.trait)
        return trait.heading, dict(groups_of(trait))[self.group]


def group_of(entry: StudyCase, trait: str) -> str:
    """A short key, which is empty where nothing was recorded."""
    value = entry.traits.get(trait)
    if trait == "age" and value is not None:
        return next(f"{low}-{high}" for low, high in AGE_BANDS if value <= high)
    return value or ""


def groups_of(trait: Fact) -> list[tuple[str, str]]:
    """Each key with its name."""
    return [*trait.groups, ("", _("Not recorded"))]
