"""What a lead says to combine models and fields, and to validate the combination."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.models import FieldKind, FollowUp
from annotations.services.follow_up.at_risk import Endpoint, RiskRule, carcinoma_among
from classifier.models import Combination, Origin
from classifier.services.combining.disguise import is_answer_by_name
from classifier.services.combining.parts import AT_THE_START, usable_facts
from classifier.services.combining.requests import Request
from classifier.services.combining.starting import LONGEST_HORIZON
from classifier.services.combining.validating import runnable_parts, unseen_by_site
from classifier.services.datasets.locks import locked_patients
from classifier.services.datasets.sampling import DRAWN
from classifier.services.predictors.origins import require_fit
from classifier.services.training.names import LONGEST_NAME
from frontend.pages.validations.forms import CohortForm
from oralsite.projects.models import Project

TICKS: dict[str, Any] = {"required": False, "widget": forms.CheckboxSelectMultiple}


def version_field(project: Project) -> forms.Field:
    versions = project.follow_up_versions.all()
    return forms.ModelChoiceField(
        versions, label=_("Follow-up"), required=False, empty_label=_("As it is now")
    )


class CombinationForm(forms.Form):
    """Without follow-up, it asks nothing about a risk."""

    target = forms.ChoiceField(
        label=_("What should it predict?"),
        widget=forms.RadioSelect,
        initial="diagnosis",
        choices=[
            ("diagnosis", _("The reference diagnosis")),
            ("risk", _("The risk by a horizon, from follow-up")),
        ],
    )
    horizon = forms.FloatField(
        label=_("Horizon in years"), required=False, initial=5, min_value=0.1, max_value=LONGEST_HORIZON
    )
    endpoint = forms.ChoiceField(label=_("Event"), choices=Endpoint.choices, initial=RiskRule.endpoint)
    window = forms.FloatField(
        label=_("Window in months"),
        initial=RiskRule.window_months,
        min_value=0,
        help_text=_(
            "A transformation this soon was most likely there at the start, so the case is left out."
        ),
    )
    name = forms.CharField(
        label=_("Name"),
        required=False,
        max_length=LONGEST_NAME,
        help_text=_("If you leave it empty, it is named after its parts."),
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.project = project
        self.has_follow_up = FollowUp.objects.filter(case__project=project).as_of().exists()
        self.fields["models"] = forms.ModelMultipleChoiceField(
            project.predictors.finished().exclude(origin=Origin.COMBINED).order_by("pk"),
            label=_("Models"),
            help_text=_(
                "A model that was trained here is trained again 15 times. That is quick, except for "
                "fine-tuning."
            ),
            **TICKS,
        )
        self.fields["facts"] = forms.MultipleChoiceField(
            label=_("Fields"),
            choices=self._facts(),
            help_text=_(
                "Take only what is known before the answer is. Dates, outcomes and empty fields are not "
                "offered."
            ),
            **TICKS,
        )
        self.fields["sites"] = forms.ModelMultipleChoiceField(
            project.sites.all(),
            label=_("Only these sites"),
            help_text=_(
                "Leave a site out to validate the model there later. Locked patients are always left out."
            ),
            **TICKS,
        )
        self.fields["carcinoma"] = forms.MultipleChoiceField(
            label=_("Grades that are carcinoma, and so not at risk"),
            choices=[(one, one) for one in project.scale],
            initial=carcinoma_among(project.scale),
            **TICKS,
        )
        self.fields["version"] = version_field(project)
        if not self.has_follow_up:
            for name in ("target", "horizon", "endpoint", "window", "carcinoma", "version"):
                del self.fields[name]

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("target") == "risk" and given.get("horizon", 1) is None:
            self.add_error("horizon", _("Say by when, such as 5 years."))

    def request(self) -> Request:
        given = self.cleaned_data
        parts = (list(given["models"]), given["facts"], list(given["sites"]))
        if given.get("target") != "risk":
            return Request(*parts, name=given["name"])
        rule = RiskRule(tuple(given["carcinoma"]), given["window"], Endpoint(given["endpoint"]))
        return Request(*parts, given["horizon"], rule, given["version"], given["name"])

    def _facts(self) -> list[tuple[str, str]]:
        choices, cases = [], list(self.project.cases.select_related("patient"))
        for fact in (one for one in usable_facts(self.project) if one.kind != FieldKind.DATE):
            if fact.name not in AT_THE_START and all(fact.value_of(case) is None for case in cases):
                continue
            if not is_answer_by_name(fact, for_risk=False):
                choices.append((fact.name, fact.heading))
            elif self.has_follow_up and not is_answer_by_name(fact, for_risk=True):
                choices.append((fact.name, _("%(field)s (only for a risk)") % {"field": fact.heading}))
        return choices


class CombinedValidationForm(CohortForm):
    def __init__(self, data: Any, combination: Combination) -> None:
        project = combination.project
        super().__init__(
            data, project, unseen_by_site(combination), any_locked=bool(locked_patients(project))
        )
        if not any(require_fit(one).plan.samples in DRAWN for one in runnable_parts(combination)):
            del self.fields["whole_images"]
        if combination.horizon_years:
            self.fields["version"] = version_field(project)
