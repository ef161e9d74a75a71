"""Find each read in a sheet: one to a row (long form), or a column for each rater (wide form)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from annotations.sheets.columns import SPELLINGS as RECORD_SPELLINGS
from annotations.sheets.columns import field_named
from annotations.sheets.reader import read_sheet
from annotations.sheets.table import Row, Sheet
from annotations.sheets.text import folded, words
from annotations.sheets.values import is_missing
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MOST_ROWS = 500_000

# Headers without their spaces and punctuation, likeliest first.
SPELLINGS = {
    "unit": "unit",
    "case": f"{RECORD_SPELLINGS['case']} id slide slideid item sample image file",
    "rater": "rater raterid ratername reader readerid observer pathologist evaluator examiner grader",
    "rating": "rating grade answer call",
    "truth": "truth reference referencestandard referencediagnosis groundtruth goldstandard",
    "score": "score probability",
    "patient": RECORD_SPELLINGS["patient"],
    "site": RECORD_SPELLINGS["site"],
    "round": "round session",
    "condition": "condition modality",
    "repeat": "repeat",
    "kind": "kind",
    "fold": "fold",
    "trained_on": "trainedon",
    "models_tried": "modelstried",
    "confidence": "confidence",
    "comment": "comment comments note notes remarks",
}


class Line(NamedTuple):
    """One read as it was typed. `cells` holds its row's other fields, under our names."""

    row: int
    rater: str
    rating: str
    cells: Mapping[str, str]


@dataclass(frozen=True)
class Reads:
    lines: list[Line]
    notes: list[str]


def read_lines(path: Path) -> Reads:
    sheet = read_sheet(path, MOST_ROWS)
    columns = _columns(sheet)
    rest = [column for column in sheet.columns if column not in columns.values()]
    if "rater" in columns:
        lines = [
            Line(row.number, cells.get("rater", ""), cells.get("rating", ""), cells)
            for row, cells in _rows(sheet, columns)
        ]
        if nameless := next((line for line in lines if line.rating and not line.rater), None):
            raise Refusal(_("Row %(row)d has a rating but no rater.") % {"row": nameless.row})
    else:
        raters = _rater_columns(sheet, rest)
        rest = [column for column in rest if column not in raters]
        lines = [
            Line(row.number, rater, row.cells.get(rater, ""), cells)
            for row, cells in _rows(sheet, columns)
            for rater in raters
        ]
    notes = [_("Columns not used: %(columns)s.") % {"columns": ", ".join(rest)}] if rest else []
    if "rating" in columns and columns["rating"] == columns.get("score"):
        notes.append(_("There is no rating column, so the scores were taken as the ratings."))
    if sheet.other_worksheets:
        notes.append(
            _("Worksheets not read: %(worksheets)s.") % {"worksheets": ", ".join(sheet.other_worksheets)}
        )
    return Reads([line for line in lines if line.rater], notes)


def _columns(sheet: Sheet) -> dict[str, str]:
    spelled = {words(column).replace(" ", ""): column for column in sheet.columns}
    columns = {
        field: found[0]
        for field, spellings in SPELLINGS.items()
        if (found := [spelled[one] for one in spellings.split() if one in spelled])
    }
    if "diagnosis" in spelled:
        columns.setdefault(
            "rating" if "rater" in columns and "rating" not in columns else "truth", spelled["diagnosis"]
        )
    if "rater" in columns and "score" in columns:
        columns.setdefault("rating", columns["score"])
    if stand_in := columns.get("unit") or columns.get("patient"):
        columns.setdefault("case", stand_in)
    listed = {"columns": ", ".join(sheet.columns)}
    if "case" not in columns:
        raise Refusal(_("The sheet needs a column named “case”. Its columns: %(columns)s.") % listed)
    if ("rater" in columns) != ("rating" in columns):
        raise Refusal(
            _(
                "The sheet needs columns named “rater” and “rating”, or else one for each rater. Its "
                "columns: %(columns)s."
            )
            % listed
        )
    return columns


def _rows(sheet: Sheet, columns: Mapping[str, str]) -> Iterator[tuple[Row, dict[str, str]]]:
    for row in sheet.rows:
        if row.overflows:
            raise Refusal(
                _("Row %(row)d has more cells than the header. Look for a stray separator.")
                % {"row": row.number}
            )
        cells = {field: row.cells[column] for field, column in columns.items() if column in row.cells}
        if "case" not in cells:
            raise Refusal(_("Row %(row)d has no case. Fill it in, or delete the row.") % {"row": row.number})
        yield row, cells


def _rater_columns(sheet: Sheet, rest: list[str]) -> list[str]:
    answers = {
        column: {folded(cell) for cell in set(sheet.cells(column)) if not is_missing(cell)}
        for column in rest
        if not field_named(column)
    }
    if not answers:
        raise Refusal(_("The sheet needs columns named “rater” and “rating”, or else one for each rater."))
    for column, own in answers.items():
        others = set().union(*(theirs for other, theirs in answers.items() if other != column))
        if len(answers) > 2 and len(own - others) > max(len(others), 12):
            raise Refusal(
                _("“%(column)s” holds other things than the raters' columns do. Remove that column.")
                % {"column": column}
            )
    return list(answers)
