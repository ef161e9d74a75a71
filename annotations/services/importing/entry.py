"""What an import is to do with one file, or one row of a sheet."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

PATIENT_FIELDS = ("age", "sex", "tobacco", "alcohol")
CASE_FIELDS = ("oral_site", "size_mm", "colour", "appearance", "reference_source", "exclusion_reason")
IMAGE_FIELDS = ("kind", "magnification", "microns_per_pixel", "device")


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

    def extra_over(self, earlier: Mapping[str, str]) -> dict[str, str]:
        """A column that an earlier import kept as extra, and that this one maps, is extra no longer."""
        return {
            column: cell for column, cell in {**earlier, **self.extra}.items() if column not in self.mapped
        }

    def among(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: self.values[name] for name in names if name in self.values}
