"""Numbers with their n and interval, and terms that explain themselves. Use `{% load figures %}`."""

from uuid import uuid4

from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _

from classifier.metrics import Estimate
from classifier.plans.search.scores import Spread
from frontend.reporting.glossary import TERMS
from frontend.reporting.numbers import Style, digits, limits

register = template.Library()
register.filter(digits)


@register.filter
def spread(found: Spread, style: Style = "percent") -> str:
    mean = digits(found.mean, style) + ("%" if style == "percent" and found.mean is not None else "")
    return mean if found.sd is None else f"{mean} ± {digits(found.sd, style)}"


@register.simple_tag
def estimate(figure: Estimate, style: Style = "percent") -> str:
    if not figure.defined:
        value, detail = _("undefined"), _(figure.why)
    else:
        value = digits(figure.value, style) + ("%" if style == "percent" else "")
        if style == "points":
            value = _("%(number)s points") % {"number": value}
        detail = f"{limits(figure, style)}, n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{figure.n:,}"
    return format_html(
        '<span class="estimate{}"><b>{}</b> <small>{}</small></span>',
        "" if figure.defined else " undefined",
        value,
        detail,
    )


@register.simple_tag
def term(key: str, label: str = "") -> str:
    """The term's name, or `label`, as a button that opens its meaning."""
    name, meaning = TERMS[key]
    return format_html(
        '<button type="button" class="term" popovertarget="{id}">{label}</button>'
        '<span class="term-meaning" id="{id}" popover role="note">{meaning}</span>',
        id=f"term-{uuid4().hex}",
        label=label or name,
        meaning=meaning,
    )
