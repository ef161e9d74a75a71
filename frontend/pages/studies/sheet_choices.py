"""The part of the import form that shows how a sheet of reads is read, and lets the lead say otherwise."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, partial

from django.core.files import File
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from raters.models import Study
from raters.services.reading.sheet_preview import SheetPreview, preview_sheet
from raters.sheets.choices import ONE_CASE, ONE_RATER, UNUSED

# What a study takes from a sheet.
LABELS = {
    "case": _("Case"),
    "rater": _("Name of the rater"),
    "rating": _("Rating"),
    ONE_RATER: _("One rater's ratings"),
    ONE_CASE: _("Ratings of one case"),
    "unit": _("Image or region"),
    "patient": _("Patient"),
    "site": _("Site (centre)"),
    "round": _("Round"),
    "condition": _("Condition"),
    "repeat": _("Repeat"),
    "confidence": _("Confidence"),
    "comment": _("Comment"),
    UNUSED: _("Not used"),
}


@dataclass(frozen=True)
class ColumnRow:
    """`options` are each a value, a label, and whether it is chosen."""

    column: str
    examples: list[str]
    options: list[tuple[str, str, bool]]
    question: str


class SheetChoices:
    """Its fields are named after the file's content, so that another file starts afresh."""

    def __init__(self, study: Study, sheet: "File[bytes]", data: QueryDict) -> None:
        self.study, self.sheet, digest = study, sheet, hashlib.sha256()
        for chunk in sheet.chunks():
            digest.update(chunk)
        self.encoding_field = f"encoding-{digest.hexdigest()[:12]}"
        self.encoding = data.get(self.encoding_field, "")
        self.columns_field = f"columns-{digest.hexdigest()[:12]}"
        pairs = (value.partition("=") for value in data.getlist(self.columns_field) if value)
        self.columns = [(role, column) for role, _equals, column in pairs]

    @cached_property
    def preview(self) -> SheetPreview:
        preview = partial(preview_sheet, study=self.study, sheet=self.sheet, encoding=self.encoding)
        found = preview(columns=self.columns)
        # Another encoding may spell a header otherwise.
        if (kept := [pair for pair in self.columns if pair[1] in found.examples]) != self.columns:
            self.columns, found = kept, preview(columns=kept)
        return found

    def rows(self) -> list[ColumnRow]:
        question, rows = self.preview.question, []
        for column, examples in self.preview.examples.items():
            asked = question.text if question and question.column == column else ""
            options = [
                (f"{role}={column}", str(label), (role, column) in self.columns)
                for role, label in LABELS.items()
            ]
            is_chosen = any(chosen for _value, _label, chosen in options)
            first = str(_("Choose…")) if asked else self._proposal(column, is_chosen)
            rows.append(ColumnRow(column, examples, [("", first, False), *options], asked))
        return rows

    def _proposal(self, column: str, is_chosen: bool) -> str:
        if is_chosen or (role := self.preview.roles.get(column)) is None:
            return str(_("Automatic"))
        return _("%(role)s (automatic)") % {"role": LABELS.get(role, LABELS[UNUSED])}
