"""A plan or a search design as it is stored, and as any later release opens it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from classifier.plans.errors import PlanError
from classifier.plans.settings import settings_of
from oralsite.translation import ngettext

Owner = TypeVar("Owner", bound=Any)  # a dataclass with settings among its fields


def write_settings(owner: Any) -> dict[str, Any]:
    settings = settings_of(owner.__class__)
    return {name: one.write(getattr(owner, name)) for name, one in settings.items() if one.applies_to(owner)}


def read_settings(kind: type[Owner], stored: Mapping[str, Any], **other_fields: Any) -> Owner:
    """No gap is filled with today's default, which would silently change an old experiment."""
    settings = settings_of(kind)
    _refuse_unknown(stored.keys() - settings.keys())
    values = {name: one.left_out_of(stored) for name, one in settings.items() if name not in stored} | {
        **stored
    }
    _refuse_missing([name for name, value in values.items() if value is None])
    owner = kind(**values, **other_fields)
    used = {name for name, one in settings.items() if one.applies_to(owner)}
    _refuse_missing([name for name in used - stored.keys() if settings[name].before is None])
    # A later release may apply a setting more widely than this one can.
    _refuse_unknown(stored.keys() - used)
    return with_unused_reset(owner)


def with_unused_reset(owner: Owner) -> Owner:
    settings = settings_of(owner.__class__)
    unused = {name: one.unused for name, one in settings.items() if not one.applies_to(owner)}
    return replace(owner, **unused)


def _refuse_unknown(names: Collection[str]) -> None:
    if names:
        message = ngettext(
            "This plan has a setting that this version does not know: %(names)s. Update oralsite.",
            "This plan has settings that this version does not know: %(names)s. Update oralsite.",
            len(names),
        )
        raise PlanError(message % {"names": ", ".join(sorted(names))})


def _refuse_missing(names: Collection[str]) -> None:
    if names:
        message = ngettext(
            "This plan lacks a setting: %(names)s. Set it up again.",
            "This plan lacks some settings: %(names)s. Set it up again.",
            len(names),
        )
        raise PlanError(message % {"names": ", ".join(sorted(names))})
