"""Wherever positive grades are chosen: a question if a milder grade is positive and a worse one is not."""

from django import forms
from django.utils.translation import gettext as _

from oralsite.projects.scales import Scale

FIELD = "meant"


def ask_if_inverted(form: forms.BaseForm, scale: Scale, *, after: str) -> None:
    """In a form's `clean`. The box to tick appears `after` that field, and holds for this scale alone."""
    if not scale.inversion:
        return
    meant = f"{','.join(scale.grades)};{','.join(scale.positive)}"
    if form.data.get(FIELD) == meant:
        return
    names = list(form.fields)
    box = forms.CheckboxInput({"value": meant}, check_test=lambda _value: False)
    form.fields[FIELD] = forms.BooleanField(label=_("Yes, that is what I mean"), required=False, widget=box)
    form.order_fields([*names[: names.index(after) + 1], FIELD])
    question = _(
        "Should “%(milder)s” count as positive, but the worse “%(worse)s” as negative? Correct the positive "
        "grades, or tick the box below."
    )
    form.add_error(after, question % dict(zip(("milder", "worse"), scale.inversion, strict=True)))
