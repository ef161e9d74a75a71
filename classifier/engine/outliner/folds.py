"""Which lessons each fit learns from: folds by person, and stages for the curve of more teaching."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Self

FOLDS = 5
STAGES = (0.25, 0.5, 1)  # shares of the lessons

Group = tuple[int, int]  # a fold, and the first stage that takes its lessons in


@dataclass(frozen=True)
class Folds:
    groups: list[Group]  # for each lesson
    count: int

    @classmethod
    def of(cls, persons: Sequence[int]) -> Self:
        """It goes by the order of the lessons, not by how their persons are numbered."""
        sizes, folds = [0] * min(FOLDS, len(set(persons))), {}
        for person, lessons in Counter(persons).most_common():
            folds[person] = sizes.index(min(sizes))
            sizes[folds[person]] += lessons
        # The folds take turns, so that every stage has some of each.
        seen, turns = Counter[int](), []
        for person in persons:
            turns.append((seen[folds[person]], folds[person]))
            seen[folds[person]] += 1
        places = {turn: place for place, turn in enumerate(sorted(turns))}
        stages = [sum(places[turn] >= share * len(turns) for share in STAGES) for turn in turns]
        return cls([(fold, stage) for (_turn, fold), stage in zip(turns, stages, strict=True)], len(sizes))

    def teaching(self, fold: int, stage: int) -> list[Group]:
        """Those that teach the fit which is tried on `fold`, once for each lesson."""
        return [one for one in self.groups if one[0] != fold and one[1] <= stage]

    def stages(self) -> dict[int, int]:
        """By the mean number of images that teach their fits. One person alone has none."""
        found = {}
        for stage in range(len(STAGES)):
            sizes = [len(self.teaching(fold, stage)) for fold in range(self.count)]
            if min(sizes, default=0) and (mean(sizes) >= 2 or stage == len(STAGES) - 1):
                found[round(mean(sizes))] = stage
        return found
