"""What an experiment found, in the form in which it is stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from classifier.metrics import Counts, Estimate, Performance
from classifier.plans.errors import PlanError
from oralsite.translation import gettext as _

RESULTS_VERSION = 1
CHANCE = 0.5  # in balanced accuracy


@dataclass(frozen=True)
class Comparison:
    """The model and its baselines, on the same held-out units."""

    model: Performance
    colour: Performance
    site: Performance | None = None  # where there are several sites
    advantage: Estimate | None = None  # the model's balanced accuracy less that of colour, paired

    @property
    def beats_colour(self) -> bool:
        """By balanced accuracy alone; `clearly_beats_colour` also heeds the paired interval."""
        ours, theirs = self.model.balanced_accuracy.value, self.colour.balanced_accuracy.value
        return ours is not None and theirs is not None and ours > theirs

    @property
    def clearly_beats_colour(self) -> bool:
        return self.advantage is not None and (self.advantage.low or 0) > 0

    @property
    def beats_chance(self) -> bool:
        return (self.model.balanced_accuracy.low or 0) > CHANCE

    @property
    def loses_to_site(self) -> bool:
        """Only a site that tells something of the diagnosis is a short cut."""
        ours = self.model.balanced_accuracy.value
        theirs = self.site.balanced_accuracy.value if self.site else None
        return ours is not None and theirs is not None and theirs > CHANCE and ours <= theirs

    def as_json(self) -> dict[str, Any]:
        return {name: found.as_json() for name, found in vars(self).items() if found}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        learners = {name: Performance.from_json(one) for name, one in stored.items() if name != "advantage"}
        advantage = Estimate.from_json(stored["advantage"]) if "advantage" in stored else None
        return cls(**learners, advantage=advantage)


@dataclass(frozen=True)
class Results:
    """Over several realisations, a unit has the mean of their scores."""

    units: dict[str, Comparison]  # by sample, region (where samples lie in regions), image and case
    # The rest is in the experiment's own unit.
    folds: list[Comparison]
    sites: list[tuple[str, Comparison]]
    realisations: list[Counts]
    heat_limit: float

    def as_json(self) -> dict[str, Any]:
        return {
            "version": RESULTS_VERSION,
            "units": {unit: comparison.as_json() for unit, comparison in self.units.items()},
            "folds": [fold.as_json() for fold in self.folds],
            "sites": [[name, comparison.as_json()] for name, comparison in self.sites],
            "realisations": [asdict(counts) for counts in self.realisations],
            "heat_limit": self.heat_limit,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        if stored.get("version") != RESULTS_VERSION:
            raise PlanError(_("These results were not saved by this version of oralsite. Update oralsite."))
        return cls(
            {unit: Comparison.from_json(one) for unit, one in stored["units"].items()},
            [Comparison.from_json(fold) for fold in stored["folds"]],
            [(name, Comparison.from_json(one)) for name, one in stored["sites"]],
            [Counts(**counts) for counts in stored["realisations"]],
            stored["heat_limit"],
        )
