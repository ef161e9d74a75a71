"""How a sheet's columns and words become our fields and values."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from django.db.models import Model
from django.utils.translation import gettext as _

from annotations.models import Case, FieldKind, Image, ImageKind, Patient
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS, Habit, OralSite, Sex
from annotations.services.importing.entry import Entry
from annotations.services.importing.own_columns import OwnColumns, UnfitCell
from annotations.services.records.validation import EXTRA, problem_with
from annotations.sheets.columns import propose_columns
from annotations.sheets.lesions import redcap_columns, sort_lesions
from annotations.sheets.numbers import QUANTITIES, read_number
from annotations.sheets.places import is_in_mouth, is_institution
from annotations.sheets.questions import ColumnQuestion, OpenQuestion
from annotations.sheets.table import Row, Sheet
from annotations.sheets.text import folded, letters, words
from annotations.sheets.values import SPOILED, is_missing, is_summary, propose_value, sex_initials
from oralsite.projects.models import Project, Site
from oralsite.refusal import Refusal

NAMES = ("file", "patient", "case", "site")
# The model and field that hold each of the sheet's fields of text or numbers.
STORED_IN: dict[str, tuple[type[Model], str]] = {
    "site": (Site, "name"),
    "patient": (Patient, "pseudonym"),
    "case": (Case, "code"),
    "size_cm": (Case, "size_mm"),
    **{name: (Patient, name) for name in PATIENT_FIELDS},
    **{name: (Case, name) for name in CASE_FIELDS},
    **{name: (Image, name) for name in IMAGE_FIELDS},
}
Cell = TypeVar("Cell", str, float)
NOT_EXCLUDED = ("no", "n", "false", "0", "none", "included")


@dataclass(frozen=True)
class Term:
    """A word that the sheet uses. Its `target` is blank for unknown, and None until the user says."""

    source: str
    rows: int
    target: str | None


def choices_of(project: Project) -> dict[str, dict[str, str]]:
    """The fields that take one of a few values, with each value's label."""
    fixed = {"sex": Sex, "tobacco": Habit, "alcohol": Habit, "oral_site": OralSite, "kind": ImageKind}
    return {
        "diagnosis": {grade: grade for grade in project.scale},
        **{name: {value: str(label) for value, label in kind.choices} for name, kind in fixed.items()},
    }


class SheetMapping:
    """The user's choices, completed by our proposals."""

    def __init__(
        self,
        project: Project,
        sheet: Sheet,
        columns: Mapping[str, str],
        values: Mapping[str, Mapping[str, str]],
        site: Site | None = None,
    ) -> None:
        """`site` is the upload's, if it is for one site."""
        self.project, self.site = project, site
        sites = project.sites.values_list("name", flat=True)
        self.own = own = OwnColumns(project, sheet, columns)
        columns, values = own.others, {own.key_for(name) or name: said for name, said in values.items()}
        scale = [*project.scale, *values.get("diagnosis", ())]
        proposal = propose_columns(sheet, columns, scale, list(sites), own.taken)
        record = redcap_columns(sheet).get("record")
        if record and "patient" not in columns and record not in proposal.columns.values():
            proposal.columns.setdefault("patient", record)
        of_patient = [column for key, column in own.columns.items() if own.offered[key].of_patient]
        self.lesions = sort_lesions(sheet, proposal, columns, of_patient)
        self.sheet, self.columns = replace(sheet, rows=self.lesions.rows), proposal.columns | own.columns
        self.questions: list[ColumnQuestion] = (proposal.questions or self.lesions.questions) + own.questions
        self.choices = choices_of(project) | own.choices()
        if unknown := sorted(values.keys() - self.choices.keys()):
            raise Refusal(
                _("“%(field)s” has no values to map. These do: %(fields)s.")
                % {"field": unknown[0], "fields": ", ".join(self.choices)}
            )
        self.terms = {
            name: self._terms(name, values.get(name, {})) for name in self.choices if name in self.columns
        }
        # Names first, each field with the cells that have been read already.
        self._readers: list[tuple[str, str, dict[str, str | float]]] = [
            (name, self.columns[name], {})
            for name in sorted(self.columns, key=lambda name: name not in NAMES)
        ]
        self.other_columns = [column for column in sheet.columns if column not in self.columns.values()]
        self._kept_as = {column: own.kept_as(column) for column in sheet.columns}

    @property
    def unfit(self) -> list[UnfitCell]:
        """The cells that are kept as typed in a field of the project's own."""
        found: list[UnfitCell] = []
        for key in self.own.columns:
            terms = self.terms.get(key, {})
            found += self.own.unfit(key, {word for word, term in terms.items() if term.target is not None})
        return found

    def require_answers(self) -> None:
        if self.questions:
            raise OpenQuestion(self.questions[0])

    def read(self, row: Row) -> Entry:
        """The row as it stands: names that it does not give are left blank."""
        if row.overflows:
            raise Refusal(_("The row has more cells than the header. Look for a stray separator."))
        if problem := self.lesions.refused.get(row.number):
            raise Refusal(problem)
        cells = row.cells
        extra = {self._kept_as[column]: cells[column] for column in self.other_columns if column in cells}
        values = {}
        of_patient: dict[str, str] = {}
        of_case: dict[str, str] = {}
        for name, column, known in self._readers:
            if (cell := cells.get(column)) is None:
                continue
            if (value := known.get(cell)) is None:
                if name == "oral_site" and self._is_kept_in_words(cell):
                    extra[self._kept_as[column]] = cell
                    continue
                value = known[cell] = self._name(name, cell) if name in NAMES else self._value(name, cell)
            if value == "":
                continue
            if not (fact := self.own.offered.get(name)):
                values["size_mm" if name == "size_cm" else name] = value
            elif fact.kind == FieldKind.TEXT and not fact.of_patient:
                extra[fact.name] = cell  # each of a case's rows may add to it
            else:
                (of_patient if fact.of_patient else of_case)[EXTRA + fact.name] = str(value)
        if code := self.lesions.cases.get(row.number):
            values["case"] = self._name("case", code)
        file, patient, case, site, diagnosis = [str(values.pop(name, "")) for name in (*NAMES, "diagnosis")]
        mapped = frozenset(cells).difference(extra, self.own.names)
        return Entry(
            file, patient, case, diagnosis, site, row.number, values, extra, mapped, of_patient, of_case
        )

    def _is_kept_in_words(self, place: str) -> bool:
        """A lesion may lie in two of our sites, or in none. Only our own header promises one of them."""
        is_unknown = self.terms["oral_site"][folded(place)].target is None
        return is_unknown and (letters(self.columns["oral_site"]) != "oralsite" or is_in_mouth(place))

    def _terms(self, name: str, chosen: Mapping[str, str]) -> dict[str, Term]:
        targets = {folded(source): self._target(name, target) for source, target in chosen.items()}
        cells = Counter(self.sheet.cells(self.columns[name]))
        spellings: dict[str, str] = {}
        rows: Counter[str] = Counter()
        for cell, count in cells.items():
            spellings.setdefault(folded(cell), cell)
            rows[folded(cell)] += count
        initials = (
            sex_initials(self.columns[name], cells, targets, self._marks_women) if name == "sex" else {}
        )
        terms = {}
        for key, count in rows.most_common():
            is_own = name in self.own.columns
            proposed = (
                self.own.proposed(name, key) if is_own else propose_value(name, key, [*self.choices[name]])
            )
            proposed = initials.get(key.rstrip("."), proposed)
            terms[key] = Term(spellings[key], count, targets.get(key, proposed))
        return terms

    def _marks_women(self) -> bool:
        patient = self.columns.get("patient") or self.columns.get("case", "")
        marked = {
            (folded(row.cells.get(self.columns.get("site", ""), "")), folded(row.cells[patient]))
            for row in self.sheet.rows
            if patient in row.cells and words(row.cells.get(self.columns["sex"], "")) == "m"
        }
        women = Patient.objects.filter(project=self.project, sex=Sex.FEMALE)
        women = women.filter(site=self.site) if self.site else women
        return any(
            marked & {(folded(site), folded(pseudonym)), ("", folded(pseudonym))}
            for site, pseudonym in women.values_list("site__name", "pseudonym")
        )

    def _target(self, name: str, typed: str) -> str:
        for value, label in {"": "", **self.choices[name]}.items():
            if folded(typed) in (folded(value), folded(label)):
                return value
        raise Refusal(
            _("“%(value)s” is not a value of %(field)s. Values: %(values)s.")
            % {"value": typed, "field": name, "values": ", ".join(self.choices[name])}
        )

    def _value(self, name: str, cell: str) -> str | float:
        if name in self.own.columns:
            target = (
                self.terms[name][folded(cell)].target if name in self.terms else self.own.proposed(name, cell)
            )
            return self.own.as_typed(name, cell) if target is None else target
        if name in self.terms:
            if (target := self.terms[name][folded(cell)].target) is None:
                raise Refusal(
                    _("“%(value)s” in “%(column)s” is not one of %(values)s. Map it to one, or correct it.")
                    % {"value": cell, "column": self.columns[name], "values": ", ".join(self.choices[name])}
                )
            return target
        if is_missing(cell) or (name == "exclusion_reason" and words(cell) in NOT_EXCLUDED):
            return ""
        if name in QUANTITIES:
            number = read_number(name, self.columns[name], cell)
            return self._checked(name, int(number) if name == "age" else number)
        return self._checked(name, cell)

    def _name(self, name: str, cell: str) -> str:
        if (
            is_summary(cell)
            and not (name == "file" and "." in cell)
            and not (name == "site" and is_institution(cell))
        ):
            raise Refusal(_("“%(value)s” looks like a summary of other rows.") % {"value": cell})
        # Rows that all say “unknown” must not become one patient.
        if SPOILED.fullmatch(cell) or (name == "patient" and cell and cell != "NA" and is_missing(cell)):
            raise Refusal(
                _("“%(value)s” in “%(column)s” names nothing. Type it again, in a cell formatted as text.")
                % {"value": cell, "column": self.columns[name]}
            )
        if not cell or (name != "patient" and cell != "NA" and is_missing(cell)):
            return ""
        return self._checked(name, cell)

    def _checked(self, name: str, value: Cell) -> Cell:
        """The writer would refuse it too, but the preview must say so first."""
        if name in STORED_IN and (problem := problem_with(*STORED_IN[name], value)):
            raise Refusal(
                _("Column “%(column)s”: %(problem)s")
                % {"column": self.columns.get(name, name), "problem": problem}
            )
        return value
