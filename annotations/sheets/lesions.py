"""Which rows of one patient are which lesion, where a row does not name its case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from annotations.sheets.columns import CASE_OR_TYPE, Proposal
from annotations.sheets.questions import ColumnQuestion
from annotations.sheets.table import Row, Sheet
from annotations.sheets.text import folded, letters, words
from annotations.sheets.values import is_missing, is_summary
from oralsite.translation import gettext as _

OF_A_LESION = ("diagnosis", "oral_site", "size_mm", "size_cm", "colour", "appearance")
# REDCap's own columns, in an export of raw data or of labels.
REDCAP = {
    "instance": re.compile("(redcap)?repeatinstance|repetirinstancia|instancia(de)?repeti\\w+"),
    "form": re.compile("(redcap)?repeatinstrument|repetirinstrumento|instrumento(de)?repeti\\w+"),
    "event": re.compile("(redcap)?eventname|nomedoevento|nombredelevento"),
}
VISIT = re.compile(r"\b(visita?|follow ?up|consulta|retorno|seguimi?ento|appointment)\b")


@dataclass
class Lesions:
    """By a row's number, `cases` has the code that REDCap implies, and `refused` why the row is left out."""

    rows: list[Row] = field(default_factory=list)
    cases: dict[int, str] = field(default_factory=dict)
    refused: dict[int, str] = field(default_factory=dict)
    questions: list[ColumnQuestion] = field(default_factory=list)
    without_lesion: int = 0


def redcap_columns(sheet: Sheet) -> dict[str, str]:
    """Empty unless REDCap wrote the sheet. Its first column then names the record."""
    found = {
        name: column
        for name, pattern in REDCAP.items()
        for column in sheet.columns[1:5]
        if pattern.fullmatch(letters(column))
    }
    is_redcap = "instance" in found or "event" in found
    return found | {"record": sheet.columns[0]} if is_redcap else {}


def sort_lesions(
    sheet: Sheet, proposal: Proposal, chosen: Mapping[str, str], of_patient: Iterable[str] = ()
) -> Lesions:
    """`of_patient` are the columns that hold the project's own fields of a patient."""
    return _Sorter(sheet, proposal, of_patient, is_answered="case" in chosen).run()


class _Sorter:
    def __init__(
        self, sheet: Sheet, proposal: Proposal, of_patient: Iterable[str], is_answered: bool
    ) -> None:
        self.sheet, self.columns, self.is_answered = sheet, proposal.columns, is_answered
        self.redcap, self.types, self.found = redcap_columns(sheet), proposal.lesion_types, Lesions()
        self.patient, self.site, self.case, self.file = (
            self.columns.get(name, "") for name in ("patient", "site", "case", "file")
        )
        self.instance = self.redcap.get("instance", "")
        self.describing = {*self.types, *(self.columns[name] for name in OF_A_LESION if name in self.columns)}
        self.mapped = {*self.columns.values(), *of_patient}
        self.visits = [one for one in sheet.columns if one not in self.mapped and VISIT.search(words(one))]

    def run(self) -> Lesions:
        rows = {row.number: row for row in self.sheet.rows}
        is_plain = not self.redcap and all(map(self._names, self.sheet.rows))
        for group in () if is_plain else self._patients():
            if self.instance and self.case in ("", self.instance) and not self.file:
                self._name_by_instance(group)
            if len(group) > 1 or self.redcap:
                for row in group:
                    del rows[row.number]
                rows |= {row.number: row for row in self._joined(group)}
        self.found.rows = [rows[number] for number in sorted(rows)]
        self._ask_for_the_case()
        return self.found

    def _patients(self) -> Iterable[list[Row]]:
        """The rows of each patient. REDCap states the site only in one of them."""
        key, by_name = self.redcap.get("record", self.patient), defaultdict(list)
        for row in self.sheet.rows:
            if key in row.cells and not row.overflows:
                by_name[folded(row.cells[key])].append(row)
        for group in by_name.values():
            by_site = defaultdict(list)
            for row in group:
                by_site[folded(row.cells.get(self.site, ""))].append(row)
            yield from by_site.values() if len(by_site.keys() - {""}) > 1 else [group]

    def _describes(self, row: Row) -> bool:
        return any(not is_missing(row.cells[column]) for column in self.describing & row.cells.keys())

    def _names(self, row: Row) -> bool:
        named = self.case in row.cells and self.case != self.instance
        return named or self.file in row.cells or row.number in self.found.cases

    def _name_by_instance(self, group: list[Row]) -> None:
        """Each repeat of the form that describes lesions is a case. Two such forms need not count alike."""
        repeats = [row for row in group if self.instance in row.cells and self._describes(row)]
        forms = {
            tuple(row.cells.get(self.redcap.get(one, "")) for one in ("form", "event")) for row in repeats
        }
        patient = next((row.cells[self.patient] for row in group if self.patient in row.cells), "")
        if patient and (len(forms) == 1 or self.case):
            self.found.cases |= {row.number: f"{patient}-{row.cells[self.instance]}" for row in repeats}

    def _joined(self, group: list[Row]) -> list[Row]:
        """What a row says of the patient alone goes to each of their lesions, and makes no case."""
        lesions = [row for row in group if self._names(row)]
        if self.redcap and not lesions:
            lesions = [row for row in group if self._describes(row)]
        elif repeats := [row for row in lesions if self.instance in row.cells]:
            # The record's one case may have its pictures in a repeating form.
            lesions = lesions if any(self.case in row.cells for row in repeats) else repeats
        numbers = {row.number for row in lesions}
        others = [row for row in group if row.number not in numbers]
        if not lesions and self.redcap and self.patient and self.describing | ({self.case} - {""}):
            self.found.without_lesion += any(row.cells.keys() - self.mapped for row in others)
            lesions, others = [Row(others[0].number, {})], [self._only(row, self.mapped) for row in others]
        elif not (lesions and others):
            return self._kept_apart(group)
        cases = {self.found.cases.get(row.number) or row.cells.get(self.case, "") for row in lesions}
        shared: dict[str, dict[str, str]] = defaultdict(dict)
        kept = []
        for row in others:
            if self._describes(row) and (len(cases) > 1 or not self.redcap):
                kept.append(row)
                if not self.redcap:
                    continue
                self.found.refused[row.number] = _(
                    "The patient has several cases. Say which one the row describes."
                )
                row = self._only(row, row.cells.keys() - self.describing)
            elif self._contradicts(row, shared):
                kept.append(self._only(row, self.mapped))
                continue
            for column, cell in row.cells.items():
                if column not in map(self.redcap.get, REDCAP):
                    shared[column].setdefault(folded(cell), cell)
        if not self.redcap and any(self._contradicts(row, shared) for row in lesions):
            return self._kept_apart(group)
        common = {column: "; ".join(cells.values()) for column, cells in shared.items()}
        return self._kept_apart([*(replace(row, cells=common | row.cells) for row in lesions), *kept])

    def _contradicts(self, row: Row, shared: Mapping[str, Mapping[str, str]]) -> bool:
        stated = self.mapped & row.cells.keys() & shared.keys()
        return any(folded(row.cells[column]) not in shared[column] for column in stated)

    def _only(self, row: Row, columns: Iterable[str]) -> Row:
        return replace(row, cells={column: row.cells[column] for column in row.cells.keys() & columns})

    def _kept_apart(self, rows: list[Row]) -> list[Row]:
        """Two rows that describe a lesion differently, and name no case, would become one."""
        unnamed = [row for row in rows if not self._names(row) and self._describes(row)]
        if self._are_visits(unnamed):
            told: dict[str, dict[str, str]] = defaultdict(dict)
            for row in unnamed:
                for column, cell in row.cells.items():
                    told[column].setdefault(folded(cell), cell)
            cells = {column: "; ".join(said.values()) for column, said in told.items()}
            numbers = {row.number for row in unnamed}
            return [replace(row, cells=cells) if row.number in numbers else row for row in rows]
        for row in unnamed[1:]:
            if _content(row) != _content(unnamed[0]):
                text = _(
                    "Row %(row)d describes another lesion of this patient. Say which column names the case."
                )
                self.found.refused.setdefault(row.number, text % {"row": unnamed[0].number})
        return rows

    def _are_visits(self, rows: list[Row]) -> bool:
        """They agree on every field, and each is of another visit."""
        fields = self.mapped | self.describing
        return (
            len(rows) > 1
            and any(len({row.cells.get(one) for row in rows} - {None}) == len(rows) for one in self.visits)
            and len({frozenset(_content(self._only(row, fields)).items()) for row in rows}) == 1
        )

    def _ask_for_the_case(self) -> None:
        if self.is_answered or self.file:
            return
        if self.case:
            column = self.case
            is_open = letters(column) in CASE_OR_TYPE and not self.redcap and self._repeats(self.case)
        elif self.types:
            column, is_open = self.types[0], not self.patient or self._repeats("")
        else:
            column, is_open = self.instance, bool(self.instance and self.found.refused)
        if is_open:
            free = [one for one in self.sheet.columns if one not in self.mapped and one != column]
            likely = [one for one in free if self.sheet.cells(one) and not self._repeats(one)][:3]
            text = _(
                "“%(column)s” (%(examples)s) may not tell one case from another, so rows could merge. Say "
                "which column names the case, or add one."
            ) % {"column": column, "examples": ", ".join(self.sheet.examples(column))}
            would_merge = column in self.types and self._repeats(column)
            answers = tuple(("case", one) for one in (likely if would_merge else (*likely, column)))
            self.found.questions.append(ColumnQuestion("case", column, text, answers))

    def _repeats(self, column: str) -> bool:
        """Two rows would be one case, if this column named the case."""
        names = Counter(
            tuple(folded(row.cells.get(one, "")) for one in (self.site, self.patient, column))
            for row in self.found.rows
            if row.number not in self.found.cases and not is_summary(next(iter(row.cells.values()), ""))
        )
        return any(count > 1 for (_site, patient, case), count in names.items() if patient or case)


def _content(row: Row) -> dict[str, str]:
    return {column: folded(cell) for column, cell in row.cells.items()}
