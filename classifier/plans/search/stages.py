"""What each stage of a search tries, and what it chooses from the trials before it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from classifier.metrics import Counts
from classifier.plans.recipes import Loss, Recipe
from classifier.plans.search.design import SECOND_PHASE_LAYERS, Candidate, Design


class Stage(StrEnum):
    FIRST = "first"  # the size of the samples
    SECOND = "second"  # width and loss
    DEEPER = "deeper"
    CURVE = "curve"  # fewer training patients
    FINAL = "final"  # the initial weights


# Each of these waits for the one before it. The other two then run side by side.
CHOOSING = (Stage.FIRST, Stage.SECOND, Stage.DEEPER)


class Series(NamedTuple):
    """The realisations of one candidate in one stage."""

    stage: Stage
    candidate: Candidate
    patients: int = 0  # how many each fit may learn from, if not all


CountsBySeries = Mapping[Series, Sequence[Counts]]  # of each realisation, with a miss costing one false alarm


@dataclass(frozen=True)
class SearchState:
    """A choice can be asked for once the stages before it are complete."""

    design: Design
    found: CountsBySeries
    training_patients: int  # in the smallest fold

    def series(self, stage: Stage) -> list[Series]:
        match stage:
            case Stage.FIRST:
                widths, sizes = self.design.first_widths, self.design.sizes
                tried = [Candidate(Recipe.MLP, size, 1, w, Loss.MSE) for size in sizes for w in widths]
            case Stage.SECOND:
                tried = [*self.two_layers, self.colour, *self._resnet]
            case Stage.DEEPER:
                tried = [deeper for one in self.shortlist for deeper in self.depths_of(one)[1:]]
            case Stage.CURVE:
                fewer = [count for count in self.design.curve_patients if count < self.training_patients]
                shown = (self.winner, self.colour, *self._resnet)
                return [Series(stage, one, count) for one in shown for count in fewer]
            case Stage.FINAL:
                tried = self.finalists
        return [Series(stage, one) for one in tried]

    def realisations(self, series: Series) -> int:
        if series.stage is Stage.FIRST:
            return self.design.first_realisations
        resnet = series.candidate.recipe is Recipe.FINETUNE
        if series.stage is Stage.FINAL:
            return self.design.resnet_final_realisations if resnet else self.design.final_realisations
        if resnet:
            return self.design.resnet_realisations
        # The baseline has one solution. On the curve it still varies with the patients that are drawn.
        return 1 if series.candidate.is_colour and not series.patients else self.design.realisations

    def is_complete(self, *stages: Stage) -> bool:
        """Give the stages in their order."""
        return all(
            len(self.found.get(series, ())) >= self.realisations(series)
            for stage in stages
            for series in self.series(stage)
        )

    def has_finished(self, stage: Stage) -> bool:
        """With every stage that it depends on."""
        return self.is_complete(*CHOOSING[: list(Stage).index(stage)], stage)

    @property
    def size(self) -> int:
        """The best on average over the widths of phase 1; in a tie the full size, as published."""
        first = self.series(Stage.FIRST)
        return max(
            reversed(self.design.sizes),
            key=lambda size: _mean_accuracy(
                counts for one in first if one.candidate.size == size for counts in self.found.get(one, ())
            ),
        )

    @property
    def two_layers(self) -> list[Candidate]:
        size, losses = self.size, (Loss.MSE, Loss.CROSS_ENTROPY)
        return [
            Candidate(Recipe.MLP, size, SECOND_PHASE_LAYERS, width, loss)
            for width in self.design.widths
            for loss in losses
        ]

    @property
    def colour(self) -> Candidate:
        return Candidate(Recipe.PROBE, self.size)

    @property
    def shortlist(self) -> list[Candidate]:
        return self._ranked(self.two_layers)[: self.design.finalists]

    def depths_of(self, candidate: Candidate) -> list[Candidate]:
        return [candidate._replace(layers=n) for n in range(SECOND_PHASE_LAYERS, self.design.deepest + 1)]

    @property
    def finalists(self) -> list[Candidate]:
        """Each of the shortlist at its best depth, the best first. ResNet-18 is there to compare with."""
        return self._ranked(self._ranked(self.depths_of(one))[0] for one in self.shortlist) + self._resnet

    @property
    def winner(self) -> Candidate:
        return self.finalists[0]

    def on_folds(self, candidate: Candidate) -> Series:
        return Series(Stage.DEEPER if candidate.layers > SECOND_PHASE_LAYERS else Stage.SECOND, candidate)

    @property
    def _resnet(self) -> list[Candidate]:
        return [Candidate(Recipe.FINETUNE, self.design.plan.size)] if self.design.resnet else []

    def _ranked(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """By mean accuracy; in a tie the smaller network."""
        return sorted(
            candidates,
            key=lambda one: (-_mean_accuracy(self.found.get(self.on_folds(one), ())), one.width, one.layers),
        )


def _mean_accuracy(realisations: Iterable[Counts]) -> Fraction:
    # Exact, so that rounding never settles a tie.
    each = [Fraction(counts.tp + counts.tn, counts.n) for counts in realisations if counts.n]
    return sum(each, Fraction()) / max(len(each), 1)
