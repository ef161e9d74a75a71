from django import template
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

register = template.Library()

# A card comes from another installation: it gets no markup of its own, no links and no pictures.
CARDS = MarkdownIt("zero").enable(["heading", "list", "table"])


@register.filter
def model_card(markdown: str) -> str:
    tokens = CARDS.parse(markdown)
    for token in tokens:
        token.attrs = {}  # a column's alignment is an inline style, which the CSP forbids
        if token.type.startswith("heading"):
            token.tag = "h2"
    return mark_safe(CARDS.renderer.render(tokens, CARDS.options, {}))
