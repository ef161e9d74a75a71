"""How long it was between a rater's reads of one case in successive rounds."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from django.utils.timezone import localdate

from raters.analysis.history.reading import analysed_reads
from raters.analysis.study import Analysis
from raters.models import ReadImport


@dataclass(frozen=True)
class Washout:
    """Counts of pairs. For those that `held` or were `shorter`, the times are on record.

    For the `declared`, by their days, there is the word of whoever imported the later read.
    """

    days: int
    pairs: int
    held: int
    shorter: int
    declared: list[tuple[int, int]]
    not_recorded: int


class _Stamp(NamedTuple):
    """An imported read is stamped with the time of its import, so it was made then or earlier."""

    at: datetime
    sheet: ReadImport | None


def washout_of(analysis: Analysis) -> Washout:
    days = analysis.study.washout_days
    outcomes = Counter(_outcome(earlier, later, days) for earlier, later in _pairs(analysis))
    declared = sorted((one, count) for one, count in outcomes.items() if isinstance(one, int))
    return Washout(
        days, outcomes.total(), outcomes["held"], outcomes["shorter"], declared, outcomes["unknown"]
    )


def _pairs(analysis: Analysis) -> list[tuple[list[_Stamp], list[_Stamp]]]:
    study = analysis.study
    if not study.rounds.filter(number__gt=1).exists():
        return []
    sheets = {one.pk: one for one in study.imports.all()}
    keys = [f"assignment__{name}" for name in ("rater", "study_case", "round__number")]
    stamps: dict[tuple[int, int], dict[int, list[_Stamp]]] = defaultdict(lambda: defaultdict(list))
    for rater, entry, number, at, sheet in analysed_reads(analysis).values_list(
        *keys, "submitted_at", "read_import"
    ):
        stamps[rater, entry][number].append(_Stamp(at, sheets.get(sheet)))
    return [pair for rounds in stamps.values() for pair in pairwise(rounds[one] for one in sorted(rounds))]


def _outcome(earlier: list[_Stamp], later: list[_Stamp], days: int) -> str | int:
    """A number is the washout that was declared."""
    first = min(later, key=lambda one: (one.sheet is None, one.at))
    here = [first.at - one.at for one in earlier if not one.sheet]
    if first.sheet:
        declared = first.sheet.washout_days
        # What was declared cannot be true of a read that was made here too shortly before the import.
        if declared is None or any(gap < timedelta(days=declared) for gap in here):
            return "unknown"
        return declared
    if any(gap < timedelta(days=days) for gap in here):
        return "shorter"
    return "held" if all(_precedes(one, first.at, days) for one in earlier) else "unknown"


def _precedes(read: _Stamp, moment: datetime, days: int) -> bool:
    last_day = read.sheet and read.sheet.read_until
    return moment - read.at >= timedelta(days=days) or bool(
        last_day and (localdate(moment) - last_day).days > days
    )
