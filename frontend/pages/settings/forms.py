from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.geometry.cutouts import MAX_CUTOUT, MIN_CUTOUT
from annotations.models import Label
from annotations.services.regions.labels import KEYS, MAX_NAME_LENGTH


class CutoutSizeForm(forms.Form):
    size = forms.IntegerField(
        label=_("Side, in pixels"),
        min_value=MIN_CUTOUT,
        max_value=MAX_CUTOUT,
        help_text=_("Cutouts that are already placed keep their size."),
    )


class LabelForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)
    grade = forms.ChoiceField(
        label=_("Stands for"),
        required=False,
        help_text=_(
            "The diagnosis that models learn from regions with this label, including those already drawn. "
            "Models that are already trained do not change."
        ),
    )
    colour = forms.RegexField(
        "^#[0-9a-fA-F]{6}$",
        label=_("Colour"),
        widget=forms.ColorInput,
        help_text=_("Green, yellow and blue stand out on pink tissue."),
    )
    key = forms.ChoiceField(
        label=_("Key"), required=False, help_text=_("If another label has the key, it moves to this one.")
    )

    def __init__(self, data: Any, label: Label) -> None:
        super().__init__(data, initial={name: getattr(label, name) for name in self.base_fields})
        project = label.project
        holders = {other.key: f"{other.key} ({other})" for other in project.labels.all() if other != label}
        choices = {
            "grade": [("", _("The case's reference")), *((grade, grade) for grade in project.scale)],
            "key": [("", _("None")), *((key, holders.get(key, key)) for key in KEYS)],
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]
        self.fields["key"].disabled = label.retired
