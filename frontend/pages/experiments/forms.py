from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.models import Experiment, Predictor, Split
from classifier.plans.backbones import BACKBONES
from classifier.plans.errors import PlanError
from classifier.plans.presets import PRESETS
from classifier.plans.protocols import HoldOut, KFold
from classifier.plans.recipes import SETTINGS, Kind, Plan
from classifier.services.datasets.kinds import kinds_in
from classifier.services.datasets.planning import make_plan, suggest_preset
from classifier.services.predictors.origins import plan_of
from frontend.pages.experiments.setting_fields import DECIDERS, Group, field_for, grouped, hidden_settings
from oralsite.projects.models import Project, User

COPY, REUSE, OWN = "copy", "reuse", "own_backbone"
PROTOCOLS = {
    "kfold": _("Folds of patients"),
    "leave-one-out": _("Leave one patient out"),
    "holdout": _("Hold some patients out"),
    "site": _("Site against site"),
    REUSE: _("The folds of another model"),
}
OF_PROTOCOL = {"folds": "kfold", "percent": "holdout", "folds_of": REUSE}
DATA = ("kind", "samples", "size", "stride", "share", "sites", "labels", "unapproved")
TEST = ("protocol", *OF_PROTOCOL, "realisations", "training_share", "tuning_share", "seed")
CALL = ("unit", "aggregation", "miss_cost", "calibrated")
MODEL = tuple(
    dict.fromkeys(n for n in ("recipe", "backbone", OWN, *SETTINGS) if n not in (*DATA, *TEST, *CALL))
)
GROUPS = ((_("Data"), DATA), (_("Model"), MODEL), (_("Test"), TEST), (_("Call"), CALL))
GENERATED = tuple(name for name in SETTINGS if name != "protocol")
CHOICE = '<span class="fw-medium">{}</span> <span class="d-block text-secondary">{}</span>'


class ExperimentForm(forms.Form):
    """With `original`, its settings and its folds are offered as the first preset."""

    preset = forms.ChoiceField(label=_("What to learn from"), widget=forms.RadioSelect)
    name = forms.CharField(
        label=_("Name"),
        max_length=120,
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
        help_text=_("Its name in timm, or that of a .safetensors file in the server's weights folder."),
    )

    def __init__(self, data: Any, project: Project, user: User, original: Predictor | None = None) -> None:
        super().__init__(data)
        self.project, self.original = project, original
        self.fields |= {name: field_for(name, project, SETTINGS[name]) for name in GENERATED}
        earlier = Experiment.objects.visible_to(user).filter(project=project, split__fold_count__gt=0)
        self.fields["folds_of"] = forms.ModelChoiceField(
            earlier,
            label=_("Folds of"),
            required=False,
            empty_label=None,
            help_text=_("The two are then tested on the same patients. Patients added since are left out."),
        )
        kind = next(iter(kinds_in(project)), Kind.AUTO)
        titles = {one.name: (gettext(one.title), gettext(one.description)) for one in PRESETS.values()}
        self.starts = {name: values_of(make_plan(project, name, kind=kind)) for name in PRESETS}
        if original:
            hint = gettext("The same settings, on the data as they are now. Change any under Advanced.")
            titles = {COPY: (gettext("A copy of “%(name)s”") % {"name": original}, hint)} | titles
            has_folds = earlier.filter(pk=original.pk).exists()
            reused = {"protocol": REUSE, "folds_of": original.pk} if has_folds else {}
            self.starts[COPY] = values_of(plan_of(original)) | reused
        self.fields["preset"] = forms.ChoiceField(
            label=self.fields["preset"].label,
            widget=forms.RadioSelect,
            choices=[(name, format_html(CHOICE, *words)) for name, words in titles.items()],
        )
        first = COPY if original else suggest_preset(project, kind).name
        self.initial = {"preset": first, **self.starts[first]}

    @property
    def groups(self) -> list[Group]:
        return grouped(self, GROUPS)

    @property
    def config(self) -> dict[str, Any]:
        """For src/pages/experiment-form.ts."""
        return {
            "starts": self.starts,
            "deciders": DECIDERS,
            "hidden": hidden_settings(),
            "protocols": OF_PROTOCOL,
        }

    def clean(self) -> dict[str, Any]:
        """Adds `plan` and `split`."""
        cleaned = self.cleaned_data
        if self.errors:
            return cleaned
        given = {name: cleaned[name] for name in GENERATED if cleaned[name] not in ("", None)}
        protocol, split = self._protocol()
        given["protocol"] = protocol
        if cleaned[OWN]:
            given["backbone"] = cleaned[OWN]
        try:
            return cleaned | {"plan": self._plan(given), "split": split}
        except PlanError as refusal:
            raise forms.ValidationError({self._culprit(given): str(refusal)}) from refusal

    def _plan(self, given: dict[str, Any]) -> Plan:
        if self.original and self.cleaned_data["preset"] == COPY:
            return plan_of(self.original).with_options(**given)
        return make_plan(self.project, self.cleaned_data["preset"], **given)

    def _culprit(self, given: dict[str, Any]) -> str:
        """Of settings that clash, the last one that can be dropped to make the plan work."""
        for name in reversed(given):
            try:
                self._plan(given | {name: None})
            except PlanError:
                continue
            return name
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


def values_of(plan: Plan) -> dict[str, Any]:
    protocol = plan.protocol
    return {name: SETTINGS[name].write(getattr(plan, name)) for name in GENERATED} | {
        "backbone": plan.backbone if plan.backbone in BACKBONES else Plan.backbone,
        OWN: "" if plan.backbone in BACKBONES else plan.backbone,
        "protocol": str(protocol).partition(":")[0],
        "folds": protocol.folds if isinstance(protocol, KFold) else 5,
        "percent": protocol.percent if isinstance(protocol, HoldOut) else HoldOut.percent,
    }
