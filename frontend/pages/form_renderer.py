"""Django forms in Tabler's markup, with each error beside its field."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from oralsite.refusal import Refusal


class TablerField(forms.BoundField):
    @property
    def is_ticked(self) -> bool:
        return self.widget_type in ("checkbox", "checkboxselectmultiple", "radioselect")

    def build_widget_attrs(self, attrs: dict[str, Any], widget: forms.Widget | None = None) -> dict[str, Any]:
        style = "form-select" if self.widget_type == "select" else "form-control"
        classes = ["form-check-input" if self.is_ticked else style, *(["is-invalid"] if self.errors else [])]
        return {**super().build_widget_attrs(attrs, widget), "class": " ".join(classes)}


class TablerRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = TablerField


@contextmanager
def refusals_shown_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Turn a service's refusal into an error on the form, which keeps what was typed."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(field, str(refusal))


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    """For a button: its refusal is shown at the top of the next page."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


def typed_in(request: HttpRequest) -> list[tuple[str, str]]:
    """A form's values, for the hidden fields of a page that asks to confirm them."""
    pairs = [(name, value) for name, values in request.POST.lists() for value in values]
    return [pair for pair in pairs if pair[0] not in ("step", "csrfmiddlewaretoken")]
