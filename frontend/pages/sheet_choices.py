"""The part of an import form that shows how a sheet's columns are read, and lets the lead say otherwise."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

from django.core.files import File
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotations.sheets.questions import ColumnQuestion

NOT_USED = _("Not used")


class ShownSheet(Protocol):
    examples: dict[str, list[str]]
    roles: dict[str, str]
    question: ColumnQuestion | None


Shown = TypeVar("Shown", bound=ShownSheet)


@dataclass(frozen=True)
class ColumnRow:
    """`options` are each a value, a label, and whether it is chosen."""

    column: str
    examples: list[str]
    options: list[tuple[str, str, bool]]
    question: str


class SheetChoices(Generic[Shown]):
    """Its fields are named after the file's content, so that another file starts afresh.

    `labels` go by role. `read` takes the chosen `columns` and `encoding`.
    """

    def __init__(
        self,
        sheet: "File[bytes]",
        data: QueryDict,
        labels: Mapping[str, Any],
        read: Callable[..., Shown],
    ) -> None:
        self.labels, self.read, digest = labels, read, hashlib.sha256()
        for chunk in sheet.chunks():
            digest.update(chunk)
        self.suffix = digest.hexdigest()[:12]
        self.encoding_field, self.columns_field = f"encoding-{self.suffix}", f"columns-{self.suffix}"
        self.encoding = data.get(self.encoding_field, "")
        pairs = (value.partition("=") for value in data.getlist(self.columns_field) if value)
        self.columns = [(role, column) for role, _equals, column in pairs]

    @cached_property
    def preview(self) -> Shown:
        found = self.read(columns=self.columns, encoding=self.encoding)
        # Another encoding may spell a header otherwise.
        if (kept := [pair for pair in self.columns if pair[1] in found.examples]) != self.columns:
            self.columns, found = kept, self.read(columns=kept, encoding=self.encoding)
        return found

    def rows(self) -> list[ColumnRow]:
        question, rows = self.preview.question, []
        for column, examples in self.preview.examples.items():
            asked = question.text if question and question.column == column else ""
            options = [
                (f"{role}={column}", str(label), (role, column) in self.columns)
                for role, label in self.labels.items()
            ]
            is_chosen = any(chosen for _value, _label, chosen in options)
            first = str(_("Choose…")) if asked else self._proposal(column, is_chosen)
            rows.append(ColumnRow(column, examples, [("", first, False), *options], asked))
        return rows

    def _proposal(self, column: str, is_chosen: bool) -> str:
        if is_chosen or (role := self.preview.roles.get(column)) is None:
            return str(_("Automatic"))
        return _("%(role)s (automatic)") % {"role": self.labels.get(role, NOT_USED)}
