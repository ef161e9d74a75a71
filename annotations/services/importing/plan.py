"""Decide what each file and row of an import becomes, before anything is written."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from annotations.models import Case, Image
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS
from annotations.services.importing.copies import known_image
from annotations.services.importing.entry import Entry
from annotations.services.importing.known_records import (
    Key,
    KnownRecords,
    agrees,
    case_key,
    filed_under,
    patient_key,
)
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.rows import check_movable
from annotations.sheets.file_names import FileIndex, same_file, stem
from annotations.sheets.table import Row
from annotations.sheets.text import folded
from oralsite.refusal import Refusal

MAX_CODE_LENGTH = Case._meta.get_field("code").max_length or 0


@dataclass(frozen=True)
class Remark:
    file: str
    reason: str
    row: int | None = None


@dataclass
class ImportPlan:
    """`entries` bring a file, and `records` do not. `known` gives the image that an entry is already."""

    entries: list[Entry] = field(default_factory=list)
    refused: list[Remark] = field(default_factory=list)
    records: list[Entry] = field(default_factory=list)
    known: dict[str, Image] = field(default_factory=dict)
    known_by_row: dict[int | None, Image] = field(default_factory=dict)
    names_patients: bool = False


def plan_import(
    known_records: KnownRecords, images: Mapping[str, int | None], mapping: SheetMapping | None
) -> ImportPlan:
    """`images` are those that came, by name, each with its id if the project holds the same bytes."""
    if mapping and images and "file" not in mapping.columns:
        raise Refusal(
            _("Say which column names the image files. The sheet has: %(columns)s.")
            % {"columns": ", ".join(mapping.sheet.columns)}
        )
    if mapping and not mapping.columns.keys() & {"file", "patient", "case"}:
        raise Refusal(
            _("Say which column names the patient, the case or the file. The sheet has: %(columns)s.")
            % {"columns": ", ".join(mapping.sheet.columns)}
        )
    planner = Planner(known_records, images)
    if mapping:
        planner.add_rows(mapping)
    planner.add_unnamed_files()
    return planner.plan


class Planner:
    def __init__(self, known_records: KnownRecords, images: Mapping[str, int | None]) -> None:
        self.known_records, self.images, self.index = known_records, images, FileIndex(images)
        known = {
            name: known_records.images[pk] for name, pk in images.items() if pk and pk in known_records.images
        }
        self.plan = ImportPlan(known=known)
        self._named: dict[str | int, int] = {}
        self._stated: dict[tuple[Key, str], tuple[str | float, int | None]] = {}
        self._extra: dict[Key, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))

    def add_rows(self, mapping: SheetMapping) -> None:
        self.plan.names_patients = "patient" in mapping.columns
        for row in mapping.sheet.rows:
            cell = row.cells.get(mapping.columns.get("file", ""), "")
            try:
                self._add_row(row, cell, mapping)
            except Refusal as refusal:
                self.plan.refused.append(Remark(cell, str(refusal), row.number))
        for entries in (self.plan.entries, self.plan.records):
            entries[:] = [replace(entry, extra=self._extra_of(entry)) for entry in entries]

    def add_unnamed_files(self) -> None:
        """A file that no row names is a patient and a case of its own, unless a case waits for it."""
        for file in sorted(self.images.keys() - self._named.keys()):
            awaiting = self.known_records.case_awaiting(stem(PurePosixPath(file).name))
            entry = (
                filed_under(Entry(file, "", ""), awaiting)
                if awaiting
                else Entry(file, stem(file), stem(file))
            )
            entry = self.known_records.spelled(entry)
            self.plan.entries.append(
                entry if awaiting or file in self.plan.known else self.known_records.apart(entry)
            )

    def _add_row(self, row: Row, cell: str, mapping: SheetMapping) -> None:
        # Claimed first: the file of a bad row is held back, not imported without its patient.
        for name in self.index.matches(cell) if cell else ():
            self._named.setdefault(name, row.number)
        file = self.index.find(cell) if cell else None
        entry = mapping.read(row)
        image = (
            self.plan.known.get(file) if file else self.known_records.image_for(entry) if entry.file else None
        )
        # Beside new images, a missing file may only be a namesake of one in the project: it moves nothing.
        if self.images and entry.file and not file and not (image and agrees(entry, image.case)):
            raise Refusal(_("The sheet names this file, but it is not among the files."))
        if (claim := file or (image.pk if image else None)) and self._named.setdefault(
            claim, row.number
        ) != row.number:
            raise Refusal(_("Row %(row)d already names this file.") % {"row": self._named[claim]})

        if image and same_file(image.name, file or image.name):
            entry = filed_under(entry, image.case)
        entries = self._complete(entry, has_image=bool(file or image))
        if file and not image and not (entry.patient or entry.case):
            entries = [self.known_records.apart(entries[0])]
        entries = [replace(entry, file=file or (image.name if image else entry.file)) for entry in entries]
        if file and image and not known_image(entries[0], [image], self.images):
            image = None  # the same picture under another patient or diagnosis is kept twice
            del self.plan.known[file]
        if image and self.known_records.cases.get(case_key(entries[0])) != image.case:
            check_movable(image, entries[0])
        for entry in entries:
            self._check_against_earlier_rows(entry, mapping)
        (self.plan.entries if file else self.plan.records).extend(entries)
        if image:
            self.plan.known_by_row[row.number] = image

    def _complete(self, entry: Entry, *, has_image: bool) -> list[Entry]:
        if not (entry.file or entry.patient or entry.case):
            raise Refusal(_("The row names no file, patient or case."))
        entry = replace(entry, case=entry.case or stem(entry.file)[-MAX_CODE_LENGTH:])
        if not has_image:
            entry = replace(entry, values={k: v for k, v in entry.values.items() if k not in IMAGE_FIELDS})
            if entry.case and (case := self.known_records.case_for(entry)):
                entry = filed_under(entry, case)
            entry = replace(entry, site=entry.site or self.known_records.site_of(entry.patient))
        elif not entry.site and (awaiting := self.known_records.case_awaiting(entry.case)):
            entry = filed_under(entry, awaiting) if agrees(entry, awaiting) else entry
        if self.plan.names_patients and not entry.patient:
            raise Refusal(_("The row names no patient."))
        entry = self.known_records.spelled(replace(entry, patient=entry.patient or entry.case))
        return [entry] if entry.case else self._cases_of_patient(entry)

    def _cases_of_patient(self, entry: Entry) -> list[Entry]:
        """A row that names only a patient."""
        cases = self.known_records.cases_of(entry)
        describes_a_case = entry.diagnosis or entry.among(CASE_FIELDS)
        if describes_a_case and len(cases) > 1:
            raise Refusal(_("The patient has several cases. Say which one the row describes."))
        if not describes_a_case and not entry.extra:
            return [entry]
        return [replace(entry, case=case.code) for case in cases] or [replace(entry, case=entry.patient)]

    def _check_against_earlier_rows(self, entry: Entry, mapping: SheetMapping) -> None:
        of_case = entry.among(CASE_FIELDS) | ({"diagnosis": entry.diagnosis} if entry.diagnosis else {})
        stated = {(patient_key(entry), name): value for name, value in entry.among(PATIENT_FIELDS).items()}
        stated |= {(case_key(entry), name): value for name, value in of_case.items()}
        for (key, name), value in stated.items():
            earlier, row = self._stated.get((key, name), (value, entry.row))
            if folded(str(earlier)) != folded(str(value)):
                message = (
                    _("Row %(row)d gives this patient the %(field)s “%(value)s”.")
                    if name in PATIENT_FIELDS
                    else _("Row %(row)d gives this case the %(field)s “%(value)s”.")
                )
                raise Refusal(
                    message % {"row": row, "field": mapping.columns.get(name, name), "value": earlier}
                )
        for subject, value in stated.items():
            self._stated.setdefault(subject, (value, entry.row))
        for column, cell in entry.extra.items():
            self._extra[case_key(entry)][column][cell] = None

    def _extra_of(self, entry: Entry) -> dict[str, str]:
        """Where a case's rows differ in a column that is not ours, the case keeps all their values."""
        return {column: "; ".join(cells) for column, cells in self._extra[case_key(entry)].items()}
