"""A plan: every choice that defines an experiment, checked before anything is queued."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from classifier.plans.backbones import Pooling, backbone_name, may_have_tokens
from classifier.plans.choices import (
    ONE_SCALE,
    UNDRAWN,
    Augmentation,
    CallUnit,
    Jitter,
    Kind,
    Loss,
    Recipe,
    SampleKind,
    TissueRule,
    Trains,
)
from classifier.plans.errors import PlanError
from classifier.plans.settings import Setting, setting, settings_of
from classifier.plans.splitting.protocols import KFold, Protocol, parse_protocol
from classifier.plans.stored_settings import read_settings, with_unused_reset, write_settings
from classifier.plans.votes import Aggregation, threshold_for
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

__all__ = ["Augmentation", "CallUnit", "Jitter", "Kind", "Loss", "Plan", "Recipe", "SampleKind", "Trains"]

PLAN_VERSION = 1  # A new setting needs no new version: see `Setting.before`.
MIN_SIZE, MAX_SIZE = 16, 4096
MAX_SEED = 2**32 - 1  # the most that numpy and scikit-learn both accept
# What a plan takes on as it turns to whole slides, or away from them. A focus in one slide is a focus.
OF_SLIDES: dict[str, Any] = {
    "recipe": Recipe.SLIDE,
    "samples": SampleKind.SLIDES,
    "microns": 0.5,
    "aggregation": Aggregation.MAX,
}
OF_FIELDS = {
    "recipe": Recipe.PROBE,
    "samples": SampleKind.GRID,
    "microns": 0,
    "aggregation": Aggregation.MEDIAN,
}


def _of(*recipes: Recipe) -> Callable[["Plan"], bool]:
    return lambda plan: plan.recipe in recipes


def _patches(plan: "Plan") -> bool:
    return plan.samples is SampleKind.PATCHES


_mlp, _finetune, _probe = _of(Recipe.MLP), _of(Recipe.FINETUNE), _of(Recipe.PROBE)
_frozen = _of(Recipe.PROBE, Recipe.SLIDE)
_pretrained = _of(Recipe.PROBE, Recipe.FINETUNE, Recipe.SLIDE)
# These start at random and stop early. The others have one solution, and nothing to tune.
_iterative = _of(Recipe.MLP, Recipe.FINETUNE)


def _tunes(plan: "Plan") -> bool:
    return _iterative(plan) or plan.calibrated


def _pools_tokens(plan: "Plan") -> bool:
    return _frozen(plan) and may_have_tokens(plan.backbone)


def _linear_grades(plan: "Plan") -> bool:
    return plan.grades and plan.recipe in (Recipe.PROBE, Recipe.TEXTURE, Recipe.SLIDE)


def _copies(plan: "Plan") -> bool:
    return _finetune(plan) and plan.augmentation is not Augmentation.NONE


def _photograph(plan: "Plan") -> bool:
    return _finetune(plan) and plan.augmentation is Augmentation.PHOTOGRAPH


@dataclass(frozen=True, kw_only=True)
class Plan:
    recipe: Recipe = setting(Recipe.PROBE, gettext_noop("Kind of model"), help_text="recipe")
    backbone: str = setting(
        "resnet18",
        gettext_noop("Pretrained network"),
        parse=backbone_name,
        applies=_pretrained,
        unused="resnet18",
    )
    grades: bool = setting(
        False,
        gettext_noop("Tell all grades apart, not only the two sides"),
        help_text="telling apart of all grades",
        applies=_of(Recipe.PROBE, Recipe.TEXTURE, Recipe.FINETUNE, Recipe.SLIDE),
        unused=False,
        before=False,
    )
    unordered: bool = setting(
        False,
        gettext_noop("Ignore the order of the grades"),
        help_text="use of a plain softmax for the grades, in place of the ordinal model",
        applies=_linear_grades,
        unused=False,
        before=True,
    )

    kind: Kind = setting(Kind.AUTO, gettext_noop("Kind of image"), before=Kind.AUTO)
    samples: SampleKind = setting(SampleKind.GRID, gettext_noop("Kind of samples"))
    size: int = setting(224, gettext_noop("Sample size in pixels"), MIN_SIZE, MAX_SIZE)
    microns: float = setting(
        0.0,
        gettext_noop("Microns per pixel of a sample"),
        0,
        100,
        help_text="microns per pixel of a sample, or 0 for the usual scale of the images",
        applies=lambda plan: plan.samples in ONE_SCALE,
        unused=0.0,
        before=0.0,
    )
    stride: int = setting(
        50,
        gettext_noop("Stride of patches (%)"),
        10,
        400,
        help_text="stride in percent of a patch",
        applies=_patches,
        unused=50,
    )
    share: int = setting(
        80,
        gettext_noop("Share of a patch in its region (%)"),
        50,
        100,
        help_text="share in percent of a patch inside its region",
        applies=_patches,
        unused=80,
    )
    tissue_rule: TissueRule = setting(
        TissueRule.MASK, gettext_noop("Tissue rule"), before=TissueRule.BRIGHTNESS, offered=False
    )
    unapproved: bool = setting(
        False,
        gettext_noop("Include unapproved regions"),
        help_text="use of regions that have not passed review",
    )
    sites: tuple[str, ...] = setting((), gettext_noop("Sites"), help_text="sites to take, if not all")
    labels: tuple[str, ...] = setting(
        (), gettext_noop("Labels of the regions"), help_text="labels of the regions to take, if not all"
    )

    protocol: Protocol = setting(KFold(5), gettext_noop("Protocol"), parse=parse_protocol)
    realisations: int = setting(
        1, gettext_noop("Number of realisations"), 1, 1000, applies=_iterative, unused=1
    )
    training_share: int = setting(
        85,
        gettext_noop("Patients that train (%)"),
        10,
        100,
        help_text="percentage of a fit's patients that train",
        applies=_tunes,
        unused=85,
    )
    tuning_share: int = setting(
        15,
        gettext_noop("Patients that tune (%)"),
        0,
        50,
        help_text="percentage of a fit's patients that tune",
        applies=_tunes,
        unused=15,
    )
    seed: int = setting(0, gettext_noop("Seed"), 0, MAX_SEED)

    unit: CallUnit = setting(CallUnit.AUTO, gettext_noop("One call for each"), help_text="unit")
    aggregation: Aggregation = setting(
        Aggregation.MEDIAN, gettext_noop("Score from several samples"), help_text="aggregation"
    )
    miss_cost: float = setting(
        1.0, gettext_noop("Cost of a miss"), 0.01, 100, help_text="cost of a miss, in false alarms"
    )
    calibrated: bool = setting(
        False,
        gettext_noop("Calibrate the scores on tuning patients"),
        help_text="calibration of scores on tuning patients",
    )

    pooling: Pooling = setting(
        Pooling.AUTO,
        gettext_noop("Features of a vision transformer"),
        help_text="features that a probe takes from a vision transformer",
        applies=_pools_tokens,
        unused=Pooling.AUTO,
        before=Pooling.LAST,
    )
    views: int = setting(
        1,
        gettext_noop("Mirrored views to average"),
        1,
        4,
        help_text="number of mirrored views to average",
        applies=_frozen,
        unused=1,
    )
    tuned_penalty: bool = setting(
        False,
        gettext_noop("Choose the penalty inside each fold"),
        help_text="choice of the penalty inside each fold",
        applies=_probe,
        unused=False,
    )

    layers: int = setting(3, gettext_noop("Number of hidden layers"), 1, 5, applies=_mlp, unused=3)
    width: int = setting(150, gettext_noop("Width of a hidden layer"), 1, 500, applies=_mlp, unused=150)
    loss: Loss = setting(Loss.CROSS_ENTROPY, gettext_noop("Loss"), applies=_mlp, unused=Loss.CROSS_ENTROPY)
    iterations: int = setting(
        1000, gettext_noop("Greatest number of iterations"), 1, 10_000, applies=_mlp, unused=1000
    )

    trains: Trains = setting(
        Trains.ALL,
        gettext_noop("Part that trains"),
        help_text="part of the network that trains",
        applies=_finetune,
        unused=Trains.ALL,
    )
    augmentation: Augmentation = setting(
        Augmentation.TURNS, gettext_noop("Augmentation"), applies=_finetune, unused=Augmentation.TURNS
    )
    per_class: int = setting(
        6500,
        gettext_noop("Augmented samples of each class"),
        1,
        100_000,
        help_text="number of samples of each class in an epoch",
        applies=_photograph,
        unused=6500,
    )
    jitter: Jitter = setting(Jitter.NONE, gettext_noop("Jitter"), applies=_copies, unused=Jitter.NONE)
    epochs: int = setting(8, gettext_noop("Greatest number of epochs"), 1, 500, applies=_finetune, unused=8)
    patience: int = setting(
        6,
        gettext_noop("Number of epochs to wait for a lower tuning loss"),
        1,
        500,
        applies=_finetune,
        unused=6,
    )
    batch: int = setting(10, gettext_noop("Batch size"), 2, 1024, applies=_finetune, unused=10)
    rate: float = setting(1e-4, gettext_noop("Learning rate"), 1e-7, 1, applies=_finetune, unused=1e-4)
    head_factor: float = setting(
        10.0, gettext_noop("Factor on the new head's rate"), 1, 1000, applies=_finetune, unused=10.0
    )
    grey: bool = setting(
        False,
        gettext_noop("Turn the samples grey"),
        help_text="use of grey samples",
        applies=_finetune,
        unused=False,
    )

    def __post_init__(self) -> None:
        for name, described in settings_of(type(self)).items():
            object.__setattr__(self, name, described.read(getattr(self, name)))
        if self.training_share + self.tuning_share > 100:
            raise PlanError(_("The shares of patients that train and that tune add up to more than 100%."))
        if self.calibrated and not self.tuning_share:
            raise PlanError(_("Calibration needs tuning patients. Let some tune, such as 15%."))
        if self.unit is CallUnit.REGION and self.samples in UNDRAWN:
            raise PlanError(_("Regions can be judged only with cutouts, patches or regions as the samples."))
        if self.of_slides != (self.recipe is Recipe.SLIDE):
            raise PlanError(_("Whole slides need the model for whole slides, which takes no other samples."))

    @property
    def of_slides(self) -> bool:
        return self.samples is SampleKind.SLIDES

    @property
    def threshold(self) -> float:
        return threshold_for(self.miss_cost)

    @property
    def is_ordinal(self) -> bool:
        """Given three grades or more."""
        return self.uses("unordered") and not self.unordered

    def uses(self, name: str) -> bool:
        return settings_of(type(self))[name].applies_to(self)

    def with_options(self, **options: Any) -> Self:
        """This plan changed by the options of a form or a command. None keeps a choice as it is."""
        given = {name: value for name, value in options.items() if value is not None}
        defaults = {name: one.default for name, one in self._unused_settings().items()}
        return with_unused_reset(replace(self, **defaults | self._brought_by(given) | given))

    def derive(self, **options: Any) -> Self:
        """Like `with_options`, but the same in every release: what comes to apply takes no default."""
        stored = self.as_json() | options
        fixed = {name: one.left_out_of(stored) for name, one in self._unused_settings().items()}
        return self.with_options(**fixed | options)

    def as_json(self) -> dict[str, Any]:
        return {"version": PLAN_VERSION, **write_settings(self)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        options = dict(stored)
        if options.pop("version", None) != PLAN_VERSION:
            raise PlanError(
                _(
                    "This plan was not saved by this version of oralsite. "
                    "Update oralsite, or set the experiment up again."
                )
            )
        return read_settings(cls, options)

    def _brought_by(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Either the recipe or the samples is enough to ask for whole slides, or for something else."""
        asked = {given[name] == OF_SLIDES[name] for name in ("recipe", "samples") if name in given}
        if asked != {not self.of_slides}:
            return {}
        return OF_FIELDS if self.of_slides else OF_SLIDES | {"microns": self.microns or OF_SLIDES["microns"]}

    def _unused_settings(self) -> dict[str, Setting]:
        return {name: one for name, one in settings_of(type(self)).items() if not one.applies_to(self)}


SETTINGS = {name: one for name, one in settings_of(Plan).items() if one.offered}
