"""The cases behind a number, most disagreement first, each with everyone's answer.

The address narrows them: `who` is a row of the panel or a consensus, `show` an outcome of theirs, `versus`
a row that answered otherwise, and `feature` a place in the checklist.
"""

from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext_lazy as _

from classifier.metrics.arrays import Flags, Indices
from frontend.reporting.results.analysis import Analysis
from raters.stats.agreement import feature_ticks
from raters.stats.codes import DECLINED
from raters.stats.consensus import majority
from raters.stats.disagreement import by_disagreement

# Each outcome's name, and the (truth, call) pairs that it takes.
OUTCOMES = {
    "tp": (_("true positives"), {(1, 1)}),
    "fn": (_("missed positives"), {(1, 0)}),
    "tn": (_("true negatives"), {(0, 0)}),
    "fp": (_("false alarms"), {(0, 1)}),
    "positives": (_("positive cases"), {(1, 1), (1, 0)}),
    "negatives": (_("negative cases"), {(0, 1), (0, 0)}),
    "called_positive": (_("cases called positive"), {(1, 1), (0, 1)}),
    "called_negative": (_("cases called negative"), {(1, 0), (0, 0)}),
    "scored": (_("scored cases"), {(1, 1), (1, 0), (0, 1), (0, 0)}),
    "left_out": (_("cases left out"), {(-1, -1), (-1, 0), (-1, 1), (0, -1), (1, -1)}),
}


@dataclass(frozen=True)
class Answer:
    """`positive` is None where there is no answer; `differs` is from the standard."""

    text: str
    positive: bool | None = None
    differs: bool = False


def narrowed(analysis: Analysis) -> tuple[list[int], list[str]]:
    """The places of the units, and the narrowing in words."""
    panel, query, words = analysis.panel, analysis.query, []
    kept: Flags = np.ones(len(panel.patients), dtype=bool)
    who, versus = _calls(analysis, query.get("who", "")), _calls(analysis, query.get("versus", ""))
    if who:
        name, truth, calls = who
        words.append(name)
        if outcome := OUTCOMES.get(query.get("show", "")):
            kept &= [
                pair in outcome[1]
                for pair in zip(truth.tolist(), np.maximum(calls, -1).tolist(), strict=True)
            ]
            words.append(str(outcome[0]))
        if versus:
            kept &= (calls >= 0) & (versus[2] >= 0) & (calls != versus[2])
            words.append(_("where %(name)s called otherwise") % {"name": versus[0]})
    for place, feature in enumerate(analysis.study.checklist):
        if query.get("feature") == str(place):
            kept &= (feature_ticks(panel, place) == 1).any(axis=0)
            words.append(feature)
    return [int(place) for place in by_disagreement(panel) if kept[place]], words


def answer(analysis: Analysis, row: int, place: int) -> Answer:
    panel = analysis.panel
    grade, call, truth = panel.grades[row, place], panel.calls[row, place], panel.truth(row)[place]
    if call < 0:
        return Answer(
            str(
                _("cannot assess")
                if call == DECLINED
                else _("not read")
                if panel.human[row]
                else _("no prediction")
            )
        )
    text = analysis.ratings.table.scale[grade] if grade >= 0 else side_name(analysis, call)
    return Answer(text, bool(call), bool(truth >= 0 and call != truth))


def standard(analysis: Analysis, place: int) -> Answer:
    truth, unit = analysis.panel.truth()[place], analysis.ratings.table.units[place]
    if truth < 0:
        return Answer(str(_("none recorded")))
    given = {"reference": analysis.ratings.entries[place].reference, "consensus": unit.consensus}
    return Answer(given.get(analysis.panel.standard) or side_name(analysis, truth), bool(truth))


def side_name(analysis: Analysis, call: int) -> str:
    """A model calls a side, not a grade. The two are the same only where a side has one grade."""
    table = analysis.ratings.table
    grades = [grade for grade in table.scale if (grade in table.positive) == bool(call)]
    return grades[0] if len(table.scale) == 2 else str(_("positive") if call else _("negative"))


def _calls(analysis: Analysis, who: str) -> tuple[str, Indices, Indices] | None:
    panel = analysis.panel
    if who == "majority":
        return str(_("Raters' majority")), panel.given, majority(panel.calls[panel.humans], 2)
    if who == "adjudicated":
        return str(_("The study's consensus")), panel.given, panel.consensus
    for row in analysis.rows:
        if who == str(row):
            return panel.names[row], panel.truth(row), panel.answers(row, panel.truth(row))
    return None
