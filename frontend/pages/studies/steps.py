"""The wizard's forms. Each gives `design`: what it changes in the draft."""

from dataclasses import asdict
from typing import Any, ClassVar, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.models import ImageKind
from annotations.services.fields.catalogue import facts_of, may_be_shown_to_raters
from classifier.models import Experiment, Predictor
from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.scale_question import ask_if_inverted
from oralsite.projects.scales import Scale
from oralsite.refusal import Refusal
from raters.models import Measure, Study
from raters.services.design.blinding import unblinded_members
from raters.services.design.checklists import parse_checklist
from raters.services.design.enrolment import possible_raters
from raters.services.design.selection import MOST_CASES, Selection


class Step(forms.ModelForm):
    title: ClassVar[Any]

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data, instance=study)
        self.project = study.project
        self.prepare(study)

    def prepare(self, study: Study) -> None:
        """Fill in the choices and the values that the model's own fields do not give."""

    def offer(self, name: str, choices: Any) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = choices

    @property
    def design(self) -> dict[str, Any]:
        return dict(self.cleaned_data)


def _ticks(label: Any, help_text: Any, coerce: Any = str) -> forms.TypedMultipleChoiceField:
    return forms.TypedMultipleChoiceField(
        label=label, help_text=help_text, coerce=coerce, required=False, widget=forms.CheckboxSelectMultiple
    )


class CasesStep(Step):
    title = _("Cases")

    sites = _ticks(_("Only these sites"), _("Tick none to take all."), int)
    references = _ticks(_("Only these reference diagnoses"), _("Tick none to take all, with or without one."))
    kind = forms.ChoiceField(
        label=_("Images"), required=False, choices=[("", _("All kinds")), *ImageKind.choices]
    )
    locked_by = forms.TypedChoiceField(label=_("Patients"), coerce=int, empty_value=None, required=False)
    size = forms.IntegerField(
        label=_("Sample size"),
        required=False,
        min_value=1,
        max_value=MOST_CASES,
        help_text=_("Leave empty to take them all. A sample keeps the mix of diagnoses and sites."),
    )
    seed = forms.IntegerField(
        label=_("Seed"), min_value=0, max_value=2**31 - 1, help_text=_("The same seed draws the same sample.")
    )

    class Meta:
        model = Study
        fields = ["name", "unit"]
        widgets = {"unit": forms.RadioSelect}
        help_texts = {"name": _("Raters see this name, so keep diagnoses out of it.")}

    def prepare(self, study: Study) -> None:
        self.initial.update(asdict(Selection(**study.selection)))
        self.offer("sites", self.project.sites.values_list("pk", "name"))
        self.offer("references", [(grade, grade) for grade in self.project.scale])
        locking = (
            Experiment.objects.finished()
            .filter(project=self.project, dataset__samples__locked=True)
            .distinct()
        )
        locked = [(one.pk, _("The locked test patients of “%(name)s”") % {"name": one}) for one in locking]
        self.offer("locked_by", [("", _("All patients")), *locked])
        for name, useful in {"sites": self.project.sites.count() > 1, "locked_by": locked}.items():
            if not useful:
                del self.fields[name]

    @property
    def design(self) -> dict[str, Any]:
        chosen = dict(self.cleaned_data)
        return {"name": chosen.pop("name"), "unit": chosen.pop("unit"), "selection": chosen}


class ViewStep(Step):
    title = _("What raters see")

    clinical = _ticks(
        _("Clinical facts"),
        _("Check in the preview that free text, such as colour and appearance, gives nothing away."),
    )

    class Meta:
        model = Study
        fields = ["shown", "guides"]
        widgets = {"shown": forms.RadioSelect}

    def prepare(self, study: Study) -> None:
        self.initial["clinical"] = study.clinical
        facts = facts_of(self.project)
        self.offer("clinical", [(fact.name, fact.heading) for fact in facts if may_be_shown_to_raters(fact)])
        if hidden := [fact.label for fact in facts if not may_be_shown_to_raters(fact)]:
            never = _("Dates, diagnoses and outcomes are never shown: %(names)s.") % {
                "names": ", ".join(hidden)
            }
            self.fields["clinical"].help_text = " ".join([str(self.fields["clinical"].help_text), never])


class FormStep(Step):
    title = _("Form")

    grades = forms.CharField(label=_("Grades"), help_text=_("Mildest first, with commas between."))
    positives = forms.CharField(
        label=_("Grades that count as positive"), help_text=_("Every result repeats this mapping.")
    )
    reference_positive = _ticks(
        _("Positive reference grades"),
        _("The form has grades of its own. Tick the reference grades that its positive ones stand for."),
    )
    features = forms.CharField(
        label=_("Feature checklist"),
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text=_(
            "Optional, one to a line. Every form also has “cannot assess”, confidence and a comment."
        ),
    )

    class Meta:
        model = Study
        fields: list[str] = []

    def prepare(self, study: Study) -> None:
        self.initial.update(
            grades=", ".join(study.scale),
            positives=", ".join(study.positive),
            features="\n".join(study.checklist),
            reference_positive=study.reference_positive,
        )
        self.offer("reference_positive", [(grade, grade) for grade in self.project.scale])
        if len(self.project.scale) < 3:
            del self.fields["reference_positive"]

    def clean_features(self) -> list[str]:
        try:
            return parse_checklist(self.cleaned_data["features"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if {"grades", "positives"} <= data.keys():
            with refusals_shown_on(self):
                self.scale = Scale.parse(data["grades"], data["positives"])
                ask_if_inverted(self, self.scale, after="positives")
        return data

    @property
    def design(self) -> dict[str, Any]:
        return {
            "scale": self.scale.grades,
            "positive": self.scale.positive,
            "reference_positive": self.cleaned_data.get("reference_positive", []),
            "checklist": self.cleaned_data["features"],
        }


class RatersStep(Step):
    title = _("Raters and rounds")
    field_order = ["raters"]

    raters = _ticks(
        _("Raters"), _("Others can join later. Tick none if all the reads will be imported."), int
    )

    class Meta:
        model = Study
        fields = ["raters_per_case", "unaided_rounds", "washout_days", "repeats", "practice"]
        help_texts = {
            "raters_per_case": _(
                "Leave empty for everyone to read everything. A number shares the cases out evenly."
            ),
            "unaided_rounds": _("A second round shows how well each rater agrees with themself."),
            "washout_days": _("A case returns to a rater no sooner than this after they last read it."),
            "repeats": _("So many cases come up twice in a round, under different aliases."),
            "practice": _("Read first, with the reference as feedback, and left out of the results."),
        }

    def prepare(self, study: Study) -> None:
        self.candidates, unblinded = possible_raters(self.project), unblinded_members(self.project)
        self.initial["raters"] = list(study.raters.values_list("user", flat=True))
        warning = _("%(name)s (has had access to the diagnoses, and will be marked unblinded)")
        self.offer(
            "raters",
            [
                (one.pk, warning % {"name": one} if one.pk in unblinded else str(one))
                for one in self.candidates
            ],
        )

    @property
    def design(self) -> dict[str, Any]:
        return self.cleaned_data | {
            "raters": [one for one in self.candidates if one.pk in self.cleaned_data["raters"]]
        }


class ComparisonStep(Step):
    title = _("Comparison")

    class Meta:
        model = Study
        fields = ["comparison", "model", "aid", "measure", "threshold", "margin"]
        widgets = {"comparison": forms.RadioSelect, "aid": forms.RadioSelect}
        help_texts = {
            "comparison": _("Fixed before anyone reads. Every other result is marked exploratory."),
            "model": _("Trained here, loaded or imported. It needs predictions for these cases."),
            "aid": _(
                "The rater sees the model's grade or call, its score and its heat map, and answers again. "
                "On an unfamiliar case, the model gives no call."
            ),
            "threshold": _(
                "The score from which the model calls positive. Leave empty for the one that the model has "
                "when the study opens."
            ),
            "margin": _(
                "Optional: how many percentage points worse would still be acceptable. For the AUC and for "
                "kappa, 10 points are 0.10."
            ),
        }

    def prepare(self, study: Study) -> None:
        field = cast("forms.ModelChoiceField[Predictor]", self.fields["model"])
        field.queryset, field.empty_label = self.project.predictors.finished().of_diagnosis(), _("No model")
        if study.is_draft and study.follows_operating_point:
            self.initial["threshold"] = None
        if len(study.reference_scale) > 2:
            self.fields["measure"].help_text = _(
                "Weighted kappa compares the grades with the reference grade, with quadratic weights. The "
                "other measures compare only positive with negative."
            )
        else:
            self.offer("measure", [one for one in Measure.choices if one[0] != Measure.WEIGHTED_KAPPA])

    @property
    def design(self) -> dict[str, Any]:
        # The threshold that was filled in for one model says nothing about another.
        stale = "model" in self.changed_data and "threshold" not in self.changed_data
        return self.cleaned_data | ({"threshold": None} if stale else {})


STEPS: dict[str, type[Step]] = {
    "cases": CasesStep,
    "view": ViewStep,
    "form": FormStep,
    "raters": RatersStep,
    "comparison": ComparisonStep,
}
