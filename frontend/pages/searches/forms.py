import re
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.models.searches import LONGEST_NAME
from classifier.plans.recipes import Plan, Recipe, SampleKind
from classifier.plans.search.design import COMMON, DEFAULT_DESIGN, DESIGN_SETTINGS, LISTS, OPTIONS, Design
from classifier.services.search.starting import make_design
from frontend.pages.experiments.setting_fields import Group, field_for, grouped
from frontend.reporting.plan_words import CHOICES, applies
from oralsite.projects.models import Project

PRESETS = {
    DEFAULT_DESIGN: (_("Short"), _("Every stage, with five folds and a few realisations.")),
    "published": (
        _("As published"),
        _("Leaves one patient out, with 50 to 100 realisations, and adds ResNet-18. Needs a GPU."),
    ),
}
PROTOCOLS = {"kfold:5": _("5 folds"), "kfold:10": _("10 folds"), "leave-one-out": _("Leave one patient out")}
CHOICE = '<span class="fw-medium">{}</span> <span class="d-block text-secondary">{}</span>'
GROUPS = ((_("Data and folds"), COMMON), (_("Stages"), tuple(DESIGN_SETTINGS)))


class Numbers(forms.CharField):
    def to_python(self, value: Any) -> Any:
        typed = re.split(r"[\s,;]+", super().to_python(value) or "")
        return [forms.IntegerField().clean(one) for one in typed if one] or None


class SearchForm(forms.Form):
    preset = forms.ChoiceField(label=_("How thorough"), widget=forms.RadioSelect, initial=DEFAULT_DESIGN)
    name = forms.CharField(label=_("Name"), max_length=LONGEST_NAME, required=False)

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.project = project
        self.fields["preset"].choices = [  # type: ignore[attr-defined]
            (name, format_html(CHOICE, *words)) for name, words in PRESETS.items()
        ]
        for name, setting in OPTIONS.items():
            field = field_for(name, project, setting)
            if name in LISTS:
                field = Numbers(label=field.label, required=False, help_text=gettext("Such as 20, 50, 100."))
            elif name == "protocol":
                field = forms.ChoiceField(label=gettext("Folds"), required=False, choices=PROTOCOLS)
            elif isinstance(field, forms.ChoiceField) and name == "samples":
                field.choices = [one for one in CHOICES[name].items() if one[0] is not SampleKind.SLIDES]
            self.fields[name] = field
        self.starts = {name: _values_of(make_design(project, name)) for name in PRESETS}
        self.initial = dict(self.starts[DEFAULT_DESIGN])

    @property
    def groups(self) -> list[Group]:
        return grouped(self, GROUPS)

    @property
    def config(self) -> dict[str, Any]:
        """For src/pages/experiment-form.ts."""
        hidden = {
            kind: [name for name in COMMON if not applies(Plan(recipe=Recipe.MLP, samples=kind), name)]
            for kind in SampleKind
            if kind is not SampleKind.SLIDES
        }
        return {"starts": self.starts, "deciders": ["samples"], "hidden": hidden, "protocols": {}}

    def design(self) -> Design:
        given = {name: self.cleaned_data[name] for name in OPTIONS if self.cleaned_data[name] != ""}
        return make_design(self.project, self.cleaned_data["preset"], **given)


def _values_of(design: Design) -> dict[str, Any]:
    values = {
        name: setting.write(getattr(design.plan if name in COMMON else design, name))
        for name, setting in OPTIONS.items()
    }
    return values | {name: ", ".join(map(str, values[name])) for name in LISTS}
