"""Numbers, intervals and dates as text."""

from datetime import date
from typing import Literal

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from classifier.metrics import Estimate

Style = Literal["percent", "points", "decimal", "fine", "plain"]
PLACES = {"decimal": 2, "fine": 3, "plain": 1}


def digits(number: float | None, style: Style = "percent") -> str:
    """A number without its unit. An interval across zero needs a true minus sign to be readable."""
    if number is None:
        return _("undefined")
    text = f"{number * 100:z.1f}" if style in ("percent", "points") else f"{number:z.{PLACES[style]}f}"
    return text.replace("-", "−")


def limits(figure: Estimate, style: Style = "percent") -> str:
    low, high = digits(figure.low, style), digits(figure.high, style)
    return _("%(low)s to %(high)s") % {"low": low, "high": high}


def long_date(day: date) -> str:
    return date_format(day, "j F Y")
