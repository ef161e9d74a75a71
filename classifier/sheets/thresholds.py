"""The score from which a sheet's model calls positive."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from annotations.sheets.table import Row
from classifier.plans.outputs import Output
from classifier.plans.votes import EQUAL_COST_THRESHOLD, is_positive
from classifier.sheets.layout import UNUSED, Layout
from classifier.sheets.predictions import Predictions, answers_in, numbers_in
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _


class Threshold(NamedTuple):
    value: float
    source: Literal["default", "given", "sheet", "none"]


class NeedsThreshold(Refusal):
    """The user can answer by giving a threshold."""


def find_threshold(layout: Layout, rows: Sequence[Row], found: Predictions, given: float | None) -> Threshold:
    if found.output is Output.CALL:
        if given is not None:
            found.notes.append(_("The threshold is not used, since the sheet holds no scores."))
        return Threshold(EQUAL_COST_THRESHOLD, "none")
    threshold = Threshold(given, "given") if given is not None else _of_sheet(layout, rows, found)
    if not math.isfinite(threshold.value):
        raise NeedsThreshold(_("The threshold must be a number."))
    if found.output is Output.PROBABILITY and not 0 < threshold.value < 1:
        raise NeedsThreshold(
            _("The scores are probabilities. Give a threshold between 0 and 1, such as 0.5.")
        )
    return threshold


def _of_sheet(layout: Layout, rows: Sequence[Row], found: Predictions) -> Threshold:
    column = layout.column("threshold")
    stated = set(numbers_in(column, rows).values()) if column else set()
    if len(stated) > 1:
        raise NeedsThreshold(
            _("“%(column)s” holds several thresholds. Give the one to use.") % {"column": column}
        )
    if stated:
        return Threshold(stated.pop(), "sheet")
    if found.output is Output.SCORE:
        scores = {row: one.score for row, one in found.rows.items()}
        least, most = (pick(scores, key=scores.__getitem__) for pick in (min, max))
        raise NeedsThreshold(
            _(
                "The scores run from %(least)g (row %(low)d) to %(most)g (row %(high)d), and are no "
                "probabilities. Give the threshold from which the model calls positive."
            )
            % {"least": scores[least], "low": least, "most": scores[most], "high": most}
        )
    return Threshold(EQUAL_COST_THRESHOLD, "default")


def check_against_calls(
    layout: Layout, rows: Sequence[Row], found: Predictions, threshold: Threshold, meanings: Mapping[str, str]
) -> None:
    """A sheet that has the model's calls beside its scores shows whether both were understood."""
    column = layout.column("grade")
    if not column or column in found.columns:
        return
    answers = answers_in(column, rows, layout.names, meanings)
    sides: dict[bool, list[float]] = {True: [], False: []}
    for row in rows:
        if row.number in found.rows and (answer := answers.get(row.cells.get(column, ""))) is not None:
            sides[layout.names.is_positive(answer)].append(found.rows[row.number].score)
    differing = sum(is_positive(one, threshold.value) != side for side in sides for one in sides[side])
    values = {"column": column, "count": differing, "threshold": threshold.value}
    highest, lowest = max(sides[False], default=-math.inf), min(sides[True], default=math.inf)
    if differing and len(found.columns) == 1:
        if highest > lowest:
            text = _(
                "The calls in “%(column)s” do not follow from the scores. A score may be the model's "
                "confidence in its call, and not the probability of a positive. Use only one of the two."
            )
            raise layout.question(text, column, [(UNUSED, found.columns[0]), (UNUSED, column)])
        if threshold.source == "default":
            text = _(
                "The calls in “%(column)s” were not made at %(threshold)g, but at a threshold between "
                "%(least)g and %(most)g. Give the model's threshold."
            )
            raise NeedsThreshold(text % (values | {"least": max(highest, 0), "most": min(lowest, 1)}))
    note = (
        _("Calls are made at the threshold of %(threshold)g. Rows where “%(column)s” differs: %(count)d.")
        if differing
        else _("“%(column)s” was only compared with the scores, and is not imported.")
    )
    found.notes.append(note % values)
