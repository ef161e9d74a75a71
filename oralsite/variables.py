"""Environment variables. An empty one counts as unset, and a faulty one is refused by name."""

import os
from collections.abc import Callable
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured

from oralsite.translation import gettext as _

Value = TypeVar("Value")


def variable(name: str, parse: Callable[[str], Value], default: Value, example: str) -> Value:
    text = os.environ.get(name, "").strip()
    try:
        return parse(text) if text else default
    except (ImproperlyConfigured, ValueError):
        # Without the value, which may hold a password.
        message = _("%(name)s cannot be understood. Write it as in %(example)s.")
        raise SystemExit(message % {"name": name, "example": example}) from None
