"""What a lead says to validate a model, and to accept a site. A form asks only what this model needs."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from classifier.models import Predictor
from classifier.services.datasets.declarations import Declared
from classifier.services.datasets.sampling import DRAWN
from classifier.services.inference.runs import locked_for
from classifier.services.predictors.origins import require_fit
from classifier.services.validation.choosing import SiteCases, Wanted, cases_coded, unseen_by_site
from classifier.services.validation.sides import unknown_grades
from classifier.services.validation.starting import NAME_LENGTH
from frontend.pages.form_renderer import refusals_shown_on
from oralsite.projects.models import Project, Site


class CohortForm(forms.Form):
    """Which cases to test on."""

    cases = forms.CharField(
        label=_("Case codes, one on each line"),
        required=False,
        max_length=500_000,
        widget=forms.Textarea(attrs={"rows": 4}),
        help_text=_("With sites ticked, only the cases of those sites are taken."),
    )
    include_locked = forms.BooleanField(
        label=_("Include locked patients"),
        required=False,
        help_text=_(
            "This is logged for good as a look at them, and the model can then no longer be deleted."
        ),
    )
    whole_images = forms.BooleanField(
        label=_("Score whole images"),
        required=False,
        help_text=_(
            "This model learnt from regions or cutouts, and is tested on those. Tick this if the cases "
            "have none. The figures will be marked."
        ),
    )
    name = forms.CharField(
        label=_("Name of the cohort"),
        required=False,
        max_length=NAME_LENGTH,
        help_text=_("If you leave it empty, the cohort is named after its sites."),
    )

    def __init__(
        self, data: Any, project: Project, unseen: dict[Site, SiteCases], *, any_locked: bool
    ) -> None:
        super().__init__(data)
        self.project, self.unseen = project, unseen
        self.fields["sites"] = self._sites()
        if not any_locked:
            del self.fields["include_locked"]

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("cases"):
            with refusals_shown_on(self, "cases"):
                given["case_ids"] = cases_coded(self.project, given["cases"].splitlines())
        elif not self.errors and not given["sites"]:
            self.add_error("sites", _("Tick a site, or name some cases."))

    def wanted(self, declared: Declared) -> Wanted:
        given = self.cleaned_data
        return Wanted(
            sites=[site for site in self.unseen if str(site.pk) in given["sites"]],
            cases=given.get("case_ids"),
            declared=declared,
            **{name: given[name] for name in ("positive", "include_locked", "whole_images") if name in given},
        )

    def _sites(self) -> forms.Field:
        said = _("%(site)s (cases that it can be tested on: %(unseen)d of %(total)d)")
        with_locked = _(
            "%(site)s (cases that it can be tested on: %(unseen)d of %(total)d; locked: %(locked)d more)"
        )
        usable = [site.pk for site, cases in self.unseen.items() if cases.unseen or cases.locked]
        return forms.MultipleChoiceField(
            label=_("Sites"),
            required=False,
            widget=forms.CheckboxSelectMultiple,
            initial=usable if len(usable) == 1 else [],
            choices=[
                (site.pk, (with_locked if cases.locked else said) % {"site": site, **asdict(cases)})
                for site, cases in self.unseen.items()
            ],
            help_text=_("Patients that the model learnt from are left out, and counted."),
        )


class ValidationForm(CohortForm):
    def __init__(self, data: Any, predictor: Predictor) -> None:
        super().__init__(
            data, predictor.project, unseen_by_site(predictor), any_locked=bool(locked_for(predictor))
        )
        if unknown_grades(predictor):
            self.fields["positive"] = self._positive(predictor)
        if require_fit(predictor).plan.samples not in DRAWN:
            del self.fields["whole_images"]
        elif predictor.outliner:
            self.fields["whole_images"].help_text = _(
                "Use neither regions nor the outliner. That is unlike its training, "
                "so the figures will be marked."
            )

    def _positive(self, predictor: Predictor) -> forms.Field:
        return forms.MultipleChoiceField(
            label=_("Which of this project's grades count as positive?"),
            widget=forms.CheckboxSelectMultiple,
            choices=[(grade, grade) for grade in self.project.scale],
            help_text=_("The model has another scale. Positive: %(positive)s. Negative: %(negative)s.")
            % {"positive": predictor.side(True), "negative": predictor.side(False)},
        )


class AcceptanceForm(forms.Form):
    reason = forms.CharField(
        label=_("Why can the model be trusted at this site?"),
        max_length=500,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("This is logged with your name."),
    )
