"""What a search has found so far, as the paper's tables. The page, the command and the API all show this."""

from dataclasses import asdict, dataclass
from typing import Any

from django.utils.translation import gettext as _

from classifier.engine.cost import Cost
from classifier.metrics import Performance
from classifier.models import Experiment, Search, Unit
from classifier.plans.search.design import OPTIMISTIC
from classifier.plans.search.scores import MISS_COSTS, Summary
from classifier.plans.search.stages import SearchState, Series, Stage
from classifier.services.search.titles import title_of


@dataclass(frozen=True)
class Row:
    """One candidate over its realisations, on the patients who choose."""

    model: str
    size: int
    summary: Summary
    cautious: Summary  # with a miss costing two false alarms
    chosen: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    unit: str
    rows: list[Row]
    in_paper: int | None = None  # the number of the paper's table that it repeats


@dataclass(frozen=True)
class CurvePoint:
    model: str
    patients: int
    summary: Summary


@dataclass(frozen=True)
class LockedResult:
    """A finalist, or the baseline beside it, on the locked patients."""

    model: str
    performance: Performance
    experiment: Experiment | None = None
    cost: Cost | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "experiment": self.experiment and self.experiment.pk,
            "cost": asdict(self.cost) if self.cost else None,
            **self.performance.as_json(),
        }


class Report:
    """A stage that has not finished gives no table, since its choice could still change."""

    def __init__(self, search: Search) -> None:
        self.search, self.unit = search, search.dataset.unit
        found = search.found()
        self.plain, self.cautious = (found[cost] for cost in MISS_COSTS)
        self.state = SearchState(search.design, self.plain, search.training_patients)
        self.finished = {stage for stage in Stage if self.state.has_finished(stage)}
        # They were created in the order of their rank on the folds, before any was tested.
        self.finalists = list(search.finalists.order_by("pk")) if search.is_finished else []

    @property
    def caveat(self) -> str:
        return _(OPTIMISTIC) if self.search.design.select_on_test else ""

    @property
    def winner(self) -> Experiment | None:
        return self.finalists[0] if self.finalists else None

    @property
    def sizes(self) -> Table | None:
        if Stage.FIRST not in self.finished:
            return None
        size = self.state.size
        rows = [self._row(one, one.candidate.size == size) for one in self.state.series(Stage.FIRST)]
        return Table(_("Phase 1: the size of a sample"), Unit.SAMPLE, rows)

    @property
    def two_layers(self) -> Table | None:
        if Stage.SECOND not in self.finished:
            return None
        state = self.state
        rows = [self._row(state.on_folds(one), one in state.shortlist) for one in state.two_layers]
        return Table(_("Phase 2: width and loss"), self.unit, rows, 1)

    @property
    def depths(self) -> list[Table]:
        if Stage.DEEPER not in self.finished:
            return []
        state, finalists = self.state, self.state.finalists
        return [
            Table(
                _("Deepening %(model)s") % {"model": title_of(shallow)},
                self.unit,
                [self._row(state.on_folds(one), one in finalists) for one in state.depths_of(shallow)],
                number if number <= 4 else None,
            )
            for number, shallow in enumerate(state.shortlist, start=2)
        ]

    @property
    def on_folds(self) -> Table | None:
        if Stage.DEEPER not in self.finished:
            return None
        state = self.state
        shown = [*state.finalists, state.colour]
        rows = [self._row(state.on_folds(one), one == state.winner) for one in shown]
        return Table(_("The finalists on the folds"), self.unit, rows, 6)

    @property
    def tables(self) -> list[Table]:
        return [table for table in (self.sizes, self.two_layers, *self.depths, self.on_folds) if table]

    @property
    def curve(self) -> list[CurvePoint]:
        """The last point of each line is the run on whole folds."""
        if Stage.CURVE not in self.finished:
            return []
        fewer = self.state.series(Stage.CURVE)
        whole = dict.fromkeys(self.state.on_folds(one.candidate) for one in fewer)
        most = self.search.training_patients
        return [
            CurvePoint(title_of(one.candidate), one.patients or most, Summary.of(self.plain[one]))
            for one in (*fewer, *whole)
        ]

    @property
    def tested(self) -> list[LockedResult]:
        """The paper's Tables 5, 7 and 9: the winner first, and colour alone last."""
        if not (self.winner and self.winner.headline.colour):
            return []
        rows = [
            LockedResult(
                title_of(candidate), one.headline.model, one, Cost(**(one.environment or {})["cost"])
            )
            for candidate, one in zip(self.state.finalists, self.finalists, strict=True)
        ]
        return [*rows, LockedResult(title_of(self.state.colour), self.winner.headline.colour)]

    def as_json(self) -> dict[str, Any]:
        return {
            "caveat": self.caveat,
            "unit": self.unit,
            "winner": self.winner and self.winner.pk,
            "tested": [row.as_json() for row in self.tested],
            "tables": [asdict(table) for table in self.tables],
            "curve": [asdict(point) for point in self.curve],
        }

    def _row(self, series: Series, chosen: bool) -> Row:
        plain, cautious = Summary.of(self.plain[series]), Summary.of(self.cautious[series])
        return Row(title_of(series.candidate), series.candidate.size, plain, cautious, chosen)
