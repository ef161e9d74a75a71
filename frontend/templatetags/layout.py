"""Tags that every template has, without loading them."""

from datetime import timedelta

from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.translation import gettext as _

from frontend.pages.abilities import abilities

register = template.Library()
register.filter(abilities)


@register.simple_tag
def icon(name: str) -> str:
    """A Tabler icon. The build finds the names in the templates, so write them out there."""
    sprite = static("bundle/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.filter
def roughly(duration: timedelta) -> str:
    seconds = duration.total_seconds()
    if seconds < 90:
        return _("%(count)d s") % {"count": max(1, round(seconds))}
    if seconds < 90 * 60:
        return _("%(count)d min") % {"count": round(seconds / 60)}
    return _("%(count).1f h") % {"count": seconds / 3600}
