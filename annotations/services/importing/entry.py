"""What an import is to do with one file, or one row of a sheet."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS
from annotations.services.records.validation import EXTRA


@dataclass(frozen=True)
class Entry:
    """`values` holds the filled cells by model field, from the columns `mapped`; `extra` holds the others."""

    file: str
    patient: str
    case: str
    diagnosis: str = ""
    site: str = ""
    row: int | None = None
    values: Mapping[str, str | float] = field(default_factory=dict)
    extra: Mapping[str, str] = field(default_factory=dict)
    mapped: frozenset[str] = frozenset()
    # The project's own fields, under the names that the writer takes.
    own_of_patient: Mapping[str, str] = field(default_factory=dict)
    own_of_case: Mapping[str, str] = field(default_factory=dict)

    @property
    def patient_facts(self) -> dict[str, Any]:
        return self.among(PATIENT_FIELDS) | dict(self.own_of_patient)

    @property
    def case_facts(self) -> dict[str, Any]:
        return self.among(CASE_FIELDS) | dict(self.own_of_case)

    @property
    def case_values(self) -> dict[str, Any]:
        """A column that an earlier import kept as extra, and that this one maps, is extra no longer."""
        extra = {**self.extra, **dict.fromkeys(self.mapped, "")}
        reference = {"reference": self.diagnosis} if self.diagnosis else {}
        return self.case_facts | reference | {EXTRA + name: cell for name, cell in extra.items()}

    def among(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: self.values[name] for name in names if name in self.values}
