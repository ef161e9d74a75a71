"""From a laid-out sheet to one prediction for each case, image or region that it names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from annotations.sheets.table import Row
from annotations.sheets.values import is_missing
from classifier.sheets.layout import UNUSED, Layout, lay_out
from classifier.sheets.predictions import Predicted, Predictions, read_predictions
from classifier.sheets.records import NAMING, Record, Records, which_of
from classifier.sheets.thresholds import Threshold, check_against_calls, find_threshold
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _


@dataclass(frozen=True)
class Choices:
    """What the user says of a sheet. `site` is that of the rows which name none."""

    columns: Sequence[tuple[str, str]] = ()
    meanings: Mapping[str, str] = field(default_factory=dict)
    threshold: float | None = None
    site: str = ""


class Line(NamedTuple):
    row: int
    name: str
    record: Record
    predicted: Predicted


@dataclass
class Reading:
    """Every row is in `lines`, or in `left_out` under its reason, or else a sentence among the `doubts`."""

    lines: list[Line]
    left_out: dict[str, list[tuple[int, str]]]
    predictions: Predictions
    threshold: Threshold
    notes: list[str]
    doubts: list[str]


def read(layout: Layout, records: Records, choices: Choices) -> Reading:
    if choices.site:
        records.require_site(choices.site)
    lay_out(layout, choices.columns, records)
    left_out: dict[str, list[tuple[int, str]]] = defaultdict(list)
    doubts: dict[int, str] = {}
    named: list[tuple[Row, str, Record | None]] = []
    by, columns = layout.named_by, {role: layout.column(role) for role in (*NAMING, "site")}
    for row in layout.sheet.rows:
        names = {role: row.cells[column] for role, column in columns.items() if column in row.cells}
        names = ({"site": choices.site} if choices.site else {}) | names
        name, fitting = names.get(by, ""), records.find(names, by) if by in names else []
        if not fitting and name and records.find({by: name}, by):
            left_out["mismatch"].append((row.number, " · ".join(names.values())))
            continue
        if not fitting:
            left_out["unnamed" if is_missing(name) else "unknown"].append((row.number, name))
            continue
        if len(fitting) > 1:
            doubts[row.number] = which_of(fitting, by, row.number, name)
        named.append((row, name, None if row.number in doubts else fitting[0]))

    rows = [row for row, _name, _record in named]
    found = read_predictions(layout, rows, choices.meanings)
    if not found.rows:
        raise Refusal(_("No row both names a record of this project and holds a prediction."))
    threshold = find_threshold(layout, rows, found, choices.threshold)
    check_against_calls(layout, rows, found, threshold, choices.meanings)

    lines: dict[UUID | int, Line] = {}
    for row, name, record in named:
        if (predicted := found.rows.get(row.number)) is None:
            doubts.pop(row.number, None)
            left_out["blank"].append((row.number, name))
        elif record is None:
            continue
        elif (earlier := lines.get(record.key)) is None:
            lines[record.key] = Line(row.number, name, record, predicted)
        elif earlier.predicted == predicted:
            left_out["repeated"].append((row.number, name))
        else:
            doubts[row.number] = _(
                "Rows %(first)d and %(second)d give different predictions for “%(name)s”. Keep one. If "
                "they are of different images or regions, add a column “file” or “region”."
            ) % {"first": earlier.row, "second": row.number, "name": name}
    notes, in_order = [*found.notes, *_notes(layout)], [doubts[row] for row in sorted(doubts)]
    return Reading(list(lines.values()), left_out, found, threshold, notes, in_order)


def _notes(layout: Layout) -> list[str]:
    unused = [column for column in layout.sheet.columns if layout.roles[column] == UNUSED]
    lists = (
        (_("Columns not used: %(names)s."), unused),
        (_("Worksheets not read: %(names)s."), layout.sheet.other_worksheets),
    )
    return [note % {"names": ", ".join(names)} for note, names in lists if names]
