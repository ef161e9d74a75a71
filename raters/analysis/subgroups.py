"""The groups that a study's cases fall into: for filters, and for the cohort's table."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from annotations.models.records import AGE_BANDS
from raters import clinical
from raters.models import StudyCase

TRAITS = clinical.TRAITS


class Subgroup(NamedTuple):
    """One of TRAITS, and the key of one of its `groups`."""

    trait: str
    group: str


def group_of(entry: StudyCase, trait: str) -> str:
    """A short key, which is empty where nothing was recorded."""
    value = entry.traits.get(trait)
    if trait == "age" and value is not None:
        return next(f"{low}-{high}" for low, high in AGE_BANDS if value <= high)
    return value or ""


def groups(trait: str) -> list[tuple[str, str]]:
    """Each key with its name."""
    ages = [
        (f"{low}-{high}", f"{low}–{high}" if high < AGE_BANDS[-1][1] else f"{low}+")
        for low, high in AGE_BANDS
    ]
    named = ages if trait == "age" else [(key, str(name)) for key, name in clinical.FIELDS[trait].flatchoices]
    return [*named, ("", _("Not recorded"))]
