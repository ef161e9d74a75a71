"""The cases behind a number, most disagreement first, each with everyone's answer."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from django.utils.translation import gettext as _

from classifier.metrics.arrays import Flags, Indices
from raters.analysis.accuracy import GroupCall
from raters.analysis.outcome.cases import CourseFilter, places_with
from raters.analysis.outcome.followed import followed
from raters.analysis.study import Analysis
from raters.stats.agreement import feature_ticks
from raters.stats.codes import DECLINED
from raters.stats.consensus import count_votes
from raters.stats.disagreement import by_disagreement

Caller = int | GroupCall  # a row of the panel, or the raters together


class Outcome(StrEnum):
    TRUE_POSITIVE = "tp"
    MISSED = "fn"
    TRUE_NEGATIVE = "tn"
    FALSE_ALARM = "fp"
    POSITIVE = "positives"
    NEGATIVE = "negatives"
    CALLED_POSITIVE = "called_positive"
    CALLED_NEGATIVE = "called_negative"
    SCORED = "scored"
    LEFT_OUT = "left_out"


TRUTHS_AND_CALLS = {
    Outcome.TRUE_POSITIVE: {(1, 1)},
    Outcome.MISSED: {(1, 0)},
    Outcome.TRUE_NEGATIVE: {(0, 0)},
    Outcome.FALSE_ALARM: {(0, 1)},
    Outcome.POSITIVE: {(1, 1), (1, 0)},
    Outcome.NEGATIVE: {(0, 1), (0, 0)},
    Outcome.CALLED_POSITIVE: {(1, 1), (0, 1)},
    Outcome.CALLED_NEGATIVE: {(1, 0), (0, 0)},
    Outcome.SCORED: {(1, 1), (1, 0), (0, 1), (0, 0)},
    Outcome.LEFT_OUT: {(-1, -1), (-1, 0), (-1, 1), (0, -1), (1, -1)},
}


@dataclass(frozen=True)
class CaseFilter:
    """`outcome` is of `who`, and `versus` called otherwise than `who`. Neither counts without `who`."""

    who: Caller | None = None
    outcome: Outcome | None = None
    versus: Caller | None = None
    feature: int | None = None  # a place in the checklist, which some rater ticked
    course: CourseFilter | None = None


@dataclass(frozen=True)
class Answer:
    """`positive` is None where there is no answer; `differs` is from the standard."""

    text: str
    positive: bool | None = None
    differs: bool = False


def matching_places(analysis: Analysis, wanted: CaseFilter) -> list[int]:
    """In `analysis.entries`."""
    panel = analysis.panel
    kept: Flags = np.ones(len(panel.patients), dtype=bool)
    if wanted.who is not None:
        truth, calls = _truth_and_calls(analysis, wanted.who)
        if wanted.outcome:
            kept &= np.any(
                [(truth == one) & (calls == call) for one, call in TRUTHS_AND_CALLS[wanted.outcome]],
                axis=(0, 1),
            )
        if wanted.versus is not None:
            others = _truth_and_calls(analysis, wanted.versus)[1]
            kept &= ((calls >= 0) & (others >= 0) & (calls != others)).any(axis=0)
    if wanted.feature is not None:
        kept &= (feature_ticks(panel, wanted.feature) == 1).any(axis=0)
    if wanted.course and (found := followed(analysis)):
        kept &= np.isin(np.arange(len(kept)), places_with(found, wanted.course))
    return [int(place) for place in by_disagreement(panel) if kept[place]]


def answer_of(analysis: Analysis, row: int, place: int) -> Answer:
    panel = analysis.panel
    grade, call, truth = panel.grades[row, place], panel.calls[row, place], panel.truth(row)[place]
    if call == DECLINED:
        return Answer(_("cannot assess") if panel.human[row] else _("call withheld"))
    if call < 0:
        return Answer(_("not read") if panel.human[row] else _("no prediction"))
    text = analysis.ratings.table.scale[grade] if grade >= 0 else _side_name(analysis, call)
    return Answer(text, bool(call), bool(truth >= 0 and call != truth))


def standard_of(analysis: Analysis, place: int) -> Answer:
    truth, unit = analysis.panel.truth()[place], analysis.ratings.table.units[place]
    if truth < 0:
        return Answer(_("none recorded"))
    given = {"reference": analysis.ratings.entries[place].reference, "consensus": unit.consensus}
    return Answer(given.get(analysis.panel.standard) or _side_name(analysis, truth), bool(truth))


def _side_name(analysis: Analysis, call: int) -> str:
    """For a model that gave no grade. Only on a scale of two is a side the same as a grade."""
    table = analysis.ratings.table
    grades = [grade for grade in table.scale if (grade in table.positive) == bool(call)]
    return grades[0] if len(table.scale) == 2 else _("positive") if call else _("negative")


def _truth_and_calls(analysis: Analysis, who: Caller) -> tuple[Indices, Indices]:
    """The calls are rows, with -1 for none. The majority has two, which differ where it is tied."""
    panel = analysis.panel
    if who is GroupCall.MAJORITY:
        against, towards = count_votes(panel.calls[panel.humans], 2).T
        return panel.given, np.where(against + towards > 0, [towards > against, towards >= against], -1)
    if who is GroupCall.ADJUDICATED:
        return panel.given, np.maximum([panel.consensus], -1)
    return panel.truth(who), np.maximum([panel.answers(who, panel.truth(who))], -1)
