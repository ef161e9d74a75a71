"""Give each column of a follow-up sheet its role, or ask where that is in doubt."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from annotations.sheets import dates
from annotations.sheets.columns import SPELLINGS, column_named, headed, names_places, names_types, which_twin
from annotations.sheets.follow_up import headers, meanings
from annotations.sheets.follow_up.course import EVENTS
from annotations.sheets.follow_up.durations import is_duration, unit_in
from annotations.sheets.header import HEADER_WITHIN
from annotations.sheets.numbers import spelling
from annotations.sheets.questions import ColumnQuestion, OpenQuestion
from annotations.sheets.reader import read_grid, sheet_from
from annotations.sheets.table import Grid, Sheet
from annotations.sheets.values import is_missing
from annotations.sheets.workbook import workbook_grid
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MOST_ROWS = 20_000
MOST_JUDGED = 200
MOST_SUGGESTED = 4
FEWEST_TO_TELL = 5
UNUSED = "unused"
# Each moment's column of dates, and its column of durations.
MOMENTS = {
    "end": ("last_contact", "duration"),
    **{name: (f"{name}_date", f"{name}_time") for name in ("outcome", *EVENTS)},
}
DATED = ("start", *(dated for dated, _timed in MOMENTS.values()))
TIMED = tuple(timed for _dated, timed in MOMENTS.values())
ROLES = (*headers.NAMING, *DATED, *TIMED, "outcome", *EVENTS, "treatment")

# How many of these cells name a case, a patient or a site of the project.
Known = Callable[[str, Iterable[str]], int]


def open_sheet(path: Path, encoding: str = "") -> Sheet:
    """Of a workbook, the first worksheet that tells of outcomes, or else its first table."""
    grid = read_grid(path, MOST_ROWS, encoding, headers.field_named)
    if grid.other_worksheets and not _is_follow_up(grid):
        other = workbook_grid(path, MOST_ROWS, _is_follow_up)
        grid = other if _is_follow_up(other) else grid
    return sheet_from(grid, headers.field_named)


def _is_follow_up(grid: Grid) -> bool:
    named = ({*map(headers.field_named, cells)} for _number, cells in grid.lines[:HEADER_WITHIN])
    return any(len(fields & {"end", "outcome", *EVENTS}) > 1 for fields in named)


def is_void(cell: str) -> bool:
    """In a column of times, what stands for none."""
    return is_missing(cell) or meanings.yes_or_no(cell, "2") == meanings.NO


class Layout:
    """`roles` goes from a column to its role, and fills up even if `settle` ends in a question."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.roles: dict[str, str] = {}
        self.columns: dict[str, str] = {}
        self._settled: set[str] = set()
        self._questions: list[ColumnQuestion] = []

    def settle(self, chosen: Sequence[tuple[str, str]], known: Known) -> None:
        """`chosen` pairs a role with its column, or with a blank for none."""
        self._take(chosen)
        self._find_names(known)
        self._find_by_headers()
        self._require_names(known)
        self._require_times()
        self._require_outcome()
        asked = self._questions[0].column if self._questions else None
        self.roles |= {column: UNUSED for column in self._free if column != asked}
        if self._questions:
            raise OpenQuestion(self._questions[0])

    @property
    def _free(self) -> list[str]:
        return [column for column in self.sheet.columns if column not in self.roles]

    def _is_open(self, role: str) -> bool:
        return role not in self._settled and role not in self.columns

    def _give(self, role: str, *twins: str) -> None:
        twins = tuple(one for one in twins if self.sheet.cells(one)) or twins
        if question := which_twin(self.sheet, role, twins):
            self._questions.append(question)
            return
        self.roles[twins[0]] = role
        if role != UNUSED:
            self.columns[role] = twins[0]

    def _ask(self, text: str, answers: Sequence[tuple[str, str]]) -> None:
        if self._questions:
            return
        if not answers:
            raise Refusal(text)
        self._questions.append(ColumnQuestion(*answers[0], text, tuple(answers[:MOST_SUGGESTED])))

    def _take(self, chosen: Sequence[tuple[str, str]]) -> None:
        for role, name in chosen:
            if role not in (*ROLES, UNUSED):
                raise Refusal(
                    _("“%(field)s” is not a field. Fields: %(fields)s.")
                    % {"field": role, "fields": ", ".join((*ROLES, UNUSED))}
                )
            if name and role in self.columns:
                raise Refusal(
                    _(
                        "“%(first)s” and “%(second)s” are two columns for the same thing. "
                        "Say which column to use."
                    )
                    % {"first": self.columns[role], "second": name}
                )
            if name and (column := column_named(self.sheet, name)) in self.roles:
                raise Refusal(_("“%(column)s” can hold only one thing.") % {"column": column})
            if name:
                self._give(role, column)
            self._settled.add(role)

    def _find_names(self, known: Known) -> None:
        sheet = self.sheet
        for role in headers.NAMING:
            ranks = (
                [one for one in rank if self._may_name(role, one, known)]
                for rank in headed(sheet, SPELLINGS[role])
            )
            if self._is_open(role) and (twins := next(filter(None, ranks), None)):
                self._give(role, *twins)
        if self.columns.keys() & {"case", "patient"}:
            return
        for column in (one for rank in headed(sheet, headers.ANY_NAME) for one in rank if one in self._free):
            cells = sheet.cells(column)
            fitting = [role for role in ("case", "patient") if self._is_open(role) and known(role, cells)]
            # 1, 2, 3 may only count the rows.
            if fitting and cells != [str(number + 1) for number in range(len(cells))]:
                self._give(max(fitting, key=lambda role: known(role, cells)), column)
                return

    def _may_name(self, role: str, column: str, known: Known) -> bool:
        cells = self.sheet.cells(column)
        if column in self.roles or not cells:
            return False
        says_what = {"site": names_places, "case": names_types}.get(role)
        return bool(known(role, cells)) or not (says_what and says_what(self.sheet, column))

    def _find_by_headers(self) -> None:
        found: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for column in self._free:
            upper, lower = self.sheet.heading(column)
            header = f"{upper} {lower}"
            subject = headers.subject_of(header) or headers.subject_of(lower)
            if subject and (role := self._role(subject[0], column, header)) != UNUSED:
                found[role][subject[1]].append(column)
        if "last_contact" in found.keys() | self.columns.keys():
            # Beside dates, a bare “duration” or “year” is of something else.
            found["duration"].pop(headers.BARE_TIME[1], None)
        for role, ranks in found.items():
            if ranks and self._is_open(role):
                filled = [rank for rank, columns in ranks.items() if any(map(self.sheet.cells, columns))]
                self._give(role, *ranks[min(filled or ranks)])

    def _role(self, subject: str, column: str, header: str) -> str:
        """The values decide between a date, a duration and an answer. Where they cannot, the header does."""
        kind = self._kind(column)
        if kind != "date" and (headers.says_time(header) or unit_in(header)):
            kind = "time"
        elif kind != "date" and headers.says_date(header):
            kind = "date"
        if subject == "start":
            # A bare “Biopsy” or “Diagnosis” may hold anything.
            is_plain = headers.subject_of(header) == ("start", 0)
            return "start" if kind == "date" or is_plain else UNUSED
        if subject == "end":
            is_ticked = kind == "number" and set(map(spelling, self._distinct(column))) <= {"0", "1"}
            if kind == "word" or is_ticked:
                return "outcome" if self._tells_outcomes(column) else UNUSED
            is_dated = kind == "date" or (kind != "time" and self._holds_serials(column))
            is_dated |= not kind and headers.subject_of(header) == ("end", 0)
            return MOMENTS["end"][not is_dated]
        if kind in ("date", "time"):
            return MOMENTS[subject][kind == "time"] if subject in MOMENTS else UNUSED
        if not kind and subject != "treatment":
            return UNUSED  # an empty column does not say that nothing happened
        is_vital = subject == "outcome" and meanings.is_vital_status(self._distinct(column))
        return "death" if subject == "vital" or is_vital else subject

    def _distinct(self, column: str) -> list[str]:
        cells = list(dict.fromkeys(self.sheet.cells(column)))[:MOST_JUDGED]
        return [cell for cell in cells if not is_missing(cell)]

    def _kind(self, column: str) -> str:
        """“date”, “time” with units, “number” or “word”, by most of its values. Blank if it has none."""
        cells = self._distinct(column)
        timed = [cell for cell in cells if not is_void(cell)]
        if 2 * sum(map(dates.is_date, timed)) >= len(timed) > 0:
            return "date"
        if 2 * len(lengths := list(filter(is_duration, timed))) > len(timed):
            return "time" if any(cell[-1].isalpha() for cell in lengths) else "number"
        return "word" if cells else ""

    def _holds_serials(self, column: str) -> bool:
        cells = self._distinct(column)
        return bool(cells) and all(dates.from_number(cell) != cell for cell in cells)

    def _tells_outcomes(self, column: str) -> bool:
        cells = self._distinct(column)
        return 2 * sum(bool(meanings.happened(cell)) for cell in cells) > len(cells)

    def _require_names(self, known: Known) -> None:
        naming = {role: self.columns[role] for role in headers.NAMING if role in self.columns}
        strange = [role for role, column in naming.items() if not known(role, self.sheet.cells(column))]
        if naming.keys() <= {*strange, "site"}:
            likely = [
                (role, column)
                for column in self.sheet.columns
                for role in ("case", "patient")
                if self.roles.get(column) in (None, "case", "patient")
                and known(role, self.sheet.cells(column))
            ]
            if likely:
                self._ask(_("Say which column names the case or the patient."), likely)
            column = naming.get("case") or naming.get("patient") or self.sheet.columns[0]
            text = _(
                "No column names a case or a patient that you can edit. "
                "“%(column)s” begins with: %(examples)s."
            )
            self._ask(text % self._about(column), [])
        for role in strange:
            text = _(
                "“%(column)s” (%(examples)s) names nothing in this project. Correct it, or do not use it."
            )
            self._ask(text % self._about(naming[role]), [(UNUSED, naming[role])])

    def _require_times(self) -> None:
        has_end = self.columns.keys() & {*MOMENTS["end"], *MOMENTS["outcome"]}
        kinds = {column: self._kind(column) for column in self._free}
        dated = [column for column, kind in kinds.items() if kind == "date"]
        if not (has_end or self.columns.keys() & set(TIMED)):
            timed = [column for column, kind in kinds.items() if kind in ("time", "number")]
            likely = [*(("last_contact", one) for one in dated[::-1]), *(("duration", one) for one in timed)]
            if likely or not self.columns.keys() & set(DATED[1:]):
                self._ask(_("Say which column holds the last contact, or the length of follow-up."), likely)
        needs_start = self.columns.keys() & set(DATED) and not self.columns.keys() & set(TIMED)
        if needs_start and dated and self._is_open("start"):
            text = _("Is “%(column)s” (%(examples)s) the start of follow-up? If not, do not use it.")
            self._ask(text % self._about(dated[0]), [("start", dated[0]), (UNUSED, dated[0])])

    def _require_outcome(self) -> None:
        """Without it, every case would count as free of cancer."""
        telling = {"outcome", *EVENTS[:2], *(MOMENTS[event][0] for event in EVENTS[:2])}
        for event in EVENTS[:2]:
            # A time in every row runs to the event or to the last contact, and does not say which.
            timed = [
                one for one in self.sheet.cells(self.columns.get(f"{event}_time", "")) if not is_void(one)
            ]
            if len(timed) < max(len(self.sheet.rows), FEWEST_TO_TELL):
                telling.add(f"{event}_time")
        if telling & self.columns.keys() or "outcome" in self._settled:
            return
        likely = [("outcome", column) for column in self._free if self._tells_outcomes(column)]
        for column in self._free:
            said = set(map(spelling, self._distinct(column)))
            if said and all(meanings.yes_or_no(one) or one in ("2", "3") for one in said):
                likely.append(("outcome", column))
        text = _("Say which column tells what happened, such as “outcome” or “transformation”.")
        self._ask(text, likely)

    def _about(self, column: str) -> dict[str, str]:
        return {"column": column, "examples": ", ".join(cell[:40] for cell in self.sheet.examples(column))}
