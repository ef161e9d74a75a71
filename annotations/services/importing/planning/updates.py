"""Give the drafts the rows' values. A blank cell erases nothing, and a hand's correction waits."""

from collections import defaultdict
from typing import Any

from django.utils.translation import gettext as _

from annotations.models.images import IMAGE_FIELDS
from annotations.services.importing.planning.diff import Doubt, Doubts, Reason, value_line
from annotations.services.importing.planning.drafts import IMAGE, Draft, Drafts
from annotations.services.importing.planning.rows import Row
from annotations.services.records.validation import EXTRA
from annotations.services.records.writing import REFERENCE
from oralsite.refusal import Refusal


class Updater:
    def __init__(self, drafts: Drafts, doubts: Doubts) -> None:
        self.drafts, self.doubts = drafts, doubts
        # The first row that speaks of each record, and the new images in the sheet's order.
        self.rows: dict[Draft, int | None] = {}
        self.new_images: list[Draft] = []
        self.wanted: dict[Draft, dict[str, Any]] = defaultdict(dict)
        self._extra: dict[Draft, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))

    def add(self, row: Row, sha256: str) -> None:
        entry, record = row.entry, self.drafts.ensure(row.path, waits=row.is_new_image)
        patient, cases = (
            (record.parent, [record]) if len(row.path) == 3 else (record, self._cases(row, record))
        )
        self._want(patient, entry.patient_facts, row)
        for case in cases:
            self._want(case, entry.case_values, row)
            for column, cell in entry.extra.items():
                self._extra[case][EXTRA + column][cell] = None
        if row.is_new_image:
            row.image = self.drafts.add(Draft(IMAGE, row.file, record, sha256=sha256, waits=True))
            self.new_images.append(row.image)
        if row.image:
            self._want(row.image, entry.among(IMAGE_FIELDS), row)

    def update(self) -> None:
        for draft, wanted in self.wanted.items():
            # Where a case's rows differ in a column that is not ours, the case keeps all their values.
            wanted |= {name: "; ".join(cells) for name, cells in self._extra.get(draft, {}).items()}
            changes = {
                name: value for name, value in wanted.items() if not self.drafts.holds(draft, name, value)
            }
            if not draft.pk:
                draft.values |= changes
                continue
            if reference := {name: changes.pop(name) for name in REFERENCE if name in changes}:
                self._set_reference(draft, reference, wanted)
            for name, value in changes.items():
                self._set(draft, {name: value}, by_hand=draft.by_hand(name))

    def _cases(self, row: Row, patient: Draft) -> list[Draft]:
        """Of a row that names only a patient."""
        entry = row.entry
        describes_a_case = entry.diagnosis or entry.case_facts
        if describes_a_case and len(patient.children) > 1:
            raise Refusal(_("The patient has several cases. Say which one the row describes."))
        if not describes_a_case and not entry.extra:
            return []
        return list(patient.children) or [self.drafts.ensure((*row.path, patient.name))]

    def _want(self, draft: Draft, values: dict[str, Any], row: Row) -> None:
        self.rows.setdefault(draft, row.number)
        self.wanted[draft] = values | self.wanted[draft]

    def _set_reference(self, case: Draft, changes: dict[str, Any], wanted: dict[str, Any]) -> None:
        """A diagnosis and its source stand or fall together."""
        by_hand = any(map(case.by_hand, REFERENCE if "reference" in changes else changes))
        if by_hand and "reference" in changes and "reference_source" not in wanted:
            changes |= {"reference_source": ""} if case.value("reference_source") else {}
        self._set(case, changes, by_hand=by_hand)

    def _set(self, draft: Draft, changes: dict[str, Any], *, by_hand: bool) -> None:
        if by_hand:
            lines = [value_line(draft, name, value, self.rows[draft]) for name, value in changes.items()]
            why = _("The sheet may be older than this value.")
            if not self.doubts.accepts(Doubt(Reason.HAND, why, lines)):
                return
        for name, value in changes.items():
            self.drafts.set(draft, name, value)
