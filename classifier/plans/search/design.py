"""A design search: every choice that defines one, and the presets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from classifier.plans.errors import PlanError
from classifier.plans.presets import find_preset
from classifier.plans.recipes import MIN_SIZE, SETTINGS, Loss, Plan, Recipe
from classifier.plans.settings import setting, settings_of
from classifier.plans.splitting.protocols import KFold
from classifier.plans.stored_settings import read_settings, write_settings
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

DESIGN_VERSION = 1
OPTIMISTIC = gettext_noop("selected on the test set: optimistic")
SECOND_PHASE_LAYERS = 2
LONGEST_LIST = 8
LISTS = {"first_widths": (1, 500), "widths": (1, 500), "curve_patients": (4, 100_000)}
# The settings of a plan that all of a search's trainings have in common.
COMMON = (
    *("kind", "samples", "size", "stride", "share", "unapproved", "sites", "labels", "protocol"),
    *("training_share", "tuning_share", "seed", "unit", "aggregation", "iterations"),
)
OF_RESNET = ("epochs", "batch", "rate", "head_factor", "grey")


class Candidate(NamedTuple):
    """A network under trial, or the colour-only baseline."""

    recipe: Recipe
    size: int
    layers: int = 0
    width: int = 0
    loss: Loss = Loss.CROSS_ENTROPY

    @property
    def key(self) -> str:
        return "/".join(map(str, self))

    @classmethod
    def from_key(cls, key: str) -> Self:
        recipe, size, layers, width, loss = key.split("/")
        return cls(Recipe(recipe), int(size), int(layers), int(width), Loss(loss))

    @property
    def is_mlp(self) -> bool:
        return self.recipe is Recipe.MLP

    @property
    def is_colour(self) -> bool:
        return self.recipe is Recipe.PROBE


def _as_in_a_plan(name: str, before: Any = None) -> Any:
    published = getattr(find_preset("histology-resnet18").plan, name)
    return field(
        default=published,
        metadata={"setting": replace(SETTINGS[name], applies=None, unused=None, before=before)},
    )


@dataclass(frozen=True, kw_only=True)
class Design:
    """The defaults are the published ones."""

    plan: Plan = find_preset("histology-mlp").plan

    half_size: bool = setting(
        True, gettext_noop("Also try samples of half the size"), help_text="trial of samples of half the size"
    )
    first_widths: tuple[int, ...] = setting((20, 50, 100), gettext_noop("Widths of phase 1"))
    first_realisations: int = setting(100, gettext_noop("Number of realisations in phase 1"), 1, 1000)
    first_test_share: int = setting(20, gettext_noop("Percentage of patients that phase 1 tests"), 5, 50)
    widths: tuple[int, ...] = setting((20, 50, 100, 150), gettext_noop("Widths of phase 2"))
    realisations: int = setting(
        50, gettext_noop("Number of realisations in phase 2 and in deepening"), 1, 1000
    )
    finalists: int = setting(3, gettext_noop("Number of finalists"), 1, 10)
    deepest: int = setting(5, gettext_noop("Greatest number of hidden layers"), 2, 5)
    final_realisations: int = setting(100, gettext_noop("Number of realisations of each finalist"), 1, 1000)
    curve_patients: tuple[int, ...] = setting(
        (20, 30), gettext_noop("Smaller numbers of training patients to try")
    )
    resnet: bool = setting(
        True,
        gettext_noop("Compare with a fine-tuned ResNet-18"),
        help_text="comparison with a fine-tuned ResNet-18",
    )
    resnet_realisations: int = setting(
        50, gettext_noop("Number of realisations of ResNet-18 on the folds"), 1, 1000
    )
    resnet_final_realisations: int = setting(
        100, gettext_noop("Number of final realisations of ResNet-18"), 1, 1000
    )
    epochs: int = _as_in_a_plan("epochs")
    batch: int = _as_in_a_plan("batch")
    rate: float = _as_in_a_plan("rate")
    head_factor: float = _as_in_a_plan("head_factor")
    grey: bool = _as_in_a_plan("grey")
    lock_percent: int = setting(
        30, gettext_noop("Percentage of patients to lock, if none is locked yet"), 5, 80
    )
    select_on_test: bool = setting(
        False,
        gettext_noop("Choose each finalist on the locked patients, as the paper did (optimistic)"),
        help_text="choice of each finalist on the locked patients (optimistic)",
    )

    def __post_init__(self) -> None:
        for name, described in settings_of(type(self)).items():
            object.__setattr__(self, name, described.read(getattr(self, name)))
        for name, (low, high) in LISTS.items():
            given, label = getattr(self, name), DESIGN_SETTINGS[name].label
            if len(given) > LONGEST_LIST or not all(type(one) is int and low <= one <= high for one in given):
                raise PlanError(
                    _("%(label)s: give up to %(most)d whole numbers from %(low)d to %(high)d.")
                    % {"label": _(label), "most": LONGEST_LIST, "low": low, "high": high}
                )
        if not (self.first_widths and self.widths):
            raise PlanError(_("Give at least one width for each phase, such as 20."))
        if self.half_size and self.plan.size < 2 * MIN_SIZE:
            raise PlanError(
                _("Samples under %(size)d px cannot be halved. Try the full size only.")
                % {"size": 2 * MIN_SIZE}
            )
        if not self.plan.tuning_share:
            raise PlanError(_("A search chooses on tuning patients. Let some patients tune, such as 15%."))
        # The largest network that it could try must make a valid plan too.
        widest = max(self.widths + self.first_widths)
        self.plan_of(Candidate(Recipe.MLP, self.plan.size, self.deepest, widest))

    @property
    def sizes(self) -> tuple[int, ...]:
        return (self.plan.size // 2, self.plan.size) if self.half_size else (self.plan.size,)

    def plan_of(self, candidate: Candidate) -> Plan:
        if candidate.is_mlp:
            return self.plan.derive(**candidate._asdict())
        of_resnet = {name: getattr(self, name) for name in OF_RESNET}
        return self.plan.derive(recipe=candidate.recipe, size=candidate.size, **of_resnet)

    def with_options(self, **options: Any) -> Self:
        """Changed by settings of its own, or by those in `COMMON`. None keeps a choice as it is."""
        given = {name: value for name, value in options.items() if value is not None}
        common = {name: given.pop(name) for name in COMMON if name in given}
        return replace(self, plan=self.plan.with_options(**common), **given)

    def as_json(self) -> dict[str, Any]:
        return {"version": DESIGN_VERSION, "plan": self.plan.as_json(), **write_settings(self)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        options = dict(stored)
        if options.pop("version", None) != DESIGN_VERSION or "plan" not in options:
            raise PlanError(_("This search was not saved by this version of oralsite. Update oralsite."))
        plan = Plan.from_json(options.pop("plan"))
        return read_settings(cls, options, plan=plan)


DESIGN_SETTINGS = settings_of(Design)
OPTIONS = {name: SETTINGS[name] for name in COMMON} | DESIGN_SETTINGS

DEFAULT_DESIGN = "short"
DESIGNS = {
    DEFAULT_DESIGN: Design(
        first_realisations=5,
        realisations=3,
        final_realisations=10,
        resnet=False,
        resnet_realisations=1,
        resnet_final_realisations=1,
    ).with_options(protocol=KFold(5)),
    "published": Design(),
}
