"""The filters and choices under which a study is looked at. They all live in the address."""

from typing import Any, cast

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from classifier.models import Experiment
from frontend.reporting.results.subgroups import TRAITS, group_of, groups
from oralsite.projects.models import Site
from oralsite.refusal import Refusal
from raters import clinical
from raters.models import Aid, Study, StudyCase
from raters.stats import AIDED, UNAIDED, Sitting, Standard

MODELS_AT_FIRST = 5


def _choice(label: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False)


class Lens(forms.Form):
    """A field that is left empty stands for what the study fixed in advance."""

    site = _choice(_("Site"))
    subgroup = _choice(_("Subgroup"))
    round = _choice(_("Round"))
    standard = _choice(_("Score against"))
    cost = forms.FloatField(
        label=_("Cost of a missed positive"),
        required=False,
        min_value=0.01,
        max_value=100,
        help_text=_("In false alarms. It moves the models' thresholds."),
    )
    positive = forms.MultipleChoiceField(
        label=_("Counts as positive"), required=False, widget=forms.CheckboxSelectMultiple
    )
    model = forms.MultipleChoiceField(label=_("Models"), required=False, widget=forms.CheckboxSelectMultiple)
    wrong = forms.BooleanField(label=_("Count “cannot assess” as wrong"), required=False)
    unexposed = forms.BooleanField(label=_("Leave out reads of cases that the rater knew"), required=False)
    shared = forms.BooleanField(label=_("Only the cases that everyone rated"), required=False)

    def __init__(self, study: Study, query: QueryDict) -> None:
        self.study = study
        self.finished = list(study.project.experiments.finished().select_related("dataset").order_by("pk"))
        data = query.copy()
        self.names_models = "model" in query
        if not self.names_models:
            usable = [one for one in self.finished if one.split.fold_count or one.evaluations.exists()]
            data.setlist(
                "model",
                [str(pk) for pk in {study.model_id, *(one.pk for one in usable[:MODELS_AT_FIRST])} if pk],
            )
        data.setlist("model", [one for one in data.getlist("model") if one])
        data.setlistdefault("positive", study.positive)
        super().__init__(data)
        for name, choices in self._choices().items():
            cast(forms.ChoiceField, self.fields[name]).choices = choices
        self.full_clean()

    def _choices(self) -> dict[str, Any]:
        study = self.study
        sites = Site.objects.filter(pk__in=study.cases.values("case__patient__site"))
        rounds = [
            (f"{one.number}-{condition}", title % {"number": one.number})
            for one in study.rounds.filter(number__gt=0)
            for condition, title, held in (
                (UNAIDED, _("Round %(number)d, unaided"), one.aid != Aid.ALONGSIDE),
                (AIDED, _("Round %(number)d, aided"), one.aid != Aid.NONE),
            )
            if held
        ]
        subgroups = [
            (clinical.label(one), [(f"{one}:{key}", name) for key, name in groups(one)]) for one in TRAITS
        ]
        return {
            "site": [("", _("All sites")), *sites.values_list("pk", "name")],
            "subgroup": [("", _("All patients")), *subgroups],
            "round": [("", _("First unaided reads")), *rounds],
            "standard": [
                ("", _("The reference standard")),
                *([(Standard.CONSENSUS.value, _("The study's consensus"))] * study.consensuses.exists()),
                (Standard.MAJORITY.value, _("The majority of the other raters")),
                (Standard.DAWID_SKENE.value, _("The other raters, by Dawid-Skene")),
            ],
            "positive": [(grade, grade) for grade in study.scale],
            "model": [(one.pk, one.name) for one in self.finished],
        }

    def clean_positive(self) -> list[str]:
        chosen = [grade for grade in self.study.scale if grade in self.cleaned_data["positive"]]
        if len(chosen) == len(self.study.scale):
            raise forms.ValidationError(_("At least one grade must count as negative."))
        return [] if chosen == self.study.positive else chosen

    def require_understood(self, *also: str) -> None:
        """Where no page shows the errors, a filter that was dropped would go unnoticed."""
        if unknown := self.data.keys() - {*self.fields, *also}:
            values = {"name": min(unknown), "known": ", ".join([*self.fields, *also])}
            raise Refusal(_("There is no filter “%(name)s”. These exist: %(known)s.") % values)
        if self.errors:
            raise Refusal(" ".join(f"{name}: {' '.join(map(str, why))}" for name, why in self.errors.items()))

    def chosen(self, name: str) -> Any:
        """A value that was refused counts as empty; the page shows its error."""
        return self.cleaned_data.get(name)

    @property
    def models(self) -> list[Experiment]:
        return [one for one in self.finished if str(one.pk) in (self.chosen("model") or ())]

    @property
    def sitting(self) -> Sitting | None:
        number, _dash, condition = (self.chosen("round") or "").partition("-")
        return Sitting(int(number), condition) if number else None

    def admits(self, entry: StudyCase) -> bool:
        site, (trait, _colon, group) = self.chosen("site"), (self.chosen("subgroup") or "").partition(":")
        in_site = not site or site == str(entry.case.patient.site_id)
        return in_site and (not trait or group_of(entry.case, trait) == group)

    @property
    def departures(self) -> list[str]:
        """In words, each way in which this differs from the analysis that was fixed in advance."""
        found = []
        for field in self:
            if field.name == "model" or not (value := self.chosen(field.name)):
                continue
            if field.name == "subgroup":
                trait, _colon, group = value.partition(":")
                found.append(f"{clinical.label(trait)}: {dict(groups(trait))[group]}")
            elif isinstance(field.field, forms.ChoiceField):
                names = {str(key): str(name) for key, name in cast(Any, field.field.choices)}
                found.append(
                    f"{field.label}: {', '.join(value) if isinstance(value, list) else names[value]}"
                )
            else:
                found.append(str(field.label) if value is True else f"{field.label}: {value:g}")
        return found
