"""A plan: every choice that defines an experiment, checked before anything is queued."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any, Self

from classifier.plans.backbones import backbone_name
from classifier.plans.errors import PlanError
from classifier.plans.protocols import KFold, Protocol, parse_protocol
from classifier.plans.settings import Setting, setting
from classifier.plans.votes import Aggregation, threshold_for

PLAN_VERSION = 1
MIN_SIZE, MAX_SIZE = 16, 4096
MAX_SEED = 2**32 - 1  # the most that numpy and scikit-learn both accept


class Recipe(StrEnum):
    PROBE = "probe"  # a logistic regression on the features of a frozen backbone
    TEXTURE = "texture"  # the same on local binary patterns
    MLP = "mlp"  # the histology paper's network on grey pixels
    FINETUNE = "finetune"  # a pretrained backbone, trained further


class SampleKind(StrEnum):
    CUTOUTS = "cutouts"
    PATCHES = "patches"
    REGIONS = "regions"
    GRID = "grid"
    IMAGES = "images"


class Judged(StrEnum):
    """The unit that gets one score and one call."""

    AUTO = "auto"  # regions where they have grades of their own, and otherwise cases
    CASE = "case"
    IMAGE = "image"
    REGION = "region"


class Loss(StrEnum):
    CROSS_ENTROPY = "ce"
    MSE = "mse"


class Trains(StrEnum):
    ALL = "all"
    LATE = "late"  # the last half of the stages: of a ResNet, from `layer3` on
    HEAD = "head"


class Augmentation(StrEnum):
    TURNS = "turns"  # the histology paper's four
    PHOTOGRAPH = "photograph"  # the photograph paper's six
    NONE = "none"


class Jitter(StrEnum):
    NONE = "none"
    COLOUR = "colour"
    STAIN = "stain"


def _of(*recipes: Recipe) -> Callable[["Plan"], bool]:
    return lambda plan: plan.recipe in recipes


def _patches(plan: "Plan") -> bool:
    return plan.samples is SampleKind.PATCHES


_mlp, _finetune, _probe = _of(Recipe.MLP), _of(Recipe.FINETUNE), _of(Recipe.PROBE)
_pretrained = _of(Recipe.PROBE, Recipe.FINETUNE)
# These start at random and stop early. The others have one solution, and nothing to tune.
_iterative = _of(Recipe.MLP, Recipe.FINETUNE)


def _tunes(plan: "Plan") -> bool:
    return _iterative(plan) or plan.calibrated


def _copies(plan: "Plan") -> bool:
    return _finetune(plan) and plan.augmentation is not Augmentation.NONE


def _photograph(plan: "Plan") -> bool:
    return _finetune(plan) and plan.augmentation is Augmentation.PHOTOGRAPH


@dataclass(frozen=True, kw_only=True)
class Plan:
    recipe: Recipe = setting(Recipe.PROBE, "recipe")
    backbone: str = setting("resnet18", "pretrained network", parse=backbone_name, applies=_pretrained)
    grades: bool = setting(False, "telling apart of all grades", applies=_pretrained)

    samples: SampleKind = setting(SampleKind.GRID, "kind of samples")
    size: int = setting(224, "sample size in pixels", MIN_SIZE, MAX_SIZE)
    stride: int = setting(50, "stride in percent of a patch", 10, 400, applies=_patches)
    share: int = setting(80, "share in percent of a patch inside its region", 50, 100, applies=_patches)
    unapproved: bool = setting(False, "use of regions that have not passed review")
    sites: tuple[str, ...] = setting((), "sites to take, if not all")
    labels: tuple[str, ...] = setting((), "labels of the regions to take, if not all")

    protocol: Protocol = setting(KFold(5), "protocol", parse=parse_protocol)
    realisations: int = setting(1, "number of realisations", 1, 1000, applies=_iterative)
    training_share: int = setting(85, "percentage of a fit's patients that train", 10, 100, applies=_tunes)
    tuning_share: int = setting(15, "percentage of a fit's patients that tune", 0, 50, applies=_tunes)
    seed: int = setting(0, "seed", 0, MAX_SEED)

    unit: Judged = setting(Judged.AUTO, "unit")
    aggregation: Aggregation = setting(Aggregation.MEDIAN, "aggregation")
    miss_cost: float = setting(1.0, "cost of a miss, in false alarms", 0.01, 100)
    calibrated: bool = setting(False, "calibration of scores on tuning patients")

    views: int = setting(1, "number of mirrored views to average", 1, 4, applies=_probe)
    tuned_penalty: bool = setting(False, "choice of the penalty inside each fold", applies=_probe)

    layers: int = setting(3, "number of hidden layers", 1, 5, applies=_mlp)
    width: int = setting(150, "width of a hidden layer", 1, 500, applies=_mlp)
    loss: Loss = setting(Loss.CROSS_ENTROPY, "loss", applies=_mlp)
    iterations: int = setting(1000, "greatest number of iterations", 1, 10_000, applies=_mlp)

    trains: Trains = setting(Trains.ALL, "part of the network that trains", applies=_finetune)
    augmentation: Augmentation = setting(Augmentation.TURNS, "augmentation", applies=_finetune)
    per_class: int = setting(
        6500, "number of samples of each class in an epoch", 1, 100_000, applies=_photograph
    )
    jitter: Jitter = setting(Jitter.NONE, "jitter", applies=_copies)
    epochs: int = setting(8, "greatest number of epochs", 1, 500, applies=_finetune)
    patience: int = setting(6, "number of epochs to wait for a lower tuning loss", 1, 500, applies=_finetune)
    batch: int = setting(10, "batch size", 2, 1024, applies=_finetune)
    rate: float = setting(1e-4, "learning rate", 1e-7, 1, applies=_finetune)
    head_factor: float = setting(10.0, "factor on the new head's rate", 1, 1000, applies=_finetune)
    grey: bool = setting(False, "use of grey samples", applies=_finetune)

    def __post_init__(self) -> None:
        for name, described in SETTINGS.items():
            object.__setattr__(self, name, described.read(getattr(self, name)))
        if self.training_share + self.tuning_share > 100:
            raise PlanError("The shares of patients that train and that tune add up to more than 100%.")
        if self.calibrated and not self.tuning_share:
            raise PlanError("Calibration needs tuning patients. Let some tune, such as 15%.")
        if self.unit is Judged.REGION and self.samples in (SampleKind.GRID, SampleKind.IMAGES):
            raise PlanError("Regions can be judged only with cutouts, patches or regions as the samples.")

    @property
    def threshold(self) -> float:
        return threshold_for(self.miss_cost)

    def uses(self, name: str) -> bool:
        return SETTINGS[name].applies(self)

    def with_options(self, **options: Any) -> Self:
        """This plan changed by the options of a form or a command. None keeps a choice as it is."""
        changed = replace(self, **{name: value for name, value in options.items() if value is not None})
        return replace(changed, **{n: one.default for n, one in SETTINGS.items() if not changed.uses(n)})

    def as_json(self) -> dict[str, Any]:
        used = {name: one.write(getattr(self, name)) for name, one in SETTINGS.items() if self.uses(name)}
        return {"version": PLAN_VERSION, **used}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        options = dict(stored)
        if options.pop("version", None) != PLAN_VERSION:
            raise PlanError(
                "This plan was not saved by this version of oralsite. "
                "Update oralsite, or set the experiment up again."
            )
        given = {name: value for name, value in options.items() if name in SETTINGS and value is not None}
        plan = cls(**given)
        # Filling a gap with today's default would silently change an old experiment.
        if odd := (given.keys() ^ set(filter(plan.uses, SETTINGS))) | (options.keys() - given.keys()):
            raise PlanError(
                f"This plan has missing or unknown settings: {', '.join(sorted(odd))}. "
                "Set the experiment up again."
            )
        return plan


SETTINGS: dict[str, Setting] = {field.name: field.metadata["setting"] for field in fields(Plan)}
