"""The one record of a study's history. Each part is worked out when it is first asked for."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

from raters.analysis.history.cases import CaseHistory, case_history
from raters.analysis.history.comparison import ComparisonHistory, comparison_history
from raters.analysis.history.missing import ReadCounts, read_counts
from raters.analysis.history.provenance import Provenance, provenance
from raters.analysis.history.reading import (
    Alike,
    RatersPerCase,
    Reading,
    raters_per_case,
    reading_of,
    reads_made,
)
from raters.analysis.history.thresholds import ThresholdHistory, threshold_histories
from raters.analysis.history.washout import Washout, washout_of
from raters.analysis.study import Analysis
from raters.models import Aid
from raters.services.reading.shown_calls import AidingModel


class History:
    """Of the cases that pass the filters, and of the reads that the viewer may see. Counts are of reads."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis

    @cached_property
    def cases(self) -> CaseHistory:
        return case_history(self.analysis)

    @cached_property
    def reading(self) -> Reading:
        return reading_of(self.analysis, self._made)

    @cached_property
    def raters_per_case(self) -> RatersPerCase:
        return raters_per_case(self.analysis)

    @cached_property
    def counts(self) -> ReadCounts:
        return read_counts(self.analysis, self._made)

    @cached_property
    def washout(self) -> Washout:
        return washout_of(self.analysis)

    @cached_property
    def comparison(self) -> ComparisonHistory:
        return comparison_history(self.analysis.study)

    @property
    def provenance(self) -> dict[int, Provenance]:
        return provenance(self.analysis)

    @cached_property
    def thresholds(self) -> dict[int, ThresholdHistory]:
        return threshold_histories(self.analysis, self.comparison)

    @cached_property
    def calls_taken_back(self) -> int:
        """The cases whose aid was fixed at the opening, and whose patient the model had seen after all."""
        study = self.analysis.study
        if study.aid == Aid.NONE or not study.model:
            return 0
        return sum(map(AidingModel(study).took_back, self.analysis.entries))

    @cached_property
    def _made(self) -> list[Alike]:
        return reads_made(self.analysis)

    def as_json(self) -> dict[str, Any]:
        parts = ("cases", "reading", "raters_per_case", "counts", "washout", "comparison")
        models = [
            asdict(one) | {"threshold": asdict(self.thresholds[row])} for row, one in self.provenance.items()
        ]
        return {name: asdict(getattr(self, name)) for name in parts} | {"models": models}
