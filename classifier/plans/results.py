"""What an experiment found, in the form in which it is stored."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from classifier.metrics import Counts, Estimate, Performance
from classifier.metrics.simultaneous import simultaneous
from classifier.plans.errors import PlanError
from oralsite.translation import gettext as _

RESULTS_VERSION = 2  # Version 1 has the same form, with intervals that leave out the variance between fits.
CHANCE = 0.5  # in balanced accuracy
LEADS = ("advantage", "advantage_over_count", "advantage_over_tissue")
PICKED_BY = ("balanced_accuracy", "auc", "d")


@dataclass(frozen=True)
class Comparison:
    """The model and its baselines, on the same held-out units."""

    model: Performance
    colour: Performance | None = None  # where it has samples, and was trained here
    site: Performance | None = None  # where there are several sites
    count: Performance | None = None  # where a unit has the highest score of its regions or samples
    advantage: Estimate | None = None  # the model's balanced accuracy less that of colour, paired
    advantage_over_count: Estimate | None = None
    tissue: Performance | None = None  # the amount of it, for whole slides
    advantage_over_tissue: Estimate | None = None

    @property
    def beats_colour(self) -> bool:
        """By balanced accuracy alone; `clearly_beats_colour` also heeds the paired interval."""
        ours = self.model.balanced_accuracy.value
        theirs = self.colour.balanced_accuracy.value if self.colour else None
        return ours is not None and theirs is not None and ours > theirs

    @property
    def loses_to_colour(self) -> bool:
        return self.colour is not None and self.model.balanced_accuracy.defined and not self.beats_colour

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

    @property
    def loses_to_count(self) -> bool:
        return self._is_rivalled_by(self.count, self.advantage_over_count)

    @property
    def loses_to_tissue(self) -> bool:
        return self._is_rivalled_by(self.tissue, self.advantage_over_tissue)

    def _is_rivalled_by(self, amount: Performance | None, lead: Estimate | None) -> bool:
        """A useless model comes close to a telling amount, so against that only a clear lead will do."""
        if amount is None or not amount.balanced_accuracy.defined:
            return False
        theirs, least, _most = amount.balanced_accuracy.numbers
        if least > CHANCE and lead:
            return lead.numbers[1] <= 0
        return theirs > CHANCE and self.model.balanced_accuracy.numbers[0] <= theirs

    def as_best_of(self, tried: int) -> Self:
        """With limits that hold for the model even if it was picked as the best of `tried`."""
        figures: dict[str, Any] = {
            name: simultaneous(getattr(self.model, name), tried, (0, 1)) for name in PICKED_BY
        }
        leads: dict[str, Any] = {
            name: simultaneous(one, tried, (-1, 1)) for name in LEADS if (one := getattr(self, name))
        }
        return replace(self, model=replace(self.model, **figures), **leads)

    def as_json(self) -> dict[str, Any]:
        return {name: found.as_json() for name, found in vars(self).items() if found}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        parts: dict[str, Any] = {
            name: (Estimate if name in LEADS else Performance).from_json(one) for name, one in stored.items()
        }
        return cls(**parts)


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
        if stored.get("version") not in (1, RESULTS_VERSION):
            raise PlanError(_("These results were not saved by this version of oralsite. Update oralsite."))
        return cls(
            {unit: Comparison.from_json(one) for unit, one in stored["units"].items()},
            [Comparison.from_json(fold) for fold in stored["folds"]],
            [(name, Comparison.from_json(one)) for name, one in stored["sites"]],
            [Counts(**counts) for counts in stored["realisations"]],
            stored["heat_limit"],
        )


def as_best_pair(difference: Estimate, tried: int) -> Estimate:
    """The difference between two of `tried` models, with limits that hold whichever two were picked."""
    widened = simultaneous(difference, math.comb(tried, 2), (-1, 1))
    if widened is difference:
        return difference
    return replace(widened, method=f"{difference.method}, simultaneous for all pairs of {tried} models")
