"""A sheet's rows on their way through the plan."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from annotations.services.importing.entry import Entry
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.planning.drafts import Draft, Path
from annotations.sheets.file_names import same_file, stem
from annotations.sheets.text import folded
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class Remark:
    file: str
    reason: str
    row: int | None = None


@dataclass(frozen=True)
class Statements:
    """What a sheet says. `columns` gives the sheet's own name for each field."""

    entries: Sequence[Entry] = ()
    refused: Sequence[Remark] = ()
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Row:
    """An entry, with the file that came for it, the stored image that it means, and where it files them."""

    entry: Entry
    file: str = ""
    image: Draft | None = None
    path: Path = ()
    # The case's code, or the pseudonym, was made from the file's name.
    made_up: bool = False
    # A namesake of its image that the row's names fit too, but not its diagnosis or case.
    passed_over: Draft | None = None

    @property
    def number(self) -> int | None:
        return self.entry.row

    @property
    def is_new_image(self) -> bool:
        return bool(self.file) and self.image is None

    @property
    def moves(self) -> bool:
        return self.image is not None and self.image.parent.stored_path != self.path

    def refusal(self, reason: object) -> Remark:
        return Remark(self.entry.file, str(reason), self.number)


def statements_of(mapping: SheetMapping | None, *, with_images: bool) -> Statements:
    if mapping is None:
        return Statements()
    listed = {"columns": ", ".join(mapping.sheet.columns)}
    if with_images and "file" not in mapping.columns:
        raise Refusal(_("Say which column names the image files. The sheet has: %(columns)s.") % listed)
    if not mapping.columns.keys() & {"file", "patient", "case"}:
        raise Refusal(
            _("Say which column names the patient, the case or the file. The sheet has: %(columns)s.")
            % listed
        )
    entries, refused = [], []
    for row in mapping.sheet.rows:
        try:
            entries.append(mapping.read(row))
        except Refusal as refusal:
            refused.append(
                Remark(row.cells.get(mapping.columns.get("file", ""), ""), str(refusal), row.number)
            )
    return Statements(entries, refused, dict(mapping.columns))


def agrees(entry: Entry, path: Path) -> bool:
    """Whether the names that the row gives are those of the path."""
    stated = entry.site, entry.patient, entry.case
    return all(not one or folded(one) == folded(name) for one, name in zip(stated, path, strict=False))


def is_named_after(name: str, image: Draft) -> bool:
    return any(same_file(one, stem(image.name)) for one in (name, re.sub(r" \(\d+\)$", "", name)))


def is_placeholder(case: Draft) -> bool:
    """A case that is named after its image or its patient, because no sheet named it."""
    named_after = case.name == case.parent.name or any(
        is_named_after(case.name, one) for one in case.children
    )
    return named_after and not case.by_hand("code")


def is_assumed(patient: Draft) -> bool:
    """A patient who is named after their one case, because no sheet named them."""
    cases = patient.children
    return len(cases) == 1 and next(iter(cases)).name == patient.name and not patient.by_hand("pseudonym")


def came_without_sheet(image: Draft) -> bool:
    case = image.parent
    return not case.value("reference") and is_assumed(case.parent) and is_named_after(case.name, image)
