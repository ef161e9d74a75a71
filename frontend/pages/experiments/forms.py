from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.models import Experiment, Predictor, Split
from classifier.plans.backbones import BACKBONES
from classifier.plans.errors import PlanError
from classifier.plans.presets import PRESETS
from classifier.plans.recipes import SETTINGS, Kind, Plan, Recipe, SampleKind
from classifier.plans.splitting.protocols import HoldOut, KFold
from classifier.services.datasets.kinds import KindNeeded
from classifier.services.datasets.planning import copy_plan, make_plan
from classifier.services.predictors.origins import plan_of
from classifier.services.training.names import LONGEST_NAME, require_free_name
from frontend.pages.experiments.questions import (
    COPY,
    PROPOSED,
    Option,
    Questions,
    copy_option,
    proposed_option,
)
from frontend.pages.experiments.setting_fields import DECIDERS, Group, field_for, grouped, hidden_settings
from frontend.reporting.plan_words import CHOICES
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

REUSE, OWN = "reuse", "own_backbone"
PROTOCOLS = {
    "kfold": _("Folds of patients"),
    "leave-one-out": _("Leave one patient out"),
    "holdout": _("Hold some patients out"),
    "site": _("Site against site"),
    REUSE: _("The folds of another model"),
}
OF_PROTOCOL = {"folds": "kfold", "percent": "holdout", "folds_of": REUSE}
ASKED = {"kind": _("Kind of image"), "samples": _("What to learn from"), "grades": _("What to predict")}
DATA = ("size", "microns", "stride", "share", "sites", "labels", "unapproved")
TEST = ("protocol", *OF_PROTOCOL, "realisations", "training_share", "tuning_share", "seed")
CALL = ("unit", "aggregation", "miss_cost", "calibrated")
MODEL = tuple(
    dict.fromkeys(n for n in ("recipe", "backbone", OWN, *SETTINGS) if n not in (*ASKED, *DATA, *TEST, *CALL))
)
GROUPS = ((_("Data"), DATA), (_("Model"), MODEL), (_("Test"), TEST), (_("Call"), CALL))
GENERATED = tuple(name for name in SETTINGS if name != "protocol")

Values = dict[str, Any]


class ExperimentForm(forms.Form):
    """Asks what to learn from and what to predict. With `original`, it starts as a copy of that model."""

    name = forms.CharField(
        label=_("Name"),
        max_length=LONGEST_NAME,
        required=False,
        help_text=_("Left empty, it is named after its network and samples."),
    )
    protocol = forms.ChoiceField(label=_("How patients are held out"), required=False, choices=PROTOCOLS)
    folds = forms.IntegerField(
        label=_("Folds"),
        required=False,
        min_value=2,
        max_value=1000,
        help_text=_("Patients are split into this many groups. Each is tested by a fit on the others."),
    )
    percent = forms.IntegerField(label=_("Patients held out (%)"), required=False, min_value=5, max_value=80)
    own_backbone = forms.CharField(
        label=_("Or another network"),
        required=False,
        max_length=100,
        help_text=_("Its name in timm, or that of a file or a folder in the server's weights folder."),
    )

    def __init__(self, data: Any, project: Project, user: User, original: Predictor | None = None) -> None:
        super().__init__(data)
        self.project, self.original, self.questions = project, original, Questions(project)
        self.fields |= {name: field_for(name, project, SETTINGS[name]) for name in GENERATED}
        for name, label in ASKED.items():
            self.fields[name].label = label
        # “Whole slides” brings its own recipe, so the two cannot clash.
        self.fields["recipe"].widget.choices = [
            one for one in CHOICES["recipe"].items() if one[0] is not Recipe.SLIDE
        ]
        presets = [PROPOSED, *PRESETS, *([COPY] if original else [])]
        self.fields["preset"] = forms.ChoiceField(
            label=_("Model"), required=False, choices=[(name, name) for name in presets]
        )
        earlier = Experiment.objects.visible_to(user).filter(project=project, split__fold_count__gt=0)
        self.fields["folds_of"] = forms.ModelChoiceField(
            earlier,
            label=_("Folds of"),
            required=False,
            empty_label=None,
            help_text=_("The two are then tested on the same patients. Patients added since are left out."),
        )
        if not self.is_bound:
            only = "" if self.questions.is_mixed else self.questions.present[0]
            self.initial = values_of(self.proposed) | {"kind": only, "preset": PROPOSED}
            if original:
                self.initial |= values_of(self._copied(original)) | {"preset": COPY, "folds_of": original.pk}

    @cached_property
    def proposed(self) -> Plan:
        return make_plan(self.project, kind=self.questions.present[0])

    @property
    def models(self) -> list[Option]:
        copies = [copy_option(self.original, self._copied(self.original))] if self.original else []
        return [*copies, proposed_option(self.proposed)]

    @property
    def chosen(self) -> dict[str, str]:
        """The value of the radio button that is on, for each question."""
        values = {name: self[name].value() or "" for name in ("kind", "samples", "preset")}
        return values | {"grades": "true" if self["grades"].value() else "false"}

    @property
    def groups(self) -> list[Group]:
        return grouped(self, GROUPS)

    @property
    def opened(self) -> dict[str, bool]:
        """The folded parts that hold the chosen preset, or an error."""
        preset = PRESETS.get(self.chosen["preset"])
        published = bool(preset and preset.is_published)
        wrong = any(name in self.errors for _title, names in GROUPS for name in names)
        return {"published": published, "advanced": wrong or bool(preset and not published)}

    @property
    def config(self) -> dict[str, Any]:
        """For src/pages/experiment-form.ts."""
        starts = {PROPOSED: _without(values_of(self.proposed), *ASKED)}
        starts |= {name: self._start_of(name) for name in PRESETS}
        if self.original:
            starts[COPY] = values_of(self._copied(self.original))
        return {
            "starts": starts,
            "deciders": DECIDERS,
            "hidden": hidden_settings(),
            "protocols": OF_PROTOCOL,
            "recommended": self.questions.recommended,
            "follows": self._following(starts[PROPOSED]),
        }

    def _start_of(self, preset: str) -> Values:
        """A preset leaves alone what to predict, and the kind of image unless it has its own."""
        own, present = PRESETS[preset].plan.kind, self.questions.present
        values = values_of(make_plan(self.project, preset, kind=own if own in present else present[0]))
        return _without(values, "grades", *([] if own in present else ["kind"]))

    def _copied(self, original: Predictor) -> Plan:
        """With new folds, so that new patients join. Its kind stays open where the user has to choose."""
        try:
            return self._copy(original)
        except KindNeeded:
            return self._copy(original, kind=self.questions.present[0]).with_options(kind=Kind.AUTO)

    def _following(self, usual: Values) -> dict[str, Values]:
        """By kind and samples, the proposed values of the settings that depend on those two."""
        each = {
            f"{kind}/{samples}": values_of(make_plan(self.project, kind=kind, samples=samples))
            for kind in self.questions.present
            for samples in SampleKind
        }
        varying = [name for name in usual if any(one[name] != usual[name] for one in each.values())]
        return {key: {name: one[name] for name in varying} for key, one in each.items()}

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        try:
            return name and require_free_name(self.project, name)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def clean(self) -> dict[str, Any]:
        """Adds `plan` and `split`."""
        cleaned = self.cleaned_data
        if set(self.errors) - {"name"}:
            return cleaned
        given = {name: cleaned[name] for name in GENERATED if cleaned[name] not in ("", None)}
        if given.get("samples") == SampleKind.SLIDES:
            given.pop("recipe", None)
        protocol, split = self._protocol()
        given["protocol"] = protocol
        if cleaned[OWN]:
            given["backbone"] = cleaned[OWN]
        try:
            plan = self._plan(given)
        except KindNeeded as refusal:
            raise forms.ValidationError({"kind": gettext("Choose histology or photographs.")}) from refusal
        except PlanError as refusal:
            raise forms.ValidationError({self._culprit(given): str(refusal)}) from refusal
        if cleaned["grades"] and not plan.grades:
            why = gettext("This kind of model cannot grade. Choose “Positive or negative”, or another model.")
            raise forms.ValidationError({"grades": why})
        return cleaned | {"plan": plan, "split": split}

    def _plan(self, given: Values) -> Plan:
        preset = self.cleaned_data["preset"]
        if self.original and preset == COPY:
            return self._copy(self.original, **given)
        return make_plan(self.project, preset if preset in PRESETS else None, **given)

    def _copy(self, original: Predictor, **given: Any) -> Plan:
        return copy_plan(self.project, plan_of(original), original.domain.get("kinds", []), **given)

    def _culprit(self, given: dict[str, Any]) -> str:
        """Of settings that clash, the last one that can be dropped to make the plan work."""
        for name in reversed(given):
            try:
                self._plan(given | {name: None})
            except PlanError:
                continue
            return OWN if name == "backbone" and self.cleaned_data[OWN] else name
        return "preset"

    def _protocol(self) -> tuple[str | None, Split | None]:
        cleaned = self.cleaned_data
        kind = cleaned["protocol"] or ("kfold" if cleaned["folds"] else None)
        for name, needed_by in OF_PROTOCOL.items():
            if kind == needed_by and not cleaned[name]:
                raise forms.ValidationError(
                    {name: gettext("Fill this in, or hold patients out another way.")}
                )
        match kind:
            case "kfold":
                return str(KFold(cleaned["folds"])), None
            case "holdout":
                return str(HoldOut(cleaned["percent"])), None
            case "reuse":
                return None, cleaned["folds_of"].split
        return kind, None


def _without(values: Values, *names: str) -> Values:
    return {name: value for name, value in values.items() if name not in names}


def values_of(plan: Plan) -> Values:
    protocol = plan.protocol
    return {name: SETTINGS[name].write(getattr(plan, name)) for name in GENERATED} | {
        "recipe": str(Recipe.PROBE if plan.of_slides else plan.recipe),
        "backbone": plan.backbone if plan.backbone in BACKBONES else Plan.backbone,
        OWN: "" if plan.backbone in BACKBONES else plan.backbone,
        "protocol": str(protocol).partition(":")[0],
        "folds": protocol.folds if isinstance(protocol, KFold) else 5,
        "percent": protocol.percent if isinstance(protocol, HoldOut) else HoldOut.percent,
    }
