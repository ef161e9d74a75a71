"""Filters as they stand in an address. The dashboard, the routes and `report --filters` all read them so."""

from typing import Any, cast

from django import forms
from django.http import Http404, HttpRequest, QueryDict
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from classifier.models import Sample
from oralsite.projects.access import signed_in
from oralsite.projects.models import Site
from oralsite.refusal import Refusal
from raters import clinical
from raters.analysis.compared_models import available_models, default_models
from raters.analysis.filters import Filters
from raters.analysis.labels import STANDARDS, labelled
from raters.analysis.subgroups import Subgroup, groups_of
from raters.models import Aid, Study
from raters.services.closing.visibility import shows_answers_to
from raters.stats import AIDED, UNAIDED, Sitting, Standard

ROUNDS = {UNAIDED: _("Round %(number)d, unaided"), AIDED: _("Round %(number)d, aided")}


def _choice(label: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False)


class FilterForm(forms.Form):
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
    later = forms.BooleanField(label=_("Include validations from after the closing"), required=False)

    def __init__(self, study: Study, query: QueryDict) -> None:
        self.study, self.models, self.names_models = study, available_models(study), "model" in query
        self._subgroups: dict[str, Subgroup] = {}
        data = query.copy()
        ticked = query.getlist("model") if self.names_models else default_models(study, self.models)
        data.setlist("model", [str(one) for one in ticked if one])
        data.setlistdefault("positive", study.positive)
        super().__init__(data)
        for name, choices in self._choices().items():
            cast(forms.ChoiceField, self.fields[name]).choices = choices
        locked = Sample.objects.filter(dataset__project=study.project, locked=True)
        if locked.filter(case__in=study.cases.values("case")).exists():
            self.fields["cost"].help_text = _(
                "In false alarms. It moves the models' thresholds. "
                "A new one is logged as a look at the locked patients."
            )
        self.full_clean()

    def _choices(self) -> dict[str, Any]:
        study = self.study
        sites = Site.with_retired.filter(pk__in=study.cases.values("site"))
        rounds = [
            (f"{one.number}-{condition}", ROUNDS[condition] % {"number": one.number})
            for one in study.rounds.filter(number__gt=0)
            for condition, held in ((UNAIDED, one.aid != Aid.ALONGSIDE), (AIDED, one.aid != Aid.NONE))
            if held
        ]
        subgroups = [
            (
                trait.heading,
                [(self._offer(Subgroup(trait.name, key)), name) for key, name in groups_of(trait)],
            )
            for trait in clinical.traits_in(study)
        ]
        return {
            "site": [("", _("All sites")), *sites.values_list("pk", "name")],
            "subgroup": [("", _("All patients")), *subgroups],
            "round": [("", _("First unaided reads")), *rounds],
            "standard": [
                ("" if standard is Standard.REFERENCE else standard.value, name)
                for standard, name in STANDARDS.items()
                if standard is not Standard.CONSENSUS or study.consensuses.exists()
            ],
            "positive": [(grade, grade) for grade in study.scale],
            "model": [(one.pk, one.name) for one in self.models],
        }

    def _offer(self, subgroup: Subgroup) -> str:
        """A field's name may hold a colon itself, so the key is looked up and never split."""
        self._subgroups[key := ":".join(subgroup)] = subgroup
        return key

    def clean_positive(self) -> list[str]:
        chosen = [grade for grade in self.study.scale if grade in self.cleaned_data["positive"]]
        if len(chosen) == len(self.study.scale):
            raise forms.ValidationError(_("At least one grade must count as negative."))
        return chosen

    @property
    def filters(self) -> Filters:
        """A value that was refused counts as empty; the page shows its error."""
        valid = self.cleaned_data
        number, _dash, condition = valid.get("round", "").partition("-")
        return Filters(
            site=int(valid["site"]) if valid.get("site") else None,
            subgroup=self._subgroups.get(valid.get("subgroup", "")),
            sitting=Sitting(int(number), condition) if number else None,
            standard=Standard(valid.get("standard") or Standard.REFERENCE),
            miss_cost=valid.get("cost"),
            positive=tuple(valid.get("positive", ())),
            models=tuple(map(int, valid.get("model", ()))) if self.names_models else None,
            declined_is_wrong=valid["wrong"],
            without_exposed=valid["unexposed"],
            shared_cases_only=valid["shared"],
            with_later_validations=valid["later"],
        )


def as_query(filters: Filters) -> list[tuple[str, str]]:
    """What FilterForm reads back as the same filters."""
    values = [
        ("site", filters.site),
        ("subgroup", filters.subgroup and ":".join(filters.subgroup)),
        ("round", filters.sitting and f"{filters.sitting.round}-{filters.sitting.condition}"),
        ("standard", filters.standard is not Standard.REFERENCE and filters.standard),
        ("cost", filters.miss_cost and str(filters.miss_cost).removesuffix(".0")),
        *(("positive", grade) for grade in filters.positive),
        *(("model", pk) for pk in filters.models or ()),
        ("wrong", filters.declined_is_wrong and "on"),
        ("unexposed", filters.without_exposed and "on"),
        ("shared", filters.shared_cases_only and "on"),
        ("later", filters.with_later_validations and "on"),
    ]
    no_models = [("model", "")] if filters.models == () else []
    return [(name, str(value)) for name, value in values if value] + no_models


def strict_filters(study: Study, query: QueryDict, *also_known: str) -> Filters:
    """Where no page shows the errors, a filter that was dropped would go unnoticed."""
    form = FilterForm(study, query)
    known = [*form.fields, *also_known]
    if unknown := query.keys() - set(known):
        values = {"name": min(unknown), "known": ", ".join(known)}
        raise Refusal(_("There is no filter “%(name)s”. These exist: %(known)s.") % values)
    if form.errors:
        raise Refusal(" ".join(labelled(name, " ".join(map(str, why))) for name, why in form.errors.items()))
    return form.filters


def study_with_answers(request: HttpRequest, study_id: int) -> Study:
    study = get_object_or_404(Study.objects.visible_to(request.user), pk=study_id)
    if not shows_answers_to(study, signed_in(request)):
        raise Http404
    return study


def is_anonymous(query: QueryDict) -> bool:
    return query.get("anonymous", "false").lower() not in ("false", "0")
