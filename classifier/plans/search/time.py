"""How much work a search is, before any of its choices is known, and how that is cut into jobs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from classifier.plans.mlp_time import realisation_seconds
from classifier.plans.search.design import Design
from classifier.plans.search.stages import SearchState, Series, Stage

SECONDS_IN_A_JOB = 120  # short enough to share out and to resume, and long beside a worker's start
SECONDS_TO_START = 6
SECONDS_A_RESNET_STEP = 0.02  # for each sample and rotation
SECONDS_TO_READ = 0.01  # a sample

Part = dict[Series, list[int]]  # the realisations that one job carries out


@dataclass(frozen=True)
class Workload:
    design: Design
    samples: int
    folds: int
    training_patients: int

    @cached_property
    def _guess(self) -> SearchState:
        """As if the widest networks won, so that the estimate errs towards too long."""
        widest = sorted(self.design.widths)[-(self.design.finalists + 1) // 2 :]
        return SearchState(self.design.with_options(widths=widest), {}, self.training_patients)

    def _expected(self, stage: Stage) -> list[Series]:
        known = stage in (Stage.FIRST, Stage.SECOND)
        return (SearchState(self.design, {}, self.training_patients) if known else self._guess).series(stage)

    @property
    def has_curve(self) -> bool:
        return bool(self._expected(Stage.CURVE))

    @property
    def trainings(self) -> int:
        return sum(
            self._guess.realisations(series) * self._fits(series)
            for stage in Stage
            for series in self._expected(stage)
            if not series.candidate.is_colour
        )

    @cached_property
    def _seconds_by_stage(self) -> dict[Stage, float]:
        return {
            stage: sum(self._guess.realisations(one) * self._seconds(one) for one in self._expected(stage))
            for stage in Stage
        }

    @property
    def seconds(self) -> float:
        training = sum(self._seconds_by_stage.values())
        jobs = len(Stage) + 3 * len(self._expected(Stage.FINAL)) + training / SECONDS_IN_A_JOB
        return training + jobs * SECONDS_TO_START

    def share_of(self, stage: Stage) -> float:
        return self._seconds_by_stage[stage] / sum(self._seconds_by_stage.values())

    def split_into_jobs(self, state: SearchState, each: Sequence[Series]) -> Iterator[tuple[Part, float]]:
        """Jobs of one sample size each, with their shares of all this work."""
        total = sum(state.realisations(one) * self._seconds(one) for one in each)
        for size in dict.fromkeys(one.candidate.size for one in each):
            part: Part = defaultdict(list)
            seconds = 0.0
            for series in (one for one in each if one.candidate.size == size):
                for number in range(1, state.realisations(series) + 1):
                    if seconds >= SECONDS_IN_A_JOB:
                        yield part, seconds / total
                        part, seconds = defaultdict(list), 0
                    part[series].append(number)
                    seconds += self._seconds(series)
            yield part, seconds / total

    def _fits(self, series: Series) -> int:
        return 1 if series.stage in (Stage.FIRST, Stage.FINAL) else self.folds

    def _seconds(self, series: Series) -> float:
        """Of one realisation."""
        one, fits, plan = series.candidate, self._fits(series), self.design.plan
        if one.is_colour:
            return self.samples * SECONDS_TO_READ
        if one.is_mlp:
            shape = {"size": one.size, "layers": one.layers, "width": one.width}
            return realisation_seconds(samples=self.samples, fits=fits, iterations=plan.iterations, **shape)
        learning = self.samples * plan.training_share / 100 * (series.patients / self.training_patients or 1)
        return fits * self.design.epochs * 4 * learning * SECONDS_A_RESNET_STEP
