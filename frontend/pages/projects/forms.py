from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.scale_question import ask_if_inverted
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import ROLE_DESCRIPTIONS
from oralsite.projects.scales import TEMPLATES, Scale


class ProjectForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=120, widget=forms.TextInput({"autofocus": True}))
    template = forms.ChoiceField(
        label=_("Diagnostic scale"),
        widget=forms.RadioSelect,
        initial="dysplasia",
        choices=[
            ("dysplasia", _("Dysplasia or no dysplasia")),
            ("who", _("WHO grades: none, mild, moderate, severe, carcinoma (positive from mild)")),
            ("risk", _("Low risk or high risk")),
            ("suspicious", _("Normal or suspicious (photographs)")),
            ("own", _("Our own grades")),
        ],
    )
    grades = forms.CharField(
        label=_("Grades"), required=False, help_text=_("Mildest first, with commas between: healthy, severe")
    )
    positive = forms.CharField(
        label=_("Positive grades"),
        required=False,
        help_text=_("The grades that count as disease found, for sensitivity and specificity."),
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "template" in data:
            with refusals_shown_on(self):
                data["scale"] = TEMPLATES.get(data["template"]) or Scale.parse(
                    data.get("grades", ""), data.get("positive", "")
                )
                ask_if_inverted(self, data["scale"], after="positive")
        return data


class GrantForm(forms.Form):
    roles = forms.MultipleChoiceField(
        label=_("Roles"),
        widget=forms.CheckboxSelectMultiple,
        choices=list(ROLE_DESCRIPTIONS.items()),
        error_messages={"required": _("Choose at least one role.")},
        help_text=_("A rater with a second role can see the reference, and is reported as unblinded."),
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["site"] = forms.ModelChoiceField(
            Site.objects.filter(project=project), label=_("Site"), required=False, empty_label=_("All sites")
        )


class InvitationForm(GrantForm):
    note = forms.CharField(
        label=_("For whom"),
        max_length=150,
        required=False,
        help_text=_("Only to tell open invitations apart."),
    )
    field_order = ["note", "roles"]
