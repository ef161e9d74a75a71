"""The part of a form that asks which patients a model from elsewhere learnt from."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from classifier.models import Learnt
from classifier.services.datasets.declarations import Declared
from classifier.services.datasets.locks import patients_named
from frontend.pages.form_renderer import refusals_shown_on
from oralsite.projects.models import Project


class DeclarationForm(forms.Form):
    """A valid one has `cleaned_data["declared"]`. Nothing is ticked at first: the lead must say."""

    learnt_from = forms.ChoiceField(
        label=_("Did the model learn from any of this project's patients?"),
        widget=forms.RadioSelect,
        choices=[
            (Learnt.NONE, _("No, from none of them")),
            (Learnt.SOME, _("Yes, from some: leave them out")),
            (Learnt.UNKNOWN, _("I do not know")),
        ],
        help_text=_("Training and tuning both count. The report gives your answer, with your name."),
    )
    learnt_patients = forms.CharField(
        label=_("From these patients (one pseudonym on each line)"),
        required=False,
        max_length=50_000,
        widget=forms.Textarea(attrs={"rows": 3}),
    )

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project
        self.fields["learnt_sites"] = forms.ModelMultipleChoiceField(
            project.sites.all(),
            label=_("From every patient of these sites"),
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if {"learnt_from", "learnt_sites", "learnt_patients"} <= given.keys():
            with refusals_shown_on(self, "learnt_from"):
                names = filter(None, map(str.strip, given["learnt_patients"].splitlines()))
                given["declared"] = Declared(
                    Learnt(given["learnt_from"]),
                    list(given["learnt_sites"]),
                    patients_named(self.project, names),
                )
        return given
