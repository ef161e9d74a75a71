"""The cells of result tables. A grid has thousands, which a template of their own would draw too slowly."""

from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _

from frontend.reporting.blocks import Cell
from raters.analysis.cases import Answer

register = template.Library()


@register.filter
def cell(one: Cell, linked: bool = True) -> str:
    text = format_html('<a href="{}">{}</a>', one.link, one.text) if one.link and linked else one.text
    detail = format_html(" <small>{}</small>", one.detail) if one.detail else ""
    if one.marker:
        svg = '<svg viewBox="-1.3 -1.3 2.6 2.6" aria-hidden="true"><path d="{}" fill="{}"/></svg>'
        return format_html(
            '<span class="rater-name">{}<span>{}{}</span></span>',
            format_html(svg, one.marker.shape, one.marker.colour),
            text,
            detail,
        )
    if one.value is None:
        return format_html("{}{}", text, detail)
    return format_html(
        '<span class="estimate{}"><b>{}</b>{}</span>', " undefined" * one.is_undefined, text, detail
    )


@register.filter
def answer_badge(answer: Answer) -> str:
    side = {True: " positive", False: " negative", None: ""}[answer.positive]
    aside = format_html('<span class="visually-hidden"> {}</span>', _("(wrong)")) if answer.differs else ""
    return format_html(
        '<span class="answer{}{}">{}{}</span>', side, " differs" * answer.differs, answer.text, aside
    )
