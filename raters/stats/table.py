"""The one ratings table, in which raters and models meet."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from classifier.metrics import Folds
from classifier.metrics.arrays import Flags, Floats, Indices
from raters.stats.codes import DECLINED, MISSING
from raters.stats.panel import Panel, Standard
from raters.stats.rating import NOT_READ, UNAIDED, Call, Kind, Rating, Sitting, Unit


@dataclass(frozen=True)
class _Columns:
    rater: Indices
    unit: Indices
    round: Indices
    condition: Indices
    repeat: Indices
    grade: Indices
    call: Indices
    score: Floats
    seconds: Floats
    features: Indices
    read: Flags


@dataclass(frozen=True, eq=False)
class RatingsTable:
    """`scale` is whole, mildest first; `ordered` is false where that order is not known.

    Without `positive` grades there are no calls, and only agreement and AUC can be computed.
    By a model's name, `folds` has the fit behind each unit's score, and `tried` how many models it was
    chosen among: by default, those in the table. `own_scale` names those whose scores are no probabilities.
    """

    units: Sequence[Unit]
    raters: Mapping[str, Kind]
    rows: Sequence[Rating]
    scale: Sequence[str]
    positive: Collection[str] = ()
    checklist: Sequence[str] = ()
    ordered: bool = True
    folds: Mapping[str, Folds] = field(default_factory=dict)
    tried: Mapping[str, int] = field(default_factory=dict)
    own_scale: Collection[str] = ()

    def __post_init__(self) -> None:
        if len(set(self.scale)) < len(self.scale) or not all(grade.strip() for grade in self.scale):
            raise ValueError("Each grade of the scale needs a name of its own.")
        if self.positive and not set(self.positive) < set(self.scale):
            raise ValueError("Some grades of the scale, but not all, may count as positive.")
        self._check_rows()

    def panel(
        self,
        sitting: Sitting | None = None,
        standard: Standard = Standard.REFERENCE,
        *,
        declined_is_wrong: bool = False,
    ) -> Panel:
        """One read for each rater and unit. A model that took no part in the sitting gives its earliest."""
        sitting, columns = sitting or Sitting(condition=self.baseline), self._columns
        inside = self._under(sitting.condition, sitting.repeat)
        if sitting.round is not None:
            inside &= columns.round == sitting.round
        return self._panel(inside, columns.round, standard, declined_is_wrong)

    def with_and_without(
        self, condition: str, standard: Standard = Standard.REFERENCE, *, declined_is_wrong: bool = False
    ) -> tuple[Panel, Panel]:
        """Each rater's first read of each unit under the condition, and their latest baseline read by then.

        They pair read by read, so that one rater's extra round moves nobody else's.
        """
        columns, under = self._columns, self._under(condition)
        first = np.full((len(self.raters), len(self.units)), np.iinfo(np.int32).max)
        np.minimum.at(first, (columns.rater[under], columns.unit[under]), columns.round[under])
        by_then = columns.round <= first[columns.rater, columns.unit]
        nearest = np.where(by_then, -columns.round, columns.round)
        return (
            self._panel(under, columns.round, standard, declined_is_wrong),
            self._panel(self._under(self.baseline), nearest, standard, declined_is_wrong),
        )

    def _under(self, condition: str, repeat: int = 0) -> Flags:
        columns = self._columns
        wanted = self.conditions.index(condition) if condition in self.conditions else -1
        return columns.read & (columns.condition == wanted) & (columns.repeat == repeat)

    def _panel(self, inside: Flags, order: Indices, standard: Standard, declined_is_wrong: bool) -> Panel:
        """Of several rows for one rater and unit, it takes the first in `order`."""
        columns = self._columns
        human = np.array([kind == Kind.HUMAN for kind in self.raters.values()], dtype=bool)
        taken = np.flatnonzero(columns.read & (inside | ~human[columns.rater]))
        taken = taken[np.lexsort((order[taken], ~inside[taken]))]
        cells, first = np.unique(
            columns.rater[taken] * len(self.units) + columns.unit[taken], return_index=True
        )

        def spread(column: np.ndarray, blank: float) -> np.ndarray:
            matrix = np.full((len(self.raters), len(self.units)), blank, dtype=column.dtype)
            matrix.flat[cells] = column[taken[first]]
            return matrix

        given = [unit.consensus if standard is Standard.CONSENSUS else unit.reference for unit in self.units]
        models = {row: name for row, name in enumerate(self.raters) if not human[row]}
        return Panel(
            names=tuple(self.raters),
            human=human,
            grades=spread(columns.grade, MISSING),
            calls=spread(columns.call, MISSING),
            scores=spread(columns.score, np.nan),
            seconds=spread(columns.seconds, np.nan),
            features=spread(columns.features, MISSING),
            patients=np.unique([unit.patient for unit in self.units], return_inverse=True)[1],
            given=self._sides(given),
            given_grades=self._grades(given),
            consensus=self._sides([unit.consensus for unit in self.units]),
            rulings=self._sides([unit.ruling for unit in self.units]),
            ruled_grades=self._grades([unit.ruling for unit in self.units]),
            own_scale=frozenset(row for row, name in models.items() if name in self.own_scale),
            folds={row: self.folds[name] for row, name in models.items() if name in self.folds},
            tried={row: self.tried.get(name, len(models)) for row, name in models.items()},
            positive=np.array([grade in self.positive for grade in self.scale], dtype=bool),
            ordered=self.ordered or len(self.scale) <= 2,
            standard=standard,
            declined_is_wrong=declined_is_wrong,
        )

    @cached_property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(row.condition for row in self.rows))

    @cached_property
    def sittings(self) -> list[Sitting]:
        """Those in which a human read something, in order of round."""
        columns, human = self._columns, np.array([kind == Kind.HUMAN for kind in self.raters.values()], bool)
        taken = columns.read & human[columns.rater]
        keys = (column[taken].tolist() for column in (columns.round, columns.condition, columns.repeat))
        found = {(number, self.conditions[at], repeat) for number, at, repeat in set(zip(*keys, strict=True))}
        order = sorted(
            found, key=lambda one: (one[0], one[1] != UNAIDED, self.conditions.index(one[1]), one[2])
        )
        return [Sitting(*one) for one in order]

    @property
    def baseline(self) -> str:
        """The condition that is analysed unless another is asked for: unaided, or else the first."""
        read = [sitting.condition for sitting in self.sittings]
        return UNAIDED if UNAIDED in read or not read else read[0]

    @property
    def other_conditions(self) -> dict[str, Sitting]:
        """Each that can be set against the baseline, with its first sitting."""
        firsts: dict[str, Sitting] = {}
        for one in (one for one in self.sittings if not one.repeat):
            firsts.setdefault(one.condition, one)
        return firsts if firsts.pop(self.baseline, None) else {}

    def _sides(self, answers: Sequence[str | Call | None]) -> Indices:
        sides: dict[object, int] = {grade: int(grade in self.positive) for grade in self.scale}
        if not self.positive:
            sides = {}
        sides |= {Call.NEGATIVE: 0, Call.POSITIVE: 1}
        return np.fromiter(map(sides.get, answers, itertools.repeat(MISSING)), np.intp, len(answers))

    def _grades(self, answers: Sequence[str | Call | None]) -> Indices:
        """On a scale of two grades, a side has only one."""
        grades: dict[object, int] = {grade: place for place, grade in enumerate(self.scale)}
        if len(self.scale) == 2 and self.positive:
            grades |= {Call(grade in self.positive): grades[grade] for grade in self.scale}
        return np.fromiter(map(grades.get, answers, itertools.repeat(MISSING)), np.intp, len(answers))

    @cached_property
    def _columns(self) -> _Columns:
        unit, rater, rating, score, number, condition, repeat, seconds, features, _ = (
            zip(*self.rows, strict=True) if self.rows else [()] * len(Rating._fields)
        )
        blank, scores = _places(rating, [None, NOT_READ]), np.array(score, dtype=float)
        return _Columns(
            rater=_places(rater, self.raters),
            unit=_places(unit, [one.key for one in self.units]),
            round=np.array(number, dtype=np.intp),
            condition=_places(condition, self.conditions),
            repeat=np.array(repeat, dtype=np.intp),
            grade=np.where(blank == 0, DECLINED, _places(rating, self.scale)),
            call=np.where(blank == 0, DECLINED, self._sides(rating)),
            score=scores,
            seconds=np.array(seconds, dtype=float),
            features=np.array([MISSING if one is None else one for one in features], dtype=np.intp),
            read=(blank != 1) | np.isfinite(scores),
        )

    def _check_rows(self) -> None:
        allowed, columns = {*self.scale, *Call, NOT_READ, None}, self._columns
        given = {row.rating for row in self.rows} | {unit.reference for unit in self.units}
        if unknown := given - allowed:
            raise ValueError(f"{unknown.pop()!r} is not on the scale ({', '.join(self.scale)}).")
        if (columns.rater < 0).any() or (columns.unit < 0).any():
            raise ValueError("A rating names a rater or a unit that the table does not list.")
        if np.isinf(columns.score).any():
            raise ValueError("A score is not a finite number.")
        keys = np.array([columns.unit, columns.rater, columns.round, columns.condition, columns.repeat])
        order = np.lexsort(keys)
        if len(twice := np.flatnonzero(~np.diff(keys[:, order]).any(axis=0))):
            row = self.rows[order[twice[0]]]
            raise ValueError(f"{row.rater} has two reads of {row.unit} in round {row.round}.")


def _places(values: Sequence[object], names: Collection[object]) -> Indices:
    place = {name: index for index, name in enumerate(names)}
    return np.fromiter(map(place.get, values, itertools.repeat(MISSING)), np.intp, len(values))
